//! `gpu-drop-tokens`: takes out the tokens that `gpu-pin-convergence` added, since DXIL has none.
//!
//! Without its token, an operation belongs to the cycles that it is on. `gpu-structurize<form=strict>` gives
//! each loop one exit, after all that the loop holds, and so puts the operation on the loop's cycle.

use super::pin_convergence::ADDED_TOKENS;
use super::structure::Form;
use super::structurize::{self, Options};
use crate::ir::{Cfg, Function, Result, Session};
use crate::utils::tokens;

pub fn run(session: &Session, function: Function) -> Result {
    if function.attribute(ADDED_TOKENS).is_none() {
        return Ok(());
    }
    if is_token_used_after_its_cycle(session, function)? {
        structurize::run(session, function, Options { form: Form::Strict, branch: None, loops: None })?;
    }
    let editor = session.edit(function);
    tokens::remove_all(&editor);
    editor.set_attribute(ADDED_TOKENS, None);
    Ok(())
}

fn is_token_used_after_its_cycle(session: &Session, function: Function) -> Result<bool> {
    let cfg = Cfg::new(function);
    let loops = session.natural_loops(&cfg, &session.dominators(&cfg))?;
    Ok(cfg.insts().any(|(block, call)| {
        let home = call.convergence_token().and_then(|token| loops.innermost(cfg.id(token.block())?));
        home.is_some_and(|home| !loops.around(block).any(|header| header == home))
    }))
}
