//! What LLVM's own intrinsics do to values and stack slots.

use Effect::*;

use super::pattern::Pattern::{Named, Prefix};
use super::pattern::{self, Pattern};
use crate::ir::{Inst, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Nothing,
    /// Returns its first argument.
    Identity,
    /// Makes a slot's contents undefined.
    Lifetime,
    /// Takes a destination, a source and a length.
    Copy,
    /// Takes a destination, a byte and a length.
    Fill,
}

const EFFECTS: &[(Pattern, Effect)] = &[
    (Prefix("llvm.dbg."), Nothing),
    (Prefix("llvm.lifetime."), Lifetime),
    (Named("llvm.memcpy"), Copy),
    (Named("llvm.memmove"), Copy),
    (Named("llvm.memset"), Fill),
    (Named("llvm.assume"), Nothing),
    (Named("llvm.var.annotation"), Nothing),
    (Named("llvm.fake.use"), Nothing),
    (Named("llvm.invariant.start"), Nothing),
    (Named("llvm.invariant.end"), Nothing),
    (Named("llvm.annotation"), Identity),
    (Named("llvm.ptr.annotation"), Identity),
    (Named("llvm.expect"), Identity),
    (Named("llvm.ssa.copy"), Identity),
    (Named("llvm.launder.invariant.group"), Identity),
    (Named("llvm.strip.invariant.group"), Identity),
];

pub fn effect(inst: Inst) -> Option<Effect> {
    let has_arguments = |effect: &Effect| match effect {
        Nothing => true,
        Identity => inst.argument(0).is_some_and(|first| first.ty() == inst.ty()),
        Lifetime => inst.argument_count() > 0,
        Copy => inst.argument_count() == 4,
        // `llvm.memset.pattern` repeats something wider.
        Fill => inst.argument_count() == 4 && inst.operand(1).ty().integer_width() == Some(8),
    };
    inst.callee().filter(|callee| callee.name_starts_with("llvm."))?;
    pattern::look_up(EFFECTS, inst).filter(has_arguments)
}

/// Whether it is a volatile load, store, copy or fill.
pub fn is_volatile(access: Inst) -> bool {
    access.is_volatile() || (matches!(effect(access), Some(Copy | Fill)) && !access.operand(3).is_zero())
}

/// The slot of a lifetime marker. Before LLVM 22, a size comes first.
pub fn marked_slot(marker: Inst) -> Value {
    marker.operand(marker.argument_count() - 1)
}

/// Whether the call is of one of these intrinsics, in any overload. The names lack their `llvm.`.
pub fn is_one_of(call: Inst, names: &[&str]) -> bool {
    let Some(callee) = call.callee() else { return false };
    callee.value().with_name(|name| {
        let Some(name) = name.strip_prefix(b"llvm.") else { return false };
        names.iter().any(|base| matches!(name.strip_prefix(base.as_bytes()), Some([] | [b'.', ..])))
    })
}
