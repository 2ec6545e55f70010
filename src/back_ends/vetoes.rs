//! The optional passes of the host that the plugin keeps from running, where no legalization can undo their work.

use crate::dialects::convergence::ADDED_TOKENS;
use crate::dialects::triple::Target;
use crate::ir::{Block, Inst};

/// Whether the host is to skip this pass on the loop that has this preheader.
pub fn skips(pass: &[u8], preheader: Block) -> bool {
    let function = preheader.function();
    // It sinks what a loop does not use from the preheader to the exit, wave operations and tokens too. Past a loop
    // with a token of its own, that breaks the nesting of tokens, which says which lanes run together.
    pass == b"IndVarSimplifyPass"
        && preheader.insts().any(Inst::has_convergent_attribute)
        && (matches!(Target::of(function.module()), Target::Vulkan | Target::Dxil)
            || function.attribute(ADDED_TOKENS).is_some())
}
