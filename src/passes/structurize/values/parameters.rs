//! What each goal expects from the lanes that arrive, and in which slot of their cargo.

use index_vec::define_index_type;
use rustc_hash::FxHashMap;

use super::{Needs, Planner};
use crate::ir::{BlockId, Inst, Lists, Type, Value};
use crate::passes::structurize::plan::{Goal, NodeId, Role};

define_index_type! {
    pub struct Slot = u32;
}

pub const SELECTOR: Slot = Slot::from_raw_unchecked(0);

#[derive(Clone, Copy)]
pub struct Parameter {
    pub slot: Slot,
    pub ty: Type,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// The number is where its operands start in `Parameters::operands`.
    Phi(Inst, usize),
    Carried(Value),
    Returned,
}

pub struct Parameters {
    /// Empty for a goal whose edges and dominators did not change.
    pub of: Lists<Goal, Parameter>,
    pub slot_count: usize,
    /// For each phi, one for each predecessor in the order of the `Cfg`.
    operands: Vec<Value>,
}

impl Parameters {
    pub fn new(planner: &Planner, needs: &Needs) -> Self {
        let (cfg, plan) = (planner.input.cfg, planner.plan);
        let mut after_dead = cfg.table(false);
        let dead_edges = cfg.dead().iter().flat_map(|block| block.terminator().successors());
        dead_edges.filter_map(|to| cfg.id(to)).for_each(|to| after_dead[to] = true);

        let (mut all, mut operands, mut slots) = (Vec::new(), Vec::new(), Slots::default());
        for &node in &plan.order {
            let mut add = |ty: Type, kind: Kind| {
                let is_restricted = planner.restrictions.of(ty).is_some();
                if is_restricted || !planner.only_restricted {
                    all.push((node, Parameter { slot: slots.next(node, ty, is_restricted), ty, kind }));
                }
            };
            if plan.nodes[node].role == Role::Exit && !cfg.function().return_type().is_void() {
                add(cfg.function().return_type(), Kind::Returned);
            }
            let Some(block) = plan.block_of(node) else { continue };
            let after_collapse = plan.incoming[node].iter().any(|edge| plan.nodes[edge.from].is_collapsed());
            if plan.follows_added_block(node) || after_collapse || after_dead[block] {
                for phi in cfg.block(block).phis().filter(|phi| needs.unalias(phi.value()) == phi.value()) {
                    add(phi.ty(), Kind::Phi(phi, operands.len()));
                    let mut live: Vec<(BlockId, Value)> =
                        phi.incoming().filter_map(|(value, from)| Some((cfg.id(from)?, value))).collect();
                    live.sort_unstable_by_key(|&(from, _)| from);
                    operands.extend(live.into_iter().map(|(_, value)| value));
                }
            }
            for &value in needs.carried.get(&block).into_iter().flatten() {
                add(value.ty(), Kind::Carried(value));
            }
        }
        Self { of: Lists::new(plan.nodes.len(), all), slot_count: slots.count + 1, operands }
    }

    /// What a lane that leaves `from` for `goal` gives the parameter.
    pub fn argument(
        &self,
        planner: &Planner,
        parameter: Parameter,
        from: BlockId,
        goal: Goal,
    ) -> Option<Value> {
        let (input, goal) = (planner.input, planner.plan.nodes[goal].near);
        match parameter.kind {
            Kind::Phi(_, start) => {
                Some(self.operands[start + input.cfg.predecessors(goal).binary_search(&from).ok()?])
            }
            // Around a loop that the goal heads, the value stays as it came in.
            Kind::Carried(value) => (!input.dominators.contains(goal, from)).then_some(value),
            Kind::Returned => input.cfg.terminator(from).operands().next(),
        }
    }
}

/// Gives the n-th parameter of a type the same slot in every goal.
#[derive(Default)]
struct Slots {
    by_type: FxHashMap<Type, Shelf>,
    count: usize,
}

#[derive(Default)]
struct Shelf {
    slots: Vec<Slot>,
    /// The goal that took from it last, and how many.
    taker: Option<NodeId>,
    taken: usize,
}

impl Slots {
    fn next(&mut self, goal: Goal, ty: Type, alone: bool) -> Slot {
        let shelf = self.by_type.entry(ty).or_default();
        if shelf.taker.replace(goal) != Some(goal) && !alone {
            shelf.taken = 0;
        }
        if shelf.taken == shelf.slots.len() {
            self.count += 1;
            shelf.slots.push(Slot::new(self.count));
        }
        shelf.taken += 1;
        shelf.slots[shelf.taken - 1]
    }
}
