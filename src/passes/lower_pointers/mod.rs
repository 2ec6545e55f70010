//! `gpu-lower-pointers`: every access is a typed access chain from one variable, as logical SPIR-V needs.
//!
//! ```text
//! ./gpu-opt -passes=gpu-lower-pointers -S examples/pointers.ll
//! ```
//!
//! [`crate::analysis::memory`] finds what each access reaches, and [`access_chains`] rewrites it.

use crate::analysis::memory::accesses::Accesses;
use crate::ir::{Cfg, Error, Function, Remark, Result, Session};
use crate::utils::access_chains;

/// Without `strict`, an access that cannot be lowered stays as it is, with a remark.
pub fn run(session: &Session, function: Function, strict: bool) -> Result {
    let accesses = Accesses::find(session, &Cfg::new(function), &|_| false);
    for (inst, problem) in &accesses.problems {
        let message = format!("this {} has no typed access chain: {problem}", inst.mnemonic());
        if strict {
            return Err(Error::at(*inst, message));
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
