//! The optional passes of the host that the plugin keeps from running, where no legalization can undo their work.

use crate::dialects::convergence::ADDED_TOKENS;
use crate::dialects::triple::Target;
use crate::ir::Block;

struct Veto {
    /// As LLVM's pass manager names it.
    pass: &'static str,
    /// Whether to skip the loop that has this preheader.
    applies: fn(Block) -> bool,
}

const VETOES: &[Veto] = &[
    // It sinks what a loop does not use from the preheader to the exit, wave operations and tokens too. Past a loop
    // with a token of its own, that breaks the nesting of tokens, which says which lanes run together.
    Veto {
        pass: "IndVarSimplifyPass",
        applies: |preheader| preheader.insts().any(|inst| inst.has_convergent_attribute()),
    },
];

/// Whether the host is to skip this pass on the loop that has this preheader.
pub fn skips(pass: &[u8], preheader: Block) -> bool {
    let function = preheader.function();
    VETOES.iter().any(|veto| veto.pass.as_bytes() == pass && (veto.applies)(preheader))
        && (matches!(Target::of(function.module()), Target::Vulkan | Target::Dxil)
            || function.attribute(ADDED_TOKENS).is_some())
}
