//! The functions where a shader starts.

use super::calls::CallGraph;
use crate::ir::{Function, Module};
use crate::target::{kernels, triple};

/// Those that the module marks, in its order. Where it marks none and is no library, each function that
/// nothing else calls is one.
pub fn entry_points(module: Module, calls: &CallGraph) -> Vec<Function> {
    let marked = kernels::marked(module);
    let is_told = !marked.is_empty() || triple::is_library(module);
    let is_entry = |function: &Function| match is_told {
        true => marked.contains(function),
        false => {
            function.is_defined()
                && !calls.has_other_callers(*function)
                && !calls.address_taken.contains(function)
        }
    };
    module.functions().filter(is_entry).collect()
}
