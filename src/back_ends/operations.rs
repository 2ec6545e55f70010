//! The operations that several back ends lack. `gpu-legalize-types` has a formula for each.

use crate::dialects::intrinsics::is_one_of;
use crate::ir::Inst;

#[rustfmt::skip]
const EVERYWHERE: &[&str] = &[
    "sadd.with.overflow", "ssub.with.overflow", "smul.with.overflow", "smul.fix.sat", "umul.fix.sat", "sshl.sat", "ushl.sat",
    "experimental.cttz.elts",
];
/// OpenCL has these, or lowers them well, for its own types.
const IN_SHADERS: &[&str] =
    &["uadd.sat", "usub.sat", "sadd.sat", "ssub.sat", "bswap", "ctlz", "cttz", "fshl", "fshr"];

pub fn lacks_everywhere(inst: Inst) -> bool {
    is_one_of(inst, EVERYWHERE)
}

pub fn lacks_in_shaders(inst: Inst) -> bool {
    lacks_everywhere(inst) || is_one_of(inst, IN_SHADERS)
}
