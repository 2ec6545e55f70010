//! Where control enters a module.

use rustc_hash::FxHashSet;

use super::calls::CallGraph;
use crate::dialects::{kernels, triple};
use crate::ir::{Function, Module};

/// The functions where a shader starts, in the module's order: those that it marks. Where it marks none and is no
/// library, each function that nothing else calls is one.
pub fn entry_points(module: Module, calls: &CallGraph) -> Vec<Function> {
    let marked = marked_entry_points(module);
    if !marked.is_empty() || triple::is_library(module) { marked } else { uncalled(module, calls).collect() }
}

/// Only those that the module marks as entry points, in its order.
pub fn marked_entry_points(module: Module) -> Vec<Function> {
    let marked = kernels::marked(module);
    module.functions().filter(|function| marked.contains(function)).collect()
}

/// The functions of a library that only other modules call, and that are no entry points.
pub fn library_exports(module: Module) -> impl Iterator<Item = Function> {
    let is_library = triple::is_library(module);
    let marked = kernels::marked(module);
    module.functions().filter(move |function| {
        is_library
            && function.is_defined()
            && function.is_exported()
            && !function.value().is_used()
            && !marked.contains(function)
    })
}

/// Enough functions to reach all others from, beside those whose address is taken: the marked entry points,
/// all that nothing else calls, and the cycles of calls that none of those reaches.
pub fn call_roots(module: Module, calls: &CallGraph) -> FxHashSet<Function> {
    let mut roots = kernels::marked(module);
    roots.extend(uncalled(module, calls));
    let reached = calls.with_callees(roots.iter().chain(&calls.address_taken).copied());
    roots.extend(module.functions().filter(|function| function.is_defined() && !reached.contains(function)));
    roots
}

fn uncalled(module: Module, calls: &CallGraph) -> impl Iterator<Item = Function> {
    module.functions().filter(|function| {
        function.is_defined()
            && !calls.has_other_callers(*function)
            && !calls.address_taken.contains(function)
    })
}
