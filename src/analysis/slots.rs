//! What becomes of the address of a stack slot or of a global: whether it escapes, and whether it is written through.

use crate::analysis::calls::is_only_listed;
use crate::analysis::pointer_uses::{self, PointerUse, is_derived};
use crate::dialects::intrinsics::{self, Effect};
use crate::ir::{Inst, Opcode, Use, Value};

/// What one instruction does with an address.
pub enum AddressUse {
    Load,
    /// The instruction writes through the address.
    Store,
    /// The instruction is a GEP or a cast, whose result is an address in the same object.
    Derive,
    /// A store parks the address in a slot that holds nothing else. These loads give it back.
    Spill(Vec<Inst>),
    LifetimeMarker,
    /// A store puts the address where other code may find it.
    EscapeToMemory,
    /// Anything else, such as a call, a phi or a comparison.
    Escape,
}

impl AddressUse {
    fn at_end(PointerUse { user, pointer }: PointerUse) -> Self {
        let Some(user) = user.as_inst() else { return Self::Escape };
        Self::of(Use {
            user,
            operand: user.operands().position(|operand| operand == pointer).expect("it uses it"),
        })
    }

    pub fn of(Use { user, operand }: Use) -> Self {
        match (user.opcode(), operand) {
            (Opcode::Load, _) => Self::Load,
            (Opcode::Store, 0) => copies_of_stored(user).map_or(Self::EscapeToMemory, Self::Spill),
            (Opcode::Store, _) => Self::Store,
            (_, 0) if is_derived(user.value()) => Self::Derive,
            _ if intrinsics::effect(user) == Some(Effect::Lifetime) => Self::LifetimeMarker,
            _ => Self::Escape,
        }
    }
}

/// The loads of a slot that never holds anything but what `store` puts there. The slots of parameters
/// are such at `-O0`, and most are after `reg2mem`.
pub fn copies_of_stored(store: Inst) -> Option<Vec<Inst>> {
    let holder = Some(store.operand(1)).filter(|&holder| holder.opcode() == Some(Opcode::Alloca))?;
    let users = holder.user_insts();
    let others = users.filter(|&user| user != store && intrinsics::effect(user) != Some(Effect::Lifetime));
    let is_copy = |load: &Inst| {
        load.opcode() == Opcode::Load && !load.is_volatile() && load.ty() == store.operand(0).ty()
    };
    others
        .map(|user| Some(user).filter(is_copy))
        .collect::<Option<_>>()
        .filter(|_| holder != store.operand(0))
}

/// Whether a slot's address is only loaded from and stored to, so that no other call can reach the slot.
pub fn is_private(slot: Value) -> bool {
    pointer_uses::ends(slot, is_derived).all(|usage| {
        matches!(AddressUse::at_end(usage), AddressUse::Load | AddressUse::Store | AddressUse::LifetimeMarker)
    })
}

/// Whether a load of the global may be repeated later. No other module writes the symbol of a resource.
pub fn is_never_written(global: Value) -> bool {
    let mut pointers = vec![global];
    while let Some(pointer) = pointers.pop().filter(|_| !global.is_constant_variable()) {
        for usage in pointer_uses::ends(pointer, is_derived) {
            match AddressUse::at_end(usage) {
                AddressUse::Load => {}
                AddressUse::Spill(loads) => pointers.extend(loads.into_iter().map(Inst::value)),
                _ if is_only_listed(usage.user) => {}
                _ => return false,
            }
        }
    }
    true
}
