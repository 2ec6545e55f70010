//! How a selector names a goal.
//!
//! Nodes that hand a selector to each other form a *web*. In a web with two goals the selector is an
//! `i1`, and guards branch on it directly. In any other it is an `i32` with the goal's number.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};

use crate::ir::{Module, Type, Value};
use crate::passes::structure::Form;
use crate::passes::structurize::Input;
use crate::passes::structurize::plan::{Goal, NodeId, Plan, Role};

#[derive(Clone, Copy)]
enum Goals {
    None,
    One(Goal),
    /// The first is `true`.
    Two(Goal, Goal),
    Many,
}

#[derive(Default)]
pub struct Selectors {
    /// Those of each node's web.
    goals: IndexVec<NodeId, Goals>,
    /// The entries of an irreducible loop are numbered in a row, so that one comparison finds them all.
    numbers: IndexVec<Goal, u32>,
}

impl Selectors {
    pub fn new(input: &Input, plan: &Plan) -> Self {
        let mut webs: IndexVec<NodeId, NodeId> = plan.nodes.indices().collect();
        let selecting = || plan.order.iter().copied().filter(|&node| Self::is_needed_at(plan, node));
        for node in selecting() {
            for &edge in plan.incoming[node].iter().filter(|&&edge| plan.link(edge).goal.is_none()) {
                let (a, b) = (find(&mut webs, node), find(&mut webs, edge.from));
                webs[a.max(b)] = a.min(b);
            }
        }
        // Drivers turn a phi of `true` and `false` back into a condition, which Mesa 22's lavapipe then
        // loses on the way out of a loop.
        let start = if input.options.form == Form::Metadata { Goals::None } else { Goals::Many };
        let mut goals = index_vec![start; plan.nodes.len()];
        // Collapsed branches first: with their `true` side as `true`, the condition is the selector.
        for collapsed in [true, false] {
            for node in selecting() {
                let sources = plan.incoming[node].iter().map(|edge| &plan.nodes[edge.from]);
                let sources = sources
                    .zip(&plan.incoming[node])
                    .filter(|(source, _)| source.is_collapsed() == collapsed);
                let links = sources.flat_map(|(source, edge)| {
                    &source.links[edge.link as usize..][..1 + usize::from(collapsed)]
                });
                let web = find(&mut webs, node);
                goals[web] = links.filter_map(|link| link.goal).fold(goals[web], Goals::with);
            }
        }
        for node in selecting() {
            goals[node] = goals[find(&mut webs, node)];
        }

        let mut numbers: IndexVec<Goal, u32> = (0..=input.cfg.len() as u32).collect();
        let dispatched =
            input.nest.loops.iter().filter(|cycle| cycle.header().is_none()).flat_map(|cycle| &cycle.entries);
        (numbers.len() as u32..)
            .zip(dispatched)
            .for_each(|(number, &entry)| numbers[Plan::node_of(entry)] = number);
        Self { goals, numbers }
    }

    /// Whether lanes with different goals pass the node.
    pub fn is_needed_at(plan: &Plan, node: NodeId) -> bool {
        let node = &plan.nodes[node];
        node.role == Role::Guard || node.links.first().is_some_and(|link| link.goal.is_none())
    }

    pub fn ty(&self, module: Module, node: NodeId) -> Type {
        module.int_type(if matches!(self.goals[node], Goals::Two(..)) { 1 } else { 32 })
    }

    /// The selector that stands for `goal` at `node`.
    pub fn constant(&self, module: Module, node: NodeId, goal: Goal) -> Value {
        match self.goals[node] {
            Goals::Two(yes, _) => module.bool(goal == yes),
            _ => module.i32(self.numbers[goal]),
        }
    }

    /// The numbers of an irreducible loop's entries.
    pub fn range(&self, first: Goal, count: usize) -> Range<u32> {
        self.numbers[first]..self.numbers[first] + count as u32
    }
}

impl Goals {
    fn with(self, goal: Goal) -> Self {
        match self {
            Self::None => Self::One(goal),
            Self::One(first) if first != goal => Self::Two(first, goal),
            Self::Two(first, second) if first != goal && second != goal => Self::Many,
            unchanged => unchanged,
        }
    }
}

fn find(webs: &mut IndexVec<NodeId, NodeId>, mut node: NodeId) -> NodeId {
    while webs[node] != node {
        webs[node] = webs[webs[node]];
        node = webs[node];
    }
    node
}
