//! `gpu-drop-tokens`: takes out the tokens that `gpu-pin-convergence` added, since DXIL and OpenCL have none.
//!
//! Without its token, an operation belongs to the cycles that it is on. `gpu-structurize<form=strict>` gives
//! each loop one exit, after all that the loop holds, and so puts the operation on the loop's cycle.

use super::structurize::{self, Options};
use crate::dialects::convergence::{ADDED_TOKENS, ANCHOR, ENTRY, LOOP, PIN};
use crate::dialects::structure::Form;
use crate::ir::{Cfg, Function, Result, Session};
use crate::utils::tokens;

pub fn run(session: &Session) -> Result {
    let module = session.module();
    let functions: Vec<Function> =
        module.functions().filter(|function| function.attribute(ADDED_TOKENS).is_some()).collect();
    for &function in &functions {
        if is_token_used_after_its_cycle(session, function)? {
            structurize::run(
                session,
                function,
                Options { omits_metadata: true, ..Options::new(Form::Strict) },
            )?;
        }
        let editor = session.edit(function);
        tokens::remove_all(&editor);
        editor.set_attribute(ADDED_TOKENS, None);
    }
    // DXIL allows no unused declaration, and at -Od nothing else removes one.
    let declarations = [ENTRY, LOOP, ANCHOR, PIN].into_iter().filter_map(|name| module.function(name));
    for unused in declarations.map(Function::value).filter(|value| !functions.is_empty() && !value.is_used())
    {
        session.remove_global(unused);
    }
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
