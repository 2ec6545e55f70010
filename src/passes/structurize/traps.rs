//! Makes a trap end its lane. LLVM's SPIR-V back end drops the call, and SPIR-V has no instruction that could
//! stand for it. Only a return from the entry point ends a lane, so each trap is brought there.

use crate::analysis::traps::{Traps, is_trap};
use crate::dialects::structure::{Annotations, Form};
use crate::ir::{Function, Inst, Opcode, Result, Session};
use crate::utils::inliner::{Inliner, MAX_INLINED_IN_PASSING};

/// Returns whether the function may have changed.
pub fn end_lanes(session: &Session, function: Function, form: Form) -> Result<bool> {
    let Some(traps) = Traps::below(function) else { return Ok(false) };
    let leads_to_trap = |inst: &Inst| is_trap(*inst) || traps.is_hidden_by(*inst);
    if !traps.is_entry_point {
        if let Some(call) = function.insts().find(leads_to_trap) {
            session.warn(
                call,
                "a lane that traps here goes on in the caller; link the library before this pass",
            );
        }
        return Ok(false);
    }

    let has_inlined = function.insts().any(|inst| traps.is_inlinable(inst));
    Inliner::new(session, MAX_INLINED_IN_PASSING)
        .inline_into(function, |call, _| traps.is_inlinable(call))?;
    if let Some(call) = function.insts().find(|&inst| traps.is_hidden_by(inst)) {
        session.warn(call, "a lane that traps in this helper goes on, since the helper cannot be inlined");
    }

    let annotations = Annotations::new(session.module());
    for trap in function.insts_where(|&inst| is_trap(inst)) {
        let next = trap.next().expect("a call ends no block");
        let is_done = match form {
            // In a helper that was structurized before, the marked branch leads to the helper's return.
            Form::Strict
                if !has_inlined && next.is_terminator() && annotations.was_unreachable(next.block()) =>
            {
                true
            }
            Form::Strict => next.opcode() == Opcode::Unreachable,
            _ => next.opcode() == Opcode::Return,
        };
        if !is_done {
            // What follows the trap is now a dead block, and goes with the others.
            let editor = session.edit(function);
            editor.split_block(next, "");
            let branch = trap.block().terminator();
            let result = Some(function.return_type()).filter(|ty| !ty.is_void()).map(|ty| ty.undef());
            // `form=strict` leads each `unreachable` to its one return, and marks the branch.
            let at = editor.before(branch);
            _ = if form == Form::Strict { at.unreachable() } else { at.ret(result) };
            editor.remove(branch);
        }
    }
    Ok(true)
}
