//! Gives each `discard` a branch of its own.
//!
//! Without demotion, the back end emits `OpKill` in place of the call and of the one instruction after it, which it takes
//! for the block's terminator. The rest of the block stays, and so do the block's entries in phis.
//!
//! ```text
//! discard        br true, kill, skip
//! rest      →    kill: discard; br join      skip: br join
//!                join: rest
//! ```

use crate::dialects::triple;
use crate::ir::{Inst, Module, Session};
use crate::utils::control_flow;

pub const DISCARD: &str = "llvm.spv.discard";

/// From SPIR-V 1.6 on, a `discard` demotes, which ends no block.
pub fn may_kill(module: Module) -> bool {
    triple::spirv_version(module).is_none_or(|minor| minor < 6) && !module.calls_of(DISCARD).is_empty()
}

pub fn isolate(session: &Session) {
    for discard in session.module().calls_of(DISCARD).into_iter().filter(|&call| !is_isolated(call)) {
        let editor = session.edit_at(discard);
        control_flow::switch(&editor, discard, session.module().i32(0), &[0, 1], |exit, case| {
            if case == 0 {
                editor.before(exit).copy(discard);
            }
            None
        });
        editor.remove(discard);
    }
}

fn is_isolated(discard: Inst) -> bool {
    let block = discard.block();
    let is_always_taken = |branch: Inst| branch.has_condition() && branch.condition().is_constant();
    block.insts().count() == 2
        && block.predecessors().into_iter().all(|before| is_always_taken(before.terminator()))
        && block.terminator().successors().len() == 1
        && block.terminator().successors().all(|join| join.phis().next().is_none())
}
