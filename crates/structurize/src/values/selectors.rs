//! How a selector names a destination, and how a guard tests it.
//!
//! Nodes that hand a selector to each other form a *web*, as the definitions and uses of one variable do in
//! register allocation. In a web with two destinations the selector is a bool, and guards branch on it
//! directly. In any other it is an integer with the destination's number.

use index_vec::{IndexVec, index_vec};

use super::{Condition, GuardBranch, Operand, Ssa};
use crate::Input;
use crate::plan::{Destination, NodeId, Plan, Role};

/// The destinations of one web, as far as they decide its type.
#[derive(Clone, Copy)]
enum Destinations {
    None,
    One(Destination),
    /// The first is `true`.
    Two(Destination, Destination),
    Many,
}

pub struct Selectors {
    /// Those of each node's web.
    destinations: IndexVec<NodeId, Destinations>,
    /// The entries of an irreducible loop are numbered in a row, so that one comparison finds them all.
    numbers: IndexVec<Destination, u32>,
}

impl Selectors {
    pub fn new(input: &Input, plan: &Plan) -> Self {
        let mut webs: IndexVec<NodeId, NodeId> = plan.nodes.indices().collect();
        let selecting = || plan.order.iter().copied().filter(|&node| Self::is_needed_at(plan, node));
        for node in selecting() {
            for &edge in plan.incoming[node].iter().filter(|&&edge| plan.link(edge).destination.is_none()) {
                let (a, b) = (find(&mut webs, node), find(&mut webs, edge.from));
                webs[a.max(b)] = a.min(b);
            }
        }
        let start =
            if input.options.rules.constant_selectors { Destinations::Many } else { Destinations::None };
        let mut destinations = index_vec![start; plan.nodes.len()];
        // Collapsed branches come first. If the destination of their true edge is numbered `true`, their
        // condition is the selector, and needs no select.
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
                destinations[web] =
                    links.filter_map(|link| link.destination).fold(destinations[web], Destinations::with);
            }
        }
        for node in selecting() {
            destinations[node] = destinations[find(&mut webs, node)];
        }

        let mut numbers: IndexVec<Destination, u32> = (0..=input.graph.len() as u32).collect();
        let dispatched =
            input.nest.loops.iter().filter(|cycle| cycle.header().is_none()).flat_map(|cycle| &cycle.entries);
        (numbers.len() as u32..)
            .zip(dispatched)
            .for_each(|(number, &entry)| numbers[Plan::node_of(entry)] = number);
        Self { destinations, numbers }
    }

    /// Whether lanes with different destinations pass the node.
    pub fn is_needed_at(plan: &Plan, node: NodeId) -> bool {
        let node = &plan.nodes[node];
        node.role == Role::Guard || node.links.first().is_some_and(|link| link.destination.is_none())
    }

    /// The type of the selector at a node.
    pub fn ty<S: Ssa>(&self, ssa: &S, node: NodeId) -> S::Type {
        ssa.type_of(if matches!(self.destinations[node], Destinations::Two(..)) {
            ssa.bool(true)
        } else {
            ssa.integer(0)
        })
    }

    /// The selector that stands for `destination` at `node`.
    pub fn constant<S: Ssa>(&self, ssa: &S, node: NodeId, destination: Destination) -> S::Value {
        match self.destinations[node] {
            Destinations::Two(yes, _) => ssa.bool(destination == yes),
            _ => ssa.integer(self.numbers[destination]),
        }
    }

    /// The terminator of a guard. It tests for the link that has just one destination.
    pub fn branch<V>(
        &self,
        input: &Input,
        plan: &Plan,
        guard: NodeId,
        selector: Operand<V>,
    ) -> GuardBranch<V> {
        let node = &plan.nodes[guard];
        let (first, second) = (node.links[0], node.links[1]);
        let (destination, mut targets) = match (first.destination, second.destination) {
            (Some(destination), _) => (destination, [first.to, second.to]),
            (None, Some(destination)) => (destination, [second.to, first.to]),
            // Both links have several destinations, so the first leads to the header of an irreducible loop.
            (None, None) => {
                let id = input.nest.dispatched[node.near].expect("the guard is named after an entry");
                let entries = &input.nest.loops[id].entries;
                let (start, count) = (self.numbers[Plan::node_of(entries[0])], entries.len() as u32);
                let condition = Condition::InRange { selector, first: start, count };
                return GuardBranch { condition, targets: [first.to, second.to] };
            }
        };
        let condition = match self.destinations[guard] {
            Destinations::Two(yes, _) => {
                if destination != yes {
                    targets.reverse();
                }
                Condition::IsTrue(selector)
            }
            _ => Condition::Equals { selector, number: self.numbers[destination] },
        };
        GuardBranch { condition, targets }
    }
}

impl Destinations {
    fn with(self, destination: Destination) -> Self {
        match self {
            Self::None => Self::One(destination),
            Self::One(first) if first != destination => Self::Two(first, destination),
            Self::Two(first, second) if first != destination && second != destination => Self::Many,
            unchanged => unchanged,
        }
    }
}

/// The node that represents a web, by union-find with path halving.
fn find(webs: &mut IndexVec<NodeId, NodeId>, mut node: NodeId) -> NodeId {
    while webs[node] != node {
        webs[node] = webs[webs[node]];
        node = webs[node];
    }
    node
}
