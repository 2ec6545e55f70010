//! Follows a pointer back through GEPs and casts, to an object and an offset into it.

use rustc_hash::FxHashMap;

use super::linear::Linear;
use super::place::Place;
use crate::analysis::pointer_uses::{derivation, is_chosen};
use crate::dialects::language::Language;
use crate::dialects::vulkan;
use crate::ir::{Inst, Interval, Kind, Module, Opcode, Type, Value};

/// Memory with a declared type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    /// A slot, a global or a kernel's buffer, with its type.
    Variable(Value, Type),
    /// What a `getpointer` call points to, with the type of the whole resource. An image is an array of texels.
    Resource(Inst, Type),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Object(Object),
    /// A phi or a select.
    Choice(Inst),
    /// `undef`, `poison` or `null`, which no access may use.
    Undefined,
    /// An argument, a pointer that was loaded or returned, and the like.
    Unknown(Value),
}

#[derive(Clone)]
pub struct Address {
    pub base: Base,
    pub offset: Linear,
    /// What the pointer points to, if it is a typed access chain already.
    pub pointee: Option<Type>,
}

impl Object {
    fn of(pointer: Value) -> Option<Self> {
        let inst = pointer.as_inst();
        let is_one_slot =
            |inst: Inst| inst.opcode() == Opcode::Alloca && inst.operand(0).as_integer() == Some(1);
        if pointer.is_variable() || inst.is_some_and(is_one_slot) {
            return Some(Self::Variable(pointer, pointer.inner_type()?));
        }
        if let Some(buffer) = super::arguments::buffer_type(pointer) {
            return Some(Self::Variable(pointer, buffer));
        }
        let call = inst.filter(|&inst| vulkan::is_get_pointer(inst))?;
        let contents =
            vulkan::buffer_contents(call.operand(0).ty()).or_else(|| Some(texel_type(call)?.array_of(0)))?;
        let has_member = match call.integer_argument(1) {
            Some(field) if contents.is_struct() => field < contents.member_count(),
            _ => contents.is_array(),
        };
        has_member.then_some(Self::Resource(call, contents))
    }

    /// The type of what its pointer points to.
    pub fn ty(self) -> Type {
        match self {
            Self::Variable(_, ty) => ty,
            Self::Resource(call, contents) => {
                contents.member(call.integer_argument(1).unwrap_or(0)).expect("the member exists")
            }
        }
    }

    pub fn pointer(self) -> Value {
        match self {
            Self::Variable(pointer, _) => pointer,
            Self::Resource(call, _) => call.value(),
        }
    }

    pub fn is_texel(self) -> bool {
        matches!(self, Self::Resource(call, _) if vulkan::channel_type(call.operand(0).ty()).is_some())
    }
}

/// How many channels a texel has, by the image's format or else by the size that clang promises.
pub fn known_channels(call: Inst) -> Option<u64> {
    let handle = call.operand(0).ty();
    let bytes = u64::from(vulkan::channel_type(handle)?.bits()? / 8);
    let promised = call.dereferenceable_bytes().checked_div(bytes).filter(|count| (1..=4).contains(count));
    vulkan::channel_count(handle).or(promised)
}

fn texel_type(call: Inst) -> Option<Type> {
    let channel = vulkan::channel_type(call.operand(0).ty()).filter(|ty| ty.bits().is_some())?;
    Some(match known_channels(call).unwrap_or(4) {
        1 => channel,
        count => channel.vector_of(count as u32),
    })
}

/// Remembers each answer, so that a long chain of GEPs is walked once.
pub struct Addresses {
    module: Module,
    language: Language,
    trusts_rows: bool,
    known: FxHashMap<Value, Address>,
}

impl Addresses {
    pub fn new(module: Module, language: Language) -> Self {
        Self { module, language, trusts_rows: false, known: FxHashMap::default() }
    }

    /// For HLSL as clang emits it, where a step over rows starts at its array. The optimizer may move that start.
    pub fn before_optimizer(module: Module) -> Self {
        Self { trusts_rows: true, ..Self::new(module, Language::Hlsl) }
    }

    /// In dead code a GEP can be its own base, which is then unknown.
    pub fn of(&mut self, pointer: Value) -> Address {
        let mut steps = Vec::new();
        let mut current = pointer;
        let mut bases = derivation(pointer).skip(1);
        while !self.known.contains_key(&current)
            && let Some(base) = bases.next()
        {
            steps.push(current);
            current = base;
        }
        let mut address = self.known.entry(current).or_insert_with(|| start(current)).clone();
        for step in steps.into_iter().rev() {
            address = self.advance(&address, step).unwrap_or_else(|| unknown(step));
            self.known.insert(step, address.clone());
        }
        address
    }

    /// For a GEP that steps over the rows of an array in a constant buffer: how many there are, which it does not say.
    pub fn row_count(&mut self, gep: Inst) -> Option<u64> {
        let row = gep.inner_type().filter(|&ty| gep.opcode() == Opcode::GetElementPtr && is_row(ty))?;
        let from = self.of(gep.operand(0));
        self.rows_at(&from, row)
    }

    fn rows_at(&self, from: &Address, row: Type) -> Option<u64> {
        let Base::Object(object) = from.base else { return None };
        let count = |place: Place| match vulkan::padded_array(place.ty) {
            Some(array) => (array.row == row).then_some(array.count),
            None if place.ty.is_array() && place.ty.member(0) == Some(row) => {
                Some(place.ty.member_count()).filter(|&count| count > 0)
            }
            // An array of one has no padding in its type, but is stepped through in the same way.
            None => (place.ty.is_array()
                && place.ty.member_count() == 1
                && is_row(row)
                && place.ty.member(0) == row.member(0))
            .then_some(1),
        };
        Place::new(self.module, object.ty(), from.offset.clone()).descent(self.module).find_map(count)
    }

    fn advance(&self, from: &Address, step: Value) -> Option<Address> {
        if step.opcode() != Some(Opcode::GetElementPtr) {
            return Some(Address { pointee: None, ..from.clone() });
        }
        let source = step.inner_type()?;
        let first = step.operands().nth(1);
        let stride = self.module.size_of(source)?.allocated as i64;
        let mut offset = match first {
            Some(bytes) if stride == 1 => Linear::of_bytes(self.module, bytes),
            Some(index) => {
                let rows = if self.trusts_rows && step.ty().address_space() == Some(vulkan::UNIFORM) {
                    self.rows_at(from, source)
                } else {
                    None
                };
                Linear::of(index, rows.map_or(Interval::ALL, Interval::below)).times(stride)
            }
            None => Linear::default(),
        };
        let enters_rows =
            from.pointee.and_then(vulkan::padded_array).is_some_and(|array| array.row == source);
        let stays_inside = from.pointee == Some(source) && first.is_some_and(Value::is_zero);
        let mut is_typed = step.kind() == Kind::Inst && (enters_rows || stays_inside);

        let mut ty = source;
        for index in step.operands().skip(2) {
            is_typed &= vulkan::padded_array(ty).is_none();
            let added = if ty.is_struct() {
                (self.module.member_offset(ty, index.as_integer()?)? as i64).into()
            } else {
                // LLVM lets an index lead out of its array, as C does for the pointer past the end. HLSL does not.
                let is_inside = self.language == Language::Hlsl && ty.member_count() > 0;
                let range = if is_inside { Interval::below(ty.member_count()) } else { Interval::ALL };
                Linear::of(index, range).times(self.module.member_offset(ty, 1)? as i64)
            };
            offset = offset.plus(&added);
            ty = ty.member(index.as_integer().unwrap_or(0))?;
        }
        Some(Address { base: from.base, offset: from.offset.plus(&offset), pointee: is_typed.then_some(ty) })
    }
}

/// Whether it is an element with the padding that fills its row of a constant buffer.
fn is_row(ty: Type) -> bool {
    ty.is_struct() && ty.member_count() == 2 && ty.member(1).is_some_and(vulkan::is_padding)
}

fn start(pointer: Value) -> Address {
    let (base, pointee) = match (Object::of(pointer), pointer.as_inst()) {
        (Some(object), _) => (Base::Object(object), Some(object.ty())),
        (None, Some(inst)) if is_chosen(pointer) => (Base::Choice(inst), None),
        _ if pointer.kind() == Kind::Undefined || pointer.is_zero() => (Base::Undefined, None),
        _ => return unknown(pointer),
    };
    Address { base, offset: Linear::default(), pointee }
}

fn unknown(pointer: Value) -> Address {
    Address { base: Base::Unknown(pointer), offset: Linear::default(), pointee: None }
}
