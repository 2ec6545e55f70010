//! Refuses the control flow that passes cannot reroute.

use crate::ir::{Cfg, Inst, Opcode, Result, Session, bail};

/// Fails on the first block that ends in anything but `br`, `switch`, `ret` or `unreachable`, and gives `why` as
/// the reason. It also fails on one of those four for which `objection` has words.
pub fn refuse_unsupported(
    session: &Session,
    cfg: &Cfg,
    why: &str,
    objection: impl Fn(Inst) -> Option<String>,
) -> Result {
    for terminator in cfg.ids().map(|block| cfg.terminator(block)) {
        let is_plain = terminator.is_branch()
            || matches!(terminator.opcode(), Opcode::Switch | Opcode::Return | Opcode::Unreachable);
        let problem =
            if is_plain { objection(terminator) } else { Some(format!("{}, {why}", terminator.mnemonic())) };
        if let Some(problem) = problem {
            bail!(terminator, "{} ends in {problem}", session.name_of(terminator.block()));
        }
    }
    Ok(())
}
