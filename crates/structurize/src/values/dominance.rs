//! Which definitions still dominate their uses in the planned graph.
//!
//! A guard joins paths that no lane takes, so a block can lose dominators. It never loses a path that lanes do
//! take: the definition still runs before the use, and only SSA form needs repair.

use std::hash::Hash;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::Ssa;
use crate::graph::{BlockId, Tree};
use crate::plan::{NodeId, Plan};
use crate::{Input, Structure};

pub struct Dominance<'a, V> {
    input: &'a Input<'a>,
    /// The dominator tree of the plan. That is reducible and in order, so one pass finds it.
    planned: Tree<NodeId>,
    /// The nearest block of the input that strictly dominates each node in the plan.
    block_above: IndexVec<NodeId, Option<BlockId>>,
    /// A block is *detached* if its immediate dominator in the input no longer dominates it. This is the nearest
    /// detached block among each block's dominators in the input, itself included.
    nearest_detached: IndexVec<BlockId, Option<BlockId>>,
    /// The blocks that no longer dominate all that they did.
    weakened: Vec<BlockId>,
    /// Definitions that will move to the entry, where they dominate every block.
    pub hoisted: Vec<V>,
    is_hoisted: FxHashSet<V>,
}

impl<'a, V: Copy + Eq + Hash> Dominance<'a, V> {
    pub fn new(Structure { input, plan }: &'a Structure, ssa: &impl Ssa<Value = V>) -> Self {
        let mut parents: IndexVec<NodeId, Option<NodeId>> = index_vec![None; plan.nodes.len()];
        let mut block_above = index_vec![None; plan.nodes.len()];
        for &node in &plan.order {
            // Taking the latest predecessor first, the common dominator only ever moves up the tree.
            parents[node] = plan.entering(node).rev().map(|edge| edge.from).reduce(|mut a, mut b| {
                while a != b {
                    let later = if plan.ranks[a] > plan.ranks[b] { &mut a } else { &mut b };
                    *later = parents[*later].expect("only the entry lacks a dominator");
                }
                a
            });
            block_above[node] =
                parents[node].and_then(|parent| plan.block_of(parent).or(block_above[parent]));
        }
        let planned = Tree::ordered(parents, &plan.order);

        let mut nearest_detached = input.graph.table(None);
        for block in input.graph.ids() {
            let Some(parent) = input.dominators.parent(block) else { continue };
            let is_attached = planned.contains(Plan::node_of(parent), Plan::node_of(block));
            nearest_detached[block] = if is_attached { nearest_detached[parent] } else { Some(block) };
        }

        // A definition in a loop gives another value in each iteration, and must stay.
        let weakened = weakened_blocks(input, &planned);
        let outside_loops = weakened.iter().filter(|&&block| input.nest.innermost[block].is_none());
        let hoisted: Vec<V> = outside_loops
            .flat_map(|&block| ssa.definitions(block))
            .filter(|&value| ssa.can_hoist(value))
            .collect();
        let is_hoisted = hoisted.iter().copied().collect();
        Self { input, planned, block_above, nearest_detached, weakened, hoisted, is_hoisted }
    }

    /// Whether one node dominates another in the plan.
    pub fn dominates(&self, dominator: NodeId, node: NodeId) -> bool {
        self.planned.contains(dominator, node)
    }

    fn still_dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.dominates(Plan::node_of(dominator), Plan::node_of(block))
    }

    /// The block that defines a value. `None` for one that is available everywhere.
    pub fn definer(&self, ssa: &impl Ssa<Value = V>, value: V) -> Option<BlockId> {
        ssa.defining_block(value).filter(|_| !self.is_hoisted.contains(&value))
    }

    /// The block that must receive `value` for a use in `user`, or `None` if the definition still dominates.
    /// It is the highest block that dominates `user` now, and that the definition dominated before.
    pub fn entry_for(&self, ssa: &impl Ssa<Value = V>, value: V, user: BlockId) -> Option<BlockId> {
        let mut entry = self.nearest_detached[user]?;
        let definer = self.definer(ssa, value).filter(|&definer| !self.still_dominates(definer, user))?;
        while let Some(above) = self.block_above[Plan::node_of(entry)]
            && self.input.dominators.contains(definer, above)
        {
            entry = self.nearest_detached[above].expect("the definition does not dominate it any more");
        }
        Some(entry)
    }

    /// The uses that their definition no longer dominates, each with its value and the block that reads it.
    pub fn broken_uses<S: Ssa<Value = V>>(&self, ssa: &S) -> Vec<(S::Use, V, BlockId)> {
        let mut broken = Vec::new();
        for &definer in &self.weakened {
            for value in ssa.definitions(definer).filter(|value| !self.is_hoisted.contains(value)) {
                let lost = ssa.uses(value).filter(|&(_, user)| !self.still_dominates(definer, user));
                let start = broken.len();
                broken.extend(lost.map(|(usage, user)| (usage, value, user)));
                // The result must not depend on the order of the caller's use lists.
                broken[start..].sort_by_key(|&(_, _, user)| user);
            }
        }
        broken
    }
}

/// A block keeps all that it dominated if its subtree in the plan spans the positions of all those blocks.
fn weakened_blocks(input: &Input, planned: &Tree<NodeId>) -> Vec<BlockId> {
    let position = |block| planned.position(Plan::node_of(block));
    let mut extents: IndexVec<BlockId, (u32, u32)> =
        input.graph.ids().map(|block| (position(block), position(block))).collect();
    input.dominators.accumulate(&mut extents, |a, b| (a.0.min(b.0), a.1.max(b.1)));
    let keeps_all = |block: BlockId| {
        let span = planned.span(Plan::node_of(block));
        span.contains(&extents[block].0) && span.contains(&extents[block].1)
    };
    input.graph.ids().filter(|&block| !keeps_all(block)).collect()
}
