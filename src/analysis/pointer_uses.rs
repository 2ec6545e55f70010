//! Walks the uses of a pointer, and of the pointers that are computed from it.

use rustc_hash::FxHashSet;

use crate::ir::{Opcode, Value, chain};

#[derive(Clone, Copy)]
pub struct PointerUse {
    /// An instruction, a constant or a global.
    pub user: Value,
    /// The pointer that it uses.
    pub pointer: Value,
}

/// Every use of `start`, and of each user that the walk `follows`. The uses by those users are among them.
pub fn walk(start: Value, follows: impl Fn(Value) -> bool) -> impl Iterator<Item = PointerUse> {
    let mut pointers = vec![start];
    let mut seen = FxHashSet::default();
    let users_of_next = move || {
        let pointer = pointers.pop()?;
        let users = pointer.users();
        pointers.extend(users.iter().filter(|&&user| follows(user) && seen.insert(user)));
        Some(users.into_iter().map(move |user| PointerUse { user, pointer }))
    };
    std::iter::from_fn(users_of_next).flatten()
}

/// The uses at which [`walk`] ends.
pub fn ends(start: Value, follows: fn(Value) -> bool) -> impl Iterator<Item = PointerUse> {
    walk(start, follows).filter(move |usage| !follows(usage.user))
}

/// Whether the value is a GEP or a cast of another pointer.
pub fn is_derived(value: Value) -> bool {
    matches!(value.opcode(), Some(Opcode::GetElementPtr | Opcode::BitCast | Opcode::AddrSpaceCast))
        && value.ty().is_pointer()
}

/// The pointer, and each that it is derived from in turn.
pub fn derivation(pointer: Value) -> impl Iterator<Item = Value> {
    chain(Some(pointer), |&step| is_derived(step).then(|| step.first_operand()))
}

/// Whether the value is a phi or a select of pointers.
pub fn is_chosen(value: Value) -> bool {
    value.ty().is_pointer() && value.as_inst().is_some_and(|inst| inst.is_merge())
}

pub fn is_derived_or_chosen(value: Value) -> bool {
    is_derived(value) || is_chosen(value)
}
