//! Which functions of a SPIR-V module may trap.

use rustc_hash::FxHashSet;

use super::calls::{CallGraph, followed_callee};
use crate::ir::{Function, Inst};
use crate::target::pattern::{self, Pattern::Named};
use crate::target::{kernels, triple};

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
    /// `None` unless the function is for SPIR-V and may trap.
    pub fn below(function: Function) -> Option<Self> {
        let module = function.module();
        let calls =
            TRAPS.iter().filter_map(|name| module.function(name)).filter(|trap| trap.value().is_used());
        let traps: Vec<Function> = calls.collect();
        let is_lead = |inst: Inst| is_trap(inst) || followed_callee(inst).is_some();
        if traps.is_empty() || !triple::is_spirv(module) || !function.insts().any(is_lead) {
            return None;
        }
        let graph = CallGraph::new(module);
        let trapping = graph
            .with_callers(traps.into_iter().flat_map(Function::calls).map(|call| call.block().function()));
        trapping.contains(&function).then(|| Self {
            is_entry_point: kernels::marked(module).contains(&function)
                || !(function.value().is_used() || triple::is_library(module)),
            recursive: graph.callees_first([function]).1,
            trapping,
        })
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
