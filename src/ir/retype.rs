//! Changes the types of values in place.
//!
//! The IR is ill-typed until the caller has changed every value and operand that must agree, so it
//! should read all that it needs first.

use inkwell::llvm_sys::core::*;

use super::bridge::{self, Text};
use super::{Kind, Session, Type, Value};

pub struct Retyper<'s>(&'s Session);

impl Session {
    /// Starts to change types anywhere in the module. Only a module pass may.
    pub fn retype(&self) -> Retyper<'_> {
        self.changed.set(true);

        Retyper(self)
    }
}

impl Retyper<'_> {
    pub fn set_type(&self, value: Value, ty: Type) {
        assert!(matches!(value.kind(), Kind::Inst | Kind::Argument | Kind::Global));
        // SAFETY: both are live, and LLVM does not share such values by their type.
        unsafe { bridge::gpuSetType(value.0, ty.0) }
    }

    /// Sets the [`Value::inner_type`] of an instruction or a global.
    pub fn set_inner_type(&self, value: Value, ty: Type) {
        let old = value.inner_type().filter(|_| value.kind() != Kind::Expression);
        assert!(old.is_some_and(|old| old.is_function() == ty.is_function()));
        // SAFETY: both are live, and the value has an inner type of this kind.
        unsafe { bridge::gpuSetInnerType(value.0, ty.0) }
    }

    /// Sets an operand of an instruction or a global to a value of any type.
    pub fn set_operand(&self, user: Value, index: usize, value: Value) {
        assert!(user.kind() == Kind::Inst || (user.kind() == Kind::Global && value.is_constant()));
        // SAFETY: both are live, the operand exists, and the user is no shared constant.
        unsafe {
            assert!(index < LLVMGetNumOperands(user.0) as usize);
            LLVMSetOperand(user.0, index as u32, value.0);
        }
    }

    pub fn map_attribute_types(&self, call_or_function: Value, mut map: impl FnMut(Type) -> Type) {
        call_or_function.map_attribute_types(&mut map);
    }

    /// Fits the range of an argument, or of the result, to integers of `bits`. `None` drops it.
    pub fn widen_range(&self, owner: Value, argument: Option<usize>, bits: Option<u32>, signed: bool) {
        assert!(owner.as_inst().is_some() || owner.as_function().is_some());
        let index = argument.map_or(-1, |index| index as i32);
        // SAFETY: it is a live instruction or function.
        unsafe { bridge::gpuWidenRange(owner.0, index, bits.unwrap_or(0), signed) }
    }

    /// Drops an attribute such as `returned` from an argument of a call or a function.
    pub fn drop_attribute(&self, owner: Value, argument: usize, name: &str) {
        assert!(owner.as_inst().is_some_and(|inst| inst.is_call()) || owner.as_function().is_some());
        // SAFETY: it is a live call or function.
        unsafe { bridge::gpuDropAttribute(owner.0, argument as u32, Text::new(name)) }
    }

    /// Drops the attributes of each position of a call or a function whose type differs from that in `old`.
    pub fn drop_unfit_attributes(&self, owner: Value, old: Type) {
        let new = owner.inner_type().filter(|new| {
            new.is_function() && old.is_function() && new.subtypes().len() == old.subtypes().len()
        });
        // SAFETY: it is a live call or function, and both signatures have as many parameters.
        unsafe { bridge::gpuDropUnfitAttributes(owner.0, old.0, new.expect("only types have changed").0) }
    }

    /// For a constant that is ill-typed now: metadata gets `new`, and `old` goes if nothing else uses it.
    /// Call it once for each, and for parts before the whole.
    pub fn retire_constant(&self, old: Value, new: Value) {
        assert!(matches!(old.kind(), Kind::Expression | Kind::Aggregate) && new.is_constant() && old != new);
        // SAFETY: both are live constants.
        unsafe { bridge::gpuReplaceInMetadata(old.0, new.0) };
        self.0.stale_constants.borrow_mut().push(old);
    }

    pub fn rename_struct(&self, ty: Type, name: &str) {
        assert!(ty.is_identified_struct());
        // SAFETY: it is a live struct that may have a name.
        unsafe { bridge::gpuRenameStruct(ty.0, Text::new(name)) }
    }

    /// A constant like `like`, of type `ty` and with other parts. A GEP steps through `inner`.
    pub fn rebuild_constant(&self, like: Value, ty: Type, inner: Option<Type>, parts: &[Value]) -> Value {
        assert!(
            like.is_constant() && like.kind() != Kind::Global && parts.iter().all(|part| part.is_constant())
        );
        assert!(inner.is_some() == like.inner_type().is_some());
        let inner = inner.map_or(std::ptr::null_mut(), |ty| ty.0);
        // SAFETY: all are live constants and types.
        unsafe { bridge::gpuRebuildConstant(like, ty, inner, bridge::List::new(parts)) }
    }
}
