//! What each destination expects from the lanes that arrive, and in which slot.

use std::hash::Hash;

use index_vec::define_index_type;
use rustc_hash::FxHashMap;

use super::{LiveIns, Planner, Ssa};
use crate::graph::{BlockId, Lists};
use crate::plan::{Destination, Role};

define_index_type! {
    /// A place for one argument on the way to a destination. Each slot has one type.
    pub struct Slot = u32;
}

/// The slot of the selector.
pub const SELECTOR: Slot = Slot::from_raw_unchecked(0);

#[derive(Clone, Copy)]
pub struct Parameter<V, T> {
    pub slot: Slot,
    pub ty: T,
    pub kind: Kind<V>,
}

#[derive(Clone, Copy)]
pub enum Kind<V> {
    /// A phi of the input. Its operands are `start..end` in `Parameters::operands`.
    Phi { phi: V, start: u32, end: u32 },
    /// A value whose definition no longer dominates the destination.
    LiveIn(V),
    /// What the one return returns.
    Returned,
}

pub struct Parameters<S: Ssa> {
    /// Empty for a destination whose edges and dominators did not change.
    pub of: Lists<Destination, Parameter<S::Value, S::Type>>,
    pub slot_count: usize,
    /// The operands of all those phis. Those of one phi are sorted by predecessor.
    operands: Vec<(BlockId, S::Value)>,
}

impl<S: Ssa> Parameters<S> {
    pub fn new(planner: &Planner<S>, live_ins: &LiveIns<S>) -> Self {
        let Planner { input, plan, ssa, .. } = planner;
        let mut follows_dead_block = input.graph.table(false);
        input.graph.targets_of_dead_blocks().iter().for_each(|&block| follows_dead_block[block] = true);

        let (mut all, mut operands, mut slots) = (Vec::new(), Vec::new(), Slots::new());
        for &node in &plan.order {
            let mut add = |ty: S::Type, kind: Kind<S::Value>| {
                let is_forbidden = ssa.forbids_phi(ty);
                if is_forbidden || !planner.only_forbidden {
                    let is_counter = matches!(kind, Kind::Phi { phi, .. } if ssa.is_counter(phi));
                    all.push((
                        node,
                        Parameter { slot: slots.next(node, (ty, is_counter), is_forbidden), ty, kind },
                    ));
                }
            };
            if plan.nodes[node].role == Role::Exit
                && let Some(ty) = ssa.return_type()
            {
                add(ty, Kind::Returned);
            }
            let Some(block) = plan.block_of(node) else { continue };
            let lost_edge = plan.incoming[node].iter().any(|edge| plan.nodes[edge.from].is_collapsed());
            if plan.follows_added_block(node) || lost_edge || follows_dead_block[block] {
                for phi in ssa.phis(block).filter(|&phi| live_ins.unalias(phi) == phi) {
                    let start = operands.len();
                    operands.extend(ssa.incoming(phi).map(|(value, from)| (from, value)));
                    operands[start..].sort_unstable_by_key(|&(from, _)| from);
                    add(ssa.type_of(phi), Kind::Phi { phi, start: start as u32, end: operands.len() as u32 });
                }
            }
            for &value in live_ins.received.get(&block).into_iter().flatten() {
                add(ssa.type_of(value), Kind::LiveIn(value));
            }
        }
        Self { of: Lists::new(plan.nodes.len(), all), slot_count: slots.count + 1, operands }
    }

    /// What a lane that leaves `from` for `destination` passes for one of its parameters, if anything.
    pub fn argument(
        &self,
        planner: &Planner<S>,
        kind: Kind<S::Value>,
        from: BlockId,
        destination: Destination,
    ) -> Option<S::Value> {
        match kind {
            Kind::Phi { start, end, .. } => {
                let operands = &self.operands[start as usize..end as usize];
                Some(operands[operands.binary_search_by_key(&from, |&(from, _)| from).ok()?].1)
            }
            // On a back edge to the destination, the value stays as it came in.
            Kind::LiveIn(value) => {
                let block = planner.plan.nodes[destination].near;
                (!planner.input.dominators.contains(block, from)).then_some(value)
            }
            Kind::Returned => planner.ssa.returned(from),
        }
    }
}

/// Gives the n-th parameter of a type the same slot in every destination.
struct Slots<T> {
    pools: FxHashMap<T, SlotPool>,
    count: usize,
}

/// The slots of one type.
#[derive(Default)]
struct SlotPool {
    slots: Vec<Slot>,
    /// The destination whose parameters are being assigned, and how many of the slots it has so far.
    destination: Option<Destination>,
    used: usize,
}

impl<T: Eq + Hash> Slots<T> {
    fn new() -> Self {
        Self { pools: FxHashMap::default(), count: 0 }
    }

    /// The slot for a destination's next parameter. An `exclusive` one is shared with no other destination,
    /// since sharing would add a phi.
    fn next(&mut self, destination: Destination, ty: T, exclusive: bool) -> Slot {
        let pool = self.pools.entry(ty).or_default();
        if pool.destination.replace(destination) != Some(destination) && !exclusive {
            pool.used = 0;
        }
        if pool.used == pool.slots.len() {
            self.count += 1;
            pool.slots.push(Slot::new(self.count));
        }
        pool.used += 1;
        pool.slots[pool.used - 1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn destinations_share_slots_of_one_type_unless_exclusive() {
        let (mut slots, [first, second]) = (Slots::new(), [1, 2].map(Destination::new));
        let mut of = |destination| {
            [("int", false), ("int", false), ("handle", true)]
                .map(|(ty, exclusive)| slots.next(destination, ty, exclusive).index())
        };
        assert_eq!([of(first), of(second)], [[1, 2, 3], [1, 2, 4]]);
    }
}
