//! Stack slots that merely hand a value on, as parameters' do at `-O0` and all do after `reg2mem`.

use crate::ir::{Inst, Opcode};
use crate::target::intrinsics::{self, Effect};

/// The loads of a slot that never holds anything but what `store` puts there.
pub fn copies_of_stored(store: Inst) -> Option<Vec<Inst>> {
    let holder = Some(store.operand(1)).filter(|&holder| holder.opcode() == Some(Opcode::Alloca))?;
    let users = holder.uses().into_iter().map(|usage| usage.user);
    let others = users.filter(|&user| user != store && intrinsics::effect(user) != Some(Effect::Lifetime));
    let is_copy = |load: &Inst| {
        load.opcode() == Opcode::Load && !load.is_volatile() && load.ty() == store.operand(0).ty()
    };
    others
        .map(|user| Some(user).filter(is_copy))
        .collect::<Option<_>>()
        .filter(|_| holder != store.operand(0))
}
