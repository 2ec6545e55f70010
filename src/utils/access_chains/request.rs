//! One load, store or atomic that is yet to be built.

use crate::ir::{Inst, Type, Value};

/// Each variant has the original instruction, whose `volatile` and `nontemporal` its pieces keep.
#[derive(Clone, Copy)]
pub enum Request {
    Load(Type, Inst),
    Store(Value, Inst),
    /// The number says which of its operands is the pointer.
    Atomic(Inst, usize),
}

impl Request {
    pub fn ty(self) -> Type {
        match self {
            Self::Load(ty, _) => ty,
            Self::Store(value, _) => value.ty(),
            Self::Atomic(inst, _) if inst.operand_count() == 1 => inst.ty(),
            Self::Atomic(inst, pointer) => inst.operand(1 - pointer).ty(),
        }
    }

    pub fn result(self) -> Option<Type> {
        match self {
            Self::Load(ty, _) => Some(ty),
            Self::Store(..) => None,
            Self::Atomic(inst, _) => Some(inst.ty()).filter(|ty| !ty.is_void()),
        }
    }
}
