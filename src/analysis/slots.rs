//! Memory that always gives the same: globals that are only read, and stack slots that merely hand a value
//! on, as parameters' do at `-O0` and all do after `reg2mem`.

use crate::analysis::calls::is_only_listed;
use crate::ir::{Inst, Opcode, Value};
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

/// Whether a load of the global may be repeated later. No other module writes the symbol of a resource.
pub fn is_never_written(global: Value) -> bool {
    let mut pointers = vec![global];
    while let Some(pointer) = pointers.pop().filter(|_| !global.is_constant_variable()) {
        for user in pointer.users() {
            match (user.opcode(), user.as_inst()) {
                (Some(Opcode::GetElementPtr | Opcode::BitCast), _) => pointers.push(user),
                (Some(Opcode::Load), _) => {}
                (None, _) if is_only_listed(user) => {}
                (Some(Opcode::Store), Some(store)) if store.operand(0) == pointer => {
                    match copies_of_stored(store) {
                        Some(loads) => pointers.extend(loads.into_iter().map(Inst::value)),
                        None => return false,
                    }
                }
                _ => return false,
            }
        }
    }
    true
}
