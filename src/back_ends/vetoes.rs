//! The optional passes of the host that the plugin keeps from running, where no legalization can undo their work.

use crate::dialects::convergence::ADDED_TOKENS;
use crate::dialects::hlsl;
use crate::dialects::triple::Target;
use crate::ir::{Block, Inst};

/// These make code for a CPU, which is worse for a shader.
const FOR_CPUS: &[&str] = &[
    // It copies the test before the loop. Lanes that disagree then run both copies, and a driver rotates loops itself.
    "LoopRotatePass",
    // They add edges that structured control flow lacks, and each then costs a selector.
    "JumpThreadingPass",
    "DFAJumpThreadingPass",
    // It parts the operands that the author has put together, and that a GPU takes in one instruction.
    "ReassociatePass",
    // They narrow a division to 8 or 16 bits, and take a remainder apart. Each then costs masks that hide it from a driver.
    "CorrelatedValuePropagationPass",
    "DivRemPairsPass",
    // A driver takes each vector apart again.
    "LoopVectorizePass",
    "SLPVectorizerPass",
];

/// Whether the host is to skip this pass on the loop or the function that is entered from `start`.
pub fn skips(pass: &[u8], start: Block) -> bool {
    let function = start.function();
    let module = function.module();
    if FOR_CPUS.iter().any(|name| name.as_bytes() == pass) {
        return Target::of(module) == Target::Vulkan && hlsl::is_source_of(module);
    }
    // It sinks what a loop does not use from the preheader to the exit, wave operations and tokens too. Past a loop
    // with a token of its own, that breaks the nesting of tokens, which says which lanes run together.
    pass == b"IndVarSimplifyPass"
        && start.insts().any(Inst::has_convergent_attribute)
        && (matches!(Target::of(module), Target::Vulkan | Target::Dxil)
            || function.attribute(ADDED_TOKENS).is_some())
}
