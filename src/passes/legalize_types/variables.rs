//! Declares variables with legal types. Every byte stays where it is, so no access has to change.

use rustc_hash::FxHashMap;

use super::is_illegal;
use crate::analysis::memory::accesses::MAX_DEPTH;
use crate::analysis::memory::type_facts::TypeFacts;
use crate::ir::{Error, Kind, Module, Opcode, Session, Type, Value};
use crate::target::vulkan;

#[derive(Default)]
pub struct Plan {
    /// Each variable with its new type, and its new initializer if it has one.
    changed: Vec<(Value, Type, Option<Value>)>,
    /// Those that keep an illegal type.
    stuck: Vec<Value>,
}

impl Plan {
    pub fn new(module: Module) -> Self {
        let slots = module
            .functions()
            .flat_map(|function| function.insts())
            .filter(|inst| inst.opcode() == Opcode::Alloca);
        // The layout of these is HLSL's to say, and `gpu-pack-buffers` gives them their types.
        let is_buffer = |global: &Value| {
            matches!(global.ty().address_space(), Some(vulkan::UNIFORM | vulkan::PUSH_CONSTANT))
        };
        let globals = module.globals().filter(|global| global.is_variable() && !is_buffer(global));
        let (mut types, mut facts) =
            (StorageTypes { module, known: FxHashMap::default() }, TypeFacts::default());

        let mut plan = Self::default();
        for variable in globals.chain(slots.map(Value::from)) {
            let old = variable.inner_type().expect("a variable has a type");
            // A typed pointer would have to change along with its variable.
            let can_change = variable.ty().pointee().is_none() && facts.of(old).depth <= MAX_DEPTH;
            let new = if can_change { types.of(old) } else { old };
            let initializer = variable.initializer().map(|old| convert(module, old, new));
            if new != old && initializer != Some(None) {
                plan.changed.push((variable, new, initializer.flatten()));
            }
            if initializer == Some(None) || new.holds(is_illegal) {
                plan.stuck.push(variable);
            }
        }
        plan
    }

    pub fn refusal(&self) -> Option<Error> {
        self.stuck.iter().find_map(|&variable| {
            let place = variable.as_inst().or_else(|| Some(variable.uses().first()?.user))?;
            let ty = variable.inner_type()?;
            Some(Error::at(
                place,
                format!("SPIR-V has no {ty}, and this variable cannot be given another type"),
            ))
        })
    }

    pub fn apply(self, session: &Session) {
        for (variable, ty, initializer) in self.changed {
            session.retype().set_inner_type(variable, ty);
            initializer.into_iter().for_each(|initializer| session.set_initializer(variable, initializer));
        }
    }
}

struct StorageTypes {
    module: Module,
    known: FxHashMap<Type, Type>,
}

impl StorageTypes {
    /// A legal type with the same layout, or else the type itself.
    fn of(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let module = self.module;
        let size = |ty| module.size_of(ty).map(|size| size.allocated);
        let offsets = |ty: Type| (0..ty.member_count()).map(move |field| module.member_offset(ty, field));
        let keeps_layout =
            |&new: &Type| size(new) == size(ty) && (!ty.is_struct() || offsets(new).eq(offsets(ty)));
        let new = self.candidate(ty).filter(keeps_layout).unwrap_or(ty);
        self.known.insert(ty, new);
        new
    }

    fn candidate(&mut self, ty: Type) -> Option<Type> {
        if ty.is_aggregate() {
            let members: Vec<Type> = ty.members().into_iter().map(|member| self.of(member)).collect();
            return (members != ty.members()).then(|| ty.with_subtypes(&members));
        }
        // The lanes of a vector of bools are bits in memory.
        let bits = ty.scalar().bits().filter(|_| is_illegal(ty) || (ty.is_vector() && ty.is_bool()))?;
        let size = self.module.size_of(ty)?.allocated * 8;
        let unit = match bits {
            8 | 16 | 32 | 64 => ty.scalar(),
            _ => ty.integer(if size <= 64 { size as u32 } else { 32 }),
        };
        let count = size / u64::from(unit.bits()?);
        Some(if count == 1 { unit } else { unit.array_of(count) })
    }
}

/// The same bytes, as a constant of a type from [`StorageTypes`].
fn convert(module: Module, constant: Value, ty: Type) -> Option<Value> {
    let old = constant.ty();
    let members = |member: &dyn Fn(u64, Type) -> Option<Value>| {
        let members = (0..ty.member_count()).map(|index| member(index, ty.member(index)?));
        Some(ty.aggregate(&members.collect::<Option<Vec<_>>>()?))
    };
    if old == ty {
        Some(constant)
    } else if constant.kind() == Kind::Undefined {
        Some(ty.undef())
    } else if constant.is_zero() {
        Some(ty.zero())
    } else if old.is_aggregate() {
        members(&|index, ty| convert(module, constant.member(index)?, ty))
    } else if let Some(number) = constant.as_integer() {
        Some(ty.constant(number))
    } else if ty.is_array() {
        members(&|index, member| module.read_constant(constant, member, module.member_offset(ty, index)?))
    } else if ty == old.scalar() {
        constant.member(0)
    } else if old.is_bool() {
        module.widen_constant(constant, ty, false)
    } else {
        module.read_constant(constant, ty, 0)
    }
}
