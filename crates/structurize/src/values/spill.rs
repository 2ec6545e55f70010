//! Moves every argument but the selector to a stack slot. The cost is linear in the size of the function.

use super::{Dominance, Spill};
use crate::Structure;
use crate::plan::Plan;

pub fn spill<S: Spill>(Structure { input, plan }: &Structure, dominance: &Dominance<S::Value>, ssa: &mut S) {
    for block in input.graph.ids().filter(|&block| plan.follows_added_block(Plan::node_of(block))) {
        let phis: Vec<S::Value> = ssa.phis(block).filter(|&phi| !ssa.forbids_phi(ssa.type_of(phi))).collect();
        ssa.spill_phis(block, &phis);
    }
    // This comes second, since the new loads and stores can have broken uses too.
    for (usage, value, block) in dominance.broken_uses(ssa) {
        if !ssa.is_marker(usage) && !ssa.wants_copy(value) {
            ssa.spill_use(usage, value, block);
        }
    }
}
