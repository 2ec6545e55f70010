//! Declares variables with legal types. Every byte stays where it is, so no access has to change.

use crate::dialects::triple::Target;
use crate::dialects::types::TypeRules;
use crate::dialects::vulkan;
use crate::ir::{Error, Function, Inst, Kind, Module, Opcode, Session, Type, Value};
use crate::utils::same_layout::{self, SameLayout};

#[derive(Default)]
pub struct Redeclarations {
    /// Each variable with its new type, and its new initializer if it has one.
    changed: Vec<(Value, Type, Option<Value>)>,
    /// The variables that keep an illegal type.
    stuck: Vec<Value>,
}

/// Gives each GEP the type that its memory is now declared with, where its indices lead to the same bytes in that.
pub fn retype_addresses(session: &Session, rules: TypeRules, function: Function) {
    let module = session.module();
    let mut types = SameLayout::new(module, |ty| legal_storage(module, rules, ty));
    for gep in function.insts().filter(|&inst| steps_through_illegal(rules, inst)).map(Inst::value) {
        let old = gep.inner_type().expect("a GEP has a type");
        let new = types.of(old);
        let offset = |ty| {
            module.offset_through(ty, gep.operands().skip(1)).map(|offset| (offset.constant, offset.terms))
        };
        if new != old && offset(new).is_some() && offset(new) == offset(old) {
            session.retype().set_inner_type(gep, new);
        }
    }
}

/// Vulkan's buffers are left out, since `gpu-pack-buffers` gives them their types.
fn steps_through_illegal(rules: TypeRules, inst: Inst) -> bool {
    let is_own_memory = || {
        matches!(inst.ty().address_space(), Some(space) if space < vulkan::STORAGE_BUFFER)
            && inst.ty().pointee().is_none()
    };
    inst.opcode() == Opcode::GetElementPtr
        && is_own_memory()
        && inst.inner_type().is_some_and(|ty| ty.holds(|ty| is_illegal_in_memory(rules, ty)))
}

impl Redeclarations {
    pub fn new(module: Module, rules: TypeRules) -> Self {
        let slots = module.insts_of(Opcode::Alloca).into_iter();
        let globals = module.globals().filter(|&global| global.is_variable() && !vulkan::is_block(global));
        let mut types = SameLayout::new(module, |ty| legal_storage(module, rules, ty));

        let mut plan = Self::default();
        for variable in globals.chain(slots.map(Value::from)) {
            let old = variable.inner_type().expect("a variable has a type");
            // A typed pointer would have to change along with its variable.
            let new = if variable.ty().pointee().is_none() { types.of(old) } else { old };
            let initializer = variable.initializer().map(|old| convert(module, old, new));
            if new != old && initializer != Some(None) {
                plan.changed.push((variable, new, initializer.flatten()));
            }
            if initializer == Some(None) || new.holds(|ty| is_illegal_in_memory(rules, ty)) {
                plan.stuck.push(variable);
            }
        }
        plan
    }

    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.stuck.is_empty()
    }

    pub fn refusal(&self) -> Option<Error> {
        self.stuck.iter().find_map(|&variable| {
            let place = variable.as_inst().or_else(|| Some(variable.uses().first()?.user))?;
            let ty = variable.inner_type()?;
            let message = format!("the target has no {ty}, and this variable cannot be given another type");
            Some(Error::at(place, message))
        })
    }

    pub fn apply(self, session: &Session) {
        for (variable, ty, initializer) in self.changed {
            same_layout::redeclare(session, variable, ty, initializer);
        }
    }
}

/// Bytes and halves are in the memory of every target.
fn is_illegal_in_memory(rules: TypeRules, ty: Type) -> bool {
    rules.lacks(ty) && !matches!(ty.integer_width(), Some(8 | 16))
}

/// Legal numbers that take as much room as an illegal scalar or vector.
fn legal_storage(module: Module, rules: TypeRules, ty: Type) -> Option<Type> {
    // The lanes of a vector of bools are bits in memory.
    let packs_bools = ty.is_vector() && ty.is_bool() && rules.target != Target::Dxil;
    let bits = ty.scalar().bits().filter(|_| packs_bools || is_illegal_in_memory(rules, ty))?;
    let size = module.size_of(ty)?.allocated * 8;
    let unit = match bits {
        8 | 16 | 32 => ty.scalar(),
        64 if !rules.lacks_width(ty) => ty.scalar(),
        _ if size <= 32 || (size == 64 && rules.has_width(64)) => ty.integer(size as u32),
        _ => ty.integer(32),
    };
    // Two words in a vector have the alignment of the 64 bits that they stand for.
    Some(match size / u64::from(unit.bits()?) {
        1 => unit,
        2 if ty.integer_width().is_some() && !rules.lacks(unit.vector_of(2)) => unit.vector_of(2),
        count => unit.array_of(count),
    })
}

/// The same bytes, as a constant of a type from [`legal_storage`].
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
    } else if old.is_aggregate() && old.is_struct() == ty.is_struct() {
        members(&|index, ty| convert(module, constant.member(index)?, ty))
    } else if let Some(number) = constant.as_integer().filter(|_| ty.integer_width().is_some()) {
        Some(ty.constant(number))
    } else if let (Some(number), true) = (constant.as_integer(), ty.member_count() == 2) {
        members(&|index, word| Some(word.constant(number >> (32 * index) & u64::from(u32::MAX))))
    } else if ty.is_array() {
        // LLVM reads the bytes only of an integer that fills them.
        let filled = old.integer(8 * module.size_of(old)?.allocated as u32);
        let constant = if old.integer_width().is_some() {
            module.widen_constant(constant, filled, false)?
        } else {
            constant
        };
        members(&|index, member| module.read_constant(constant, member, module.member_offset(ty, index)?))
    } else if ty == old.scalar() {
        constant.member(0)
    } else if old.is_bool() {
        module.widen_constant(constant, ty, false)
    } else {
        module.read_constant(constant, ty, 0)
    }
}
