//! The arguments on each edge into an added node.

use smallvec::{SmallVec, smallvec};

use super::{Argument, ArgumentOf, PhiCandidate, Propagation};
use crate::plan::{Edge, Link, NodeId};
use crate::values::parameters::SELECTOR;
use crate::values::selectors::Selectors;
use crate::values::{Operand, Operation, Ssa};

impl<S: Ssa> Propagation<'_, S> {
    /// Appends the arguments on one link. A block of the input passes those of the link's destination. An added
    /// node passes on those that are still live.
    fn link_arguments(&self, from: NodeId, link: Link, arguments: &mut Vec<ArgumentOf<S>>) {
        if let Some(destination) = link.destination.filter(|_| Selectors::is_needed_at(self.plan, link.to)) {
            let selector = self.selectors.constant(self.ssa, link.to, destination);
            let (ty, value) = (self.ssa.type_of(selector), Operand::Input(selector));
            arguments.push(Argument { slot: SELECTOR, ty, value, live_until: u32::MAX });
        }
        match self.plan.block_of(from).zip(link.destination) {
            Some((block, destination)) => {
                arguments.extend(self.parameters.of[destination].iter().filter_map(|parameter| {
                    let value = self.parameters.argument(self.planner, parameter.kind, block, destination)?;
                    let value = self.resolve(value, block);
                    Some(Argument { slot: parameter.slot, ty: parameter.ty, value, live_until: link.nearest })
                }))
            }
            None => arguments.extend(self.live_outs[from].iter().filter(|argument| {
                argument.live_until >= link.nearest
                    && (argument.slot != SELECTOR || link.destination.is_none())
            })),
        }
    }

    /// Finds the arguments on an edge. A phi has one operand for each predecessor, so where one block reaches
    /// the node with several destinations, selects choose among their arguments.
    fn edge_arguments(&mut self, edge: Edge, arguments: &mut Vec<ArgumentOf<S>>) {
        let (from, ssa) = (&self.plan.nodes[edge.from], self.ssa);
        let first = self.plan.link(edge);
        arguments.clear();
        if from.is_collapsed() {
            self.link_arguments(edge.from, from.links[1], arguments);
            let condition = self.resolve(ssa.condition(from.near), from.near);
            return self.select_arguments(condition, edge.from, first, arguments);
        }
        self.link_arguments(edge.from, first, arguments);
        if from.is_switch && from.merge == Some(first.to) {
            let tested = self.resolve(ssa.condition(from.near), from.near);
            for (case, &link) in from.links[1..].iter().enumerate() {
                if link.to == first.to && link.destination != first.destination {
                    let operands = smallvec![tested, Operand::Input(ssa.case_label(from.near, case))];
                    let is_case =
                        self.add(edge.from, ssa.type_of(ssa.bool(true)), Operation::Equal, operands);
                    self.select_arguments(Operand::Added(is_case), edge.from, link, arguments);
                }
            }
        }
    }

    /// Changes `arguments` to those of `link` for the lanes in which `condition` holds.
    fn select_arguments(
        &mut self,
        condition: Operand<S::Value>,
        from: NodeId,
        link: Link,
        arguments: &mut Vec<ArgumentOf<S>>,
    ) {
        let identity = [true, false].map(|value| Operand::Input(self.ssa.bool(value)));
        self.link_arguments(from, link, arguments);
        // The sort is stable, so of two arguments in one slot, the link's comes second and is merged into the first.
        arguments.sort_by_key(|argument| argument.slot);
        arguments.dedup_by(|yes, no| {
            if yes.slot != no.slot {
                return false;
            }
            no.live_until = no.live_until.max(yes.live_until);
            if [yes.value, no.value] == identity {
                no.value = condition;
            } else if yes.value != no.value {
                no.value = self.add_for_slot(
                    *no,
                    from,
                    Operation::Select,
                    smallvec![condition, yes.value, no.value],
                );
            }
            true
        });
    }

    /// The arguments of all edges into a node, grouped and sorted by slot.
    pub(super) fn phi_candidates(&mut self, node: NodeId) -> SmallVec<[PhiCandidate<S>; 2]> {
        let (edges, mut arguments) = (&self.plan.incoming[node], Vec::new());
        let mut candidates: SmallVec<[PhiCandidate<S>; 2]> = SmallVec::new();
        for (index, &edge) in edges.iter().enumerate() {
            // All edges from one switch have the same arguments.
            if index == 0 || edges[index - 1].from != edge.from {
                self.edge_arguments(edge, &mut arguments);
            }
            for &argument in &arguments {
                let place = *self.candidate_indices[argument.slot].get_or_insert_with(|| {
                    candidates.push(PhiCandidate { argument, incoming: smallvec![None; edges.len()] });
                    candidates.len() - 1
                });
                let candidate = &mut candidates[place];
                candidate.incoming[index] = Some(argument.value);
                candidate.argument.live_until = argument.live_until.max(candidate.argument.live_until);
            }
        }
        candidates.iter().for_each(|candidate| self.candidate_indices[candidate.argument.slot] = None);
        candidates.sort_unstable_by_key(|candidate| candidate.argument.slot);
        candidates
    }
}
