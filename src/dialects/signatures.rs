//! Functions whose signature the target fixes.

use super::kernels;
use super::pattern;
use super::pattern::Pattern::{self, Builtin, BuiltinFamily};
use crate::ir::Function;

const PREFIXES: &[&str] = &["llvm.", "dx.op.", "gpu.", "__builtin_IB_"];
const PARTS: &[&str] = &["intel_sub_group_ballot", "intel_is_device_barrier_valid"];
/// The builtins of OpenCL that take or return a bool.
const BUILTINS: &[Pattern] = &[
    BuiltinFamily("atomic_compare_exchange_"),
    BuiltinFamily("atomic_flag_test_and_set"),
    Builtin("is_valid_event"),
    Builtin("is_valid_reserve_id"),
];
const METADATA: &str = "igc_bif";

/// The functions whose signature `gpu-promote-bools` must not change.
pub struct KeptSignatures<'a> {
    /// The user's `keep=` parameters, which add to what the target fixes.
    pub prefixes: Vec<&'a str>,
    /// Whether functions that another module may define or call keep theirs, kernels aside.
    pub keeps_external: bool,
}

impl KeptSignatures<'_> {
    pub fn keeps(&self, function: Function) -> bool {
        self.prefixes.iter().any(|prefix| function.name_starts_with(prefix))
            || is_fixed(function)
            || (self.keeps_external
                && (!function.is_defined() || function.is_exported())
                && !kernels::has_kernel_convention(function))
    }
}

pub fn is_fixed(function: Function) -> bool {
    let name = function.name();
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || PARTS.iter().any(|part| name.contains(part))
        || (!function.is_defined() && pattern::may_match(BUILTINS, function))
        || is_spirv_builtin(&name)
        || function.metadata(METADATA).is_some()
}

/// `_Z<length>__spirv_`, then an opcode such as `Any` or an extended instruction such as `ocl_fabs`.
fn is_spirv_builtin(name: &str) -> bool {
    name.match_indices("__spirv_").any(|(at, marker)| {
        let before = &name[..at];
        let after = &name[at + marker.len()..];
        let without_length = before.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let is_builtin = match after.strip_prefix("ocl_") {
            Some(rest) => rest.starts_with(|letter: char| letter.is_ascii_lowercase()),
            None => after.starts_with(|letter: char| letter.is_ascii_uppercase()),
        };
        without_length.len() < before.len() && without_length.ends_with("_Z") && is_builtin
    })
}
