//! `verify<gpu-handles>`: no phi or select of handles, and no slot that is only loaded and stored.

use crate::dialects::handles::is_handle;
use crate::dialects::intrinsics::{self, Effect};
use crate::ir::{Cfg, Function, Inst, Opcode, Result, Session, Type, Value, bail, reachable};

/// Without `memory`, no slot and no internal global may hold a handle, as `gpu-dispatch-resources` promises.
pub fn verify(session: &Session, function: Function, memory: bool) -> Result {
    let is_merge = |value: Value| matches!(value.opcode(), Some(Opcode::Phi | Opcode::Select));
    let is_private = |pointer: Value| {
        let object = pointer.underlying_object();
        object.opcode() == Some(Opcode::Alloca) || (object.is_variable() && object.is_internal())
    };
    for inst in function.insts() {
        let problem = match inst.opcode() {
            Opcode::Phi | Opcode::Select if inst.ty().holds(is_handle) => inst.mnemonic(),
            // SROA takes the pointer out of DXIL's handle, and chooses among those.
            Opcode::InsertValue if is_handle(inst.ty()) && is_merge(inst.operand(1)) => "choice".to_owned(),
            Opcode::Load if !memory && inst.ty().holds(is_handle) && is_private(inst.operand(0)) => {
                "load".to_owned()
            }
            Opcode::Alloca
                if inst.inner_type().is_some_and(|ty| {
                    (holds_only_handles(ty) && is_plain_slot(inst)) || (!memory && ty.holds(is_handle))
                }) =>
            {
                "stack slot".to_owned()
            }
            _ => continue,
        };
        bail!(inst, "{} is a {problem} of handles", session.name_of(inst));
    }
    Ok(())
}

fn holds_only_handles(ty: Type) -> bool {
    let members = |ty: Type| if is_handle(ty) { Vec::new() } else { ty.members() };
    reachable([ty], members).all(|ty| is_handle(ty) || ty.member_count() > 0)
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

/// The part of the promise that `gpu-dispatch-resources` keeps whatever else the function holds.
pub fn verify_merges(session: &Session, function: Function) -> Result {
    let is_merge = |inst: &Inst| inst.is_merge() && is_handle(inst.ty());
    if let Some(merge) = Cfg::new(function).reachable().find(is_merge) {
        bail!(merge, "{} is a {} of handles", session.name_of(merge), merge.mnemonic());
    }
    Ok(())
}
