//! The operations that LLVM's SPIR-V back end lacks or gets wrong. `gpu-legalize-types` has a formula for each.

use crate::analysis::idioms::{inner_cast, reads_sign_bits};
use crate::back_ends::operations::{lacks_everywhere, lacks_in_shaders};
use crate::dialects::intrinsics::is_one_of;
use crate::ir::{FloatPredicate, Inst, Opcode};

/// The back end lacks these. For `minimum` and `maximum` it emits instructions that lose a NaN.
const IN_SPIRV: &[&str] = &["fptosi.sat", "fptoui.sat", "minimumnum", "maximumnum", "minimum", "maximum"];
#[rustfmt::skip]
const ON_VULKAN: &[&str] = &[
    // These would need an extension.
    "assume", "expect", "spv.dot4add", "spv.sdot", "spv.udot",
    "copysign", "canonicalize", "round", "powi", "lround", "llround", "ldexp", "exp10",
];
/// OpenCL has the first only by an extension, and not every runtime links the instruction that the second becomes.
const ON_OPENCL: &[&str] = &["bitreverse", "umul.with.overflow"];
/// Vulkan has these for 32 bits only.
const BIT_COUNTS: &[&str] =
    &["ctpop", "bitreverse", "spv.firstbituhigh", "spv.firstbitshigh", "spv.firstbitlow"];

/// The back end hands OpenCL's `all` and `any` of integers to instructions that take bools.
pub fn lacks_for_opencl(inst: Inst) -> bool {
    lacks_everywhere(inst)
        || is_one_of(inst, IN_SPIRV)
        || is_one_of(inst, ON_OPENCL)
        || is_folded_wrongly(inst)
        || reads_sign_bits(inst)
}

pub fn lacks_for_vulkan(inst: Inst) -> bool {
    let bits = || inst.operand(0).ty().scalar().bits();
    lacks_in_shaders(inst)
        || is_one_of(inst, IN_SPIRV)
        || is_one_of(inst, ON_VULKAN)
        || (is_one_of(inst, BIT_COUNTS) && bits() != Some(32))
        || (is_one_of(inst, &["log10"]) && bits() == Some(16))
        || is_folded_wrongly(inst)
        // `OpOrdered` and `OpUnordered` are for OpenCL only.
        || matches!(inst.float_predicate(), Some(FloatPredicate::ORD | FloatPredicate::UNO))
}

/// The back end folds a `zext` of a `trunc` or a `sext` into an `and`, and forgets to convert its operand.
fn is_folded_wrongly(inst: Inst) -> bool {
    inst.opcode() == Opcode::ZExt && inner_cast(inst).is_some()
}
