//! Resource handles: their types, and the calls that make them.

use super::pattern::Pattern::{self, Dxil, Named};
use super::pattern::{self, dxil};
use crate::ir::{Inst, Opcode, Type};

const DXIL_HANDLE: &str = "dx.types.Handle";
const TARGET_TYPE_PREFIXES: &[&str] = &["dx.", "spirv."];
/// Target types of those families that describe plain data.
const DATA_TYPES: &[&str] = &[
    "dx.Layout",
    "dx.Padding",
    "spirv.Layout",
    "spirv.Padding",
    "spirv.Event",
    "spirv.CooperativeMatrixKHR",
    "spirv.JointMatrixINTEL",
];

/// Calls that only name a resource or a place in one, so that making them again changes nothing.
const REPEATABLE: &[Pattern] = &[
    dxil(57),
    dxil(160),
    Dxil(216..=218),
    Named("llvm.dx.resource.handlefrombinding"),
    Named("llvm.dx.resource.handlefromimplicitbinding"),
    Named("llvm.dx.resource.casthandle"),
    Named("llvm.dx.resource.getpointer"),
    Named("llvm.spv.resource.handlefrombinding"),
    Named("llvm.spv.resource.handlefromimplicitbinding"),
    Named("llvm.spv.resource.counterhandlefrombinding"),
    Named("llvm.spv.resource.counterhandlefromimplicitbinding"),
    Named("llvm.spv.resource.getpointer"),
    Named("llvm.spv.pushconstant.getpointer"),
];

const NON_UNIFORM_INDEX: &[Pattern] =
    &[Named("llvm.dx.resource.nonuniformindex"), Named("llvm.spv.resource.nonuniformindex")];

pub fn is_handle(ty: Type) -> bool {
    let name = ty.name();
    if ty.is_struct() {
        // Linking renames a second copy of the type to `dx.types.Handle.0`.
        name.strip_prefix(DXIL_HANDLE).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    } else {
        TARGET_TYPE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            && !DATA_TYPES.contains(&name.as_str())
    }
}

pub fn is_repeatable(inst: Inst) -> bool {
    pattern::matches(REPEATABLE, inst)
}

/// Whether a back end expects to find this very instruction, not a phi of it, behind a handle.
pub fn feeds_handle(inst: Inst) -> bool {
    let is_library_resource = || {
        inst.ty().is_struct()
            && inst.value().uses().iter().any(|usage| pattern::matches(&[dxil(160)], usage.user))
    };
    pattern::matches(NON_UNIFORM_INDEX, inst) || (inst.opcode() == Opcode::Load && is_library_resource())
}
