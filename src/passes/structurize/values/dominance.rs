//! Which definitions still dominate their uses in the planned graph.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use crate::ir::{BlockId, Inst, Opcode, Tree, Value};
use crate::passes::structurize::Input;
use crate::passes::structurize::plan::{NodeId, Plan};

pub struct Dominance<'a> {
    input: &'a Input<'a>,
    /// The planned graph has no IR yet for LLVM to analyse. It is reducible and in order, so one pass does.
    planned: Tree<NodeId>,
    /// The nearest block of the input that strictly dominates each node in the plan.
    block_above: IndexVec<NodeId, Option<BlockId>>,
    /// The nearest of a block's old dominators, itself included, that lost its own immediate dominator.
    cut: IndexVec<BlockId, Option<BlockId>>,
    /// Stack slots that will move to the entry, where they dominate all, in place of being carried.
    pub hoisted: Vec<Inst>,
    is_hoisted: FxHashSet<Value>,
}

impl<'a> Dominance<'a> {
    pub fn new(input: &'a Input<'a>, plan: &Plan) -> Self {
        let mut parents: IndexVec<NodeId, Option<NodeId>> = index_vec![None; plan.nodes.len()];
        let mut block_above = index_vec![None; plan.nodes.len()];
        for &node in &plan.order {
            // Latest first: the common dominator then only climbs.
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
        let mut dominance = Self {
            input,
            planned,
            block_above,
            cut: input.cfg.table(None),
            hoisted: Vec::new(),
            is_hoisted: FxHashSet::default(),
        };
        for block in input.cfg.ids() {
            let Some(parent) = input.dominators.parent(block) else { continue };
            dominance.cut[block] =
                if dominance.holds(parent, block) { dominance.cut[parent] } else { Some(block) };
        }
        // A slot in a loop is another one in each iteration, and must stay.
        let once = dominance.weakened().into_iter().filter(|&block| input.nest.innermost[block].is_none());
        let is_fixed_slot = |inst: &Inst| inst.opcode() == Opcode::Alloca && inst.operand(0).is_constant();
        dominance.hoisted =
            once.flat_map(|block| input.cfg.block(block).insts()).filter(is_fixed_slot).collect();
        dominance.is_hoisted = dominance.hoisted.iter().map(|slot| slot.value()).collect();
        dominance
    }

    pub fn holds(&self, dominator: BlockId, block: BlockId) -> bool {
        self.dominates(Plan::node_of(dominator), Plan::node_of(block))
    }

    pub fn dominates(&self, dominator: NodeId, node: NodeId) -> bool {
        self.planned.contains(dominator, node)
    }

    /// The block that defines a value; `None` for one that is available everywhere.
    pub fn definer(&self, value: Value) -> Option<BlockId> {
        self.input.cfg.id(value.as_inst().filter(|_| !self.is_hoisted.contains(&value))?.block())
    }

    /// The blocks that no longer dominate all that they did.
    pub fn weakened(&self) -> Vec<BlockId> {
        let cfg = self.input.cfg;
        let position = |block| self.planned.position(Plan::node_of(block));
        let mut extents: IndexVec<BlockId, (u32, u32)> =
            cfg.ids().map(|block| (position(block), position(block))).collect();
        self.input.dominators.accumulate(&mut extents, |a, b| (a.0.min(b.0), a.1.max(b.1)));
        let keeps_all = |block: BlockId| {
            let span = self.planned.span(Plan::node_of(block));
            span.contains(&extents[block].0) && span.contains(&extents[block].1)
        };
        cfg.ids().filter(|&block| !keeps_all(block)).collect()
    }

    /// Where `value` must be brought in for a use in `user`, or `None` if its definition still dominates.
    /// It is the highest block that dominates `user` now, and that the definition dominated before.
    pub fn entry_for(&self, value: Value, user: BlockId) -> Option<BlockId> {
        let mut entry = self.cut[user]?;
        let definer = self.definer(value).filter(|&definer| !self.holds(definer, user))?;
        while let Some(above) = self.block_above[Plan::node_of(entry)]
            && self.input.dominators.contains(definer, above)
        {
            entry = self.cut[above].expect("the definition does not dominate it any more");
        }
        Some(entry)
    }
}
