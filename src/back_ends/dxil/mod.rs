//! DXIL, as Microsoft's validator wants it.
//!
//! clang's IR for DirectX still has a back end ahead of it, which takes vectors and most of LLVM's intrinsics. A module
//! that dxc has [finished](crate::dialects::dxil::is_finished) has none, so all that LLVM's passes add must go again:
//!
//! | Step | When | Does |
//! |---|---|---|
//! | [`protect`] | before the optimizer | keeps it from what would lose information |
//! | [`restore`] | before the general passes | takes DXIL's own structs out of slots and phis, and loads resources whole |
//! | [`finish`] | after them | leaves only DXIL's instructions, metadata and declarations |

mod choices;
mod flags;
mod instructions;
mod intrinsics;
mod protection;
mod structs;
mod unused;

pub use protection::{is_protected, protect, unprotect};

use super::operations;
use crate::dialects::dxil::{self, flag};
use crate::dialects::intrinsics::{Effect, effect, is_one_of};
use crate::dialects::types::TypeRules;
use crate::ir::{Module, Opcode, Session};

/// The back end for DirectX lacks these too.
const OVERFLOWS: &[&str] = &["umul.with.overflow", "usub.with.overflow"];
/// Only that back end could lower these.
#[rustfmt::skip]
const WITHOUT_OPERATION: &[&str] = &[
    "abs", "scmp", "ucmp", "uadd.with.overflow", "assume", "expect", "copysign", "canonicalize", "round", "powi", "ldexp", "exp10",
    "log10", "fptosi.sat", "fptoui.sat", "minimum", "maximum", "minimumnum", "maximumnum", "vector.reduce",
];

pub fn type_rules(module: Module, rules: TypeRules) -> TypeRules {
    if !dxil::is_finished(module) {
        return rules
            .without_operations(|inst| operations::lacks_in_shaders(inst) || is_one_of(inst, OVERFLOWS));
    }
    // A width that the shader's flags do not declare would ask more of the device.
    let declared = [(flag::LOW_PRECISION, 16), (flag::INT64, 64)]
        .into_iter()
        .filter(|row| dxil::flags(module) & row.0 != 0);
    let rules =
        rules.with_widths(&declared.map(|row| row.1).collect::<Vec<u64>>()).without_operations(|inst| {
            operations::lacks_in_shaders(inst)
                || is_one_of(inst, OVERFLOWS)
                || is_one_of(inst, WITHOUT_OPERATION)
        });
    if dxil::has_vectors(module) { rules } else { rules.with_lanes(&[]) }
}

pub fn restore(session: &Session) {
    unprotect(session);
    structs::restore(session);
}

/// Whether `gpu-lower-pointers` must run. It would otherwise rewrite what DXIL allows, such as a cast from `float*` to `i32*`.
pub fn has_untyped_pointers(module: Module) -> bool {
    module.insts().into_iter().any(|inst| match inst.opcode() {
        Opcode::Phi | Opcode::Select => inst.ty().is_pointer(),
        _ if effect(inst) == Some(Effect::Lifetime) => false,
        _ => {
            matches!(effect(inst), Some(Effect::Copy | Effect::Fill))
                || inst.operands().any(|it| dxil::changes_size(module, it))
        }
    })
}

pub fn finish(session: &Session) {
    structs::restore(session);
    intrinsics::lower(session);
    instructions::lower(session);
    unused::remove(session);
    flags::clear_unneeded(session);
}
