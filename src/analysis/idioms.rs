//! Recognizes the idioms that a back end may list as lacking, and that `gpu-legalize-types` then rewrites.

use crate::dialects::pattern::{self, Pattern};
use crate::ir::{Inst, Opcode};

/// Whether the call is OpenCL's `all` or `any` of integers.
pub fn reads_sign_bits(call: Inst) -> bool {
    pattern::matches(&[Pattern::Builtin("all"), Pattern::Builtin("any")], call)
        && call.callee().is_some_and(|callee| !callee.is_defined() && callee.name_starts_with("_Z"))
        && call.argument_count() == 1
        && [call.ty(), call.operand(0).ty().scalar()].iter().all(|ty| ty.integer_width() > Some(1))
}

/// The `trunc` or `sext` that a `zext` undoes in part, also behind a phi that has only one value.
pub fn inner_cast(zext: Inst) -> Option<Inst> {
    let operand = zext.operand(0).as_inst()?;
    let inner = if operand.is_phi() { operand.simplified()?.as_inst()? } else { operand };
    (matches!(inner.opcode(), Opcode::Trunc | Opcode::SExt) && inner.operand(0).ty() != zext.ty())
        .then_some(inner)
}
