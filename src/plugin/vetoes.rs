//! The optional passes of the host that the plugin keeps from running, where no legalization can undo their work.

use std::ffi::c_void;

use crate::ir::Block;
use crate::ir::bridge::Text;
use crate::target::triple::Target;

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

/// Whether the host is to skip this pass on one loop.
///
/// # Safety
/// `preheader` is a block of a function.
pub unsafe extern "C" fn skips(pass: Text, preheader: *mut c_void) -> bool {
    let is_vetoed = |block: Block| {
        VETOES.iter().any(|veto| veto.pass.as_bytes() == pass.bytes() && (veto.applies)(block))
            && matches!(Target::of(block.function().module()), Target::Vulkan | Target::Dxil)
    };
    // SAFETY: the caller's promise.
    unsafe { Block::lend(preheader, is_vetoed) }
}
