//! Which functions of a SPIR-V module may trap.

use rustc_hash::FxHashSet;

use super::calls::{CallGraph, followed_callee};
use crate::dialects::pattern::{self, Pattern::Named};
use crate::dialects::{kernels, triple};
use crate::ir::{Function, Inst};

const TRAPS: [&str; 2] = ["llvm.trap", "llvm.ubsantrap"];

pub fn is_trap(inst: Inst) -> bool {
    pattern::matches(&TRAPS.map(Named), inst)
}

pub struct Traps {
    /// Whether a return from the function that was asked about ends the lane.
    pub is_entry_point: bool,
    /// The functions that trap, by themselves or in what they call.
    trapping: FxHashSet<Function>,
    recursive: FxHashSet<Function>,
}

impl Traps {
    /// `None` unless the function is for SPIR-V, may trap, and is called from outside the module.
    pub fn below(function: Function) -> Option<Self> {
        let module = function.module();
        let has_traps =
            TRAPS.iter().filter_map(|name| module.function(name)).any(|trap| trap.value().is_used());
        if !has_traps || !triple::is_spirv(module) {
            return None;
        }
        let is_library = triple::is_library(module);
        let is_entry_point = kernels::marks_itself(function) || !(function.value().is_used() || is_library);
        if !(is_entry_point || (is_library && function.is_exported())) {
            return None;
        }
        let graph = CallGraph::below(function);
        let (reached, recursive) = graph.callees_first([function]);
        let trapping = graph.with_callers(reached.into_iter().filter(|reached| reached.insts().any(is_trap)));
        trapping.contains(&function).then_some(Self { is_entry_point, trapping, recursive })
    }

    /// Whether it is a call of a helper that may trap, and that inlining can remove.
    pub fn is_inlinable(&self, inst: Inst) -> bool {
        followed_callee(inst)
            .is_some_and(|callee| self.trapping.contains(&callee) && !self.recursive.contains(&callee))
    }

    /// Whether it is a call of a helper that may trap.
    pub fn is_hidden_by(&self, inst: Inst) -> bool {
        followed_callee(inst).is_some_and(|callee| self.trapping.contains(&callee))
    }
}
