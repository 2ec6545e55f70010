//! `gpu-lower-pointers`: every access is a typed access chain from one variable, as logical SPIR-V needs.
//!
//! ```text
//! ./gpu-opt -passes=gpu-lower-pointers -S examples/pointers.ll
//! ```
//!
//! [`crate::analysis::memory`] finds what each access reaches, and [`access_chains`] rewrites it.

use super::Failures;
use crate::analysis::memory::accesses::Accesses;
use crate::analysis::pointer_uses::is_chosen;
use crate::dialects::convergence::start_of;
use crate::dialects::language::Language;
use crate::ir::{Cfg, Function, Inst, Opcode, Remark, Result, Session, bail};
use crate::utils::access_chains;

pub fn run(session: &Session, function: Function, language: Language, failures: Failures) -> Result {
    hoist_slots(session, function);
    let accesses = Accesses::find(session, &Cfg::new(function), language, &|_| false);
    for (inst, problem) in &accesses.problems {
        let message = format!("this {} has no typed access chain: {problem}", inst.mnemonic());
        if failures == Failures::Refuse {
            bail!(*inst, "{message}");
        }
        session.remark(Remark::Missed, "Untyped", *inst, || message);
    }
    // What is left over from an access that stays is not dead.
    if accesses.untyped.is_empty() && !(accesses.has_leftovers && accesses.problems.is_empty()) {
        return Ok(());
    }
    let summary = format!("gave {} accesses typed access chains", accesses.untyped.len());
    log::debug!("@{}: {summary}", function.name());
    session.remark(Remark::Passed, "Lowered", function, || summary);
    access_chains::rewrite(&session.edit(function), &accesses, &|_, _| None);
    Ok(())
}

/// An access through a choice must be able to name each slot. One that is made only once can as well be made at the start.
fn hoist_slots(session: &Session, function: Function) {
    let is_late = |slot: &Inst| {
        slot.opcode() == Opcode::Alloca && slot.block() != function.entry() && slot.operand(0).is_constant()
    };
    let mut slots = function.insts_where(is_late);
    if !slots.is_empty() && function.insts().any(|inst| is_chosen(inst.value())) {
        let cfg = Cfg::new(function);
        let cycles = session.outermost_cycles(&cfg);
        slots.retain(|slot| cfg.id(slot.block()).is_some_and(|block| cycles[block].is_none()));
        for slot in slots {
            let editor = session.edit(function);
            let early =
                editor.before(start_of(function.entry())).copy_as(slot, slot.ty(), &[slot.operand(0)]);
            editor.take_name(early, slot);
            editor.replace(slot, early.value());
        }
    }
}
