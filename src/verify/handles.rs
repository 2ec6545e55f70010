//! `verify<gpu-handles>`: no phi or select of handles, and no slot that is only loaded and stored.

use crate::ir::{Error, Function, Inst, Opcode, Result, Session, Type};
use crate::target::handles::{MAX_HANDLES_IN_SLOT, is_handle};
use crate::target::intrinsics::{self, Effect};

pub fn verify(session: &Session, function: Function) -> Result {
    for inst in function.insts() {
        let problem = match inst.opcode() {
            Opcode::Phi | Opcode::Select if is_handle(inst.ty()) => inst.mnemonic(),
            Opcode::Alloca
                if inst.value().inner_type().is_some_and(holds_only_handles) && is_plain_slot(inst) =>
            {
                "stack slot".to_owned()
            }
            _ => continue,
        };
        return Err(Error::at(inst, format!("{} is a {problem} of handles", session.name_of(inst))));
    }
    Ok(())
}

fn holds_only_handles(ty: Type) -> bool {
    let (mut work, mut handles) = (vec![(ty, 1u64)], 0u64);
    while let Some((ty, count)) = work.pop() {
        if is_handle(ty) {
            handles = handles.saturating_add(count);
        } else if ty.member_count() == 0 || handles > MAX_HANDLES_IN_SLOT {
            return false;
        } else {
            let count = if ty.is_struct() { count } else { count.saturating_mul(ty.member_count()) };
            work.extend(ty.members().into_iter().map(|member| (member, count)));
        }
    }
    handles <= MAX_HANDLES_IN_SLOT
}

/// A slot that is volatile, seen as another type or known by its address means more than its handles.
fn is_plain_slot(slot: Inst) -> bool {
    let mut uses = slot.value().uses();
    while let Some(usage) = uses.pop() {
        let user = usage.user;
        match (user.opcode(), usage.operand) {
            (Opcode::Load, _) if is_handle(user.ty()) && !user.is_volatile() => {}
            (Opcode::Store, 1) if is_handle(user.operand(0).ty()) && !user.is_volatile() => {}
            (Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr, 0) => {
                uses.extend(user.value().uses())
            }
            _ if intrinsics::effect(user) == Some(Effect::Lifetime) => {}
            _ => return false,
        }
    }
    slot.operand(0).as_integer() == Some(1)
}
