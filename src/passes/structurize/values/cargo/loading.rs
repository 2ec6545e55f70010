//! What lanes take along each edge.

use super::{Column, Item, Shipment};
use crate::passes::structurize::plan::{Edge, Link, NodeId};
use crate::passes::structurize::values::parameters::SELECTOR;
use crate::passes::structurize::values::{Selectors, Source, StepKind};
use smallvec::{SmallVec, smallvec};

impl Shipment<'_> {
    /// The cargo on one link into an added node.
    fn load(&self, from: NodeId, link: Link, items: &mut Vec<Item>) {
        let module = self.planner.input.session.module();
        if let Some(goal) = link.goal.filter(|_| Selectors::is_needed_at(self.plan, link.to)) {
            let selector = self.values.selectors.constant(module, link.to, goal);
            items.push(Item {
                slot: SELECTOR,
                ty: selector.ty(),
                source: Source::Ir(selector),
                until: u32::MAX,
            });
        }
        match self.plan.block_of(from).zip(link.goal) {
            Some((block, goal)) => items.extend(self.parameters.of[goal].iter().filter_map(|&parameter| {
                let source =
                    self.resolve(self.parameters.argument(self.planner, parameter, block, goal)?, block);
                Some(Item { slot: parameter.slot, ty: parameter.ty, source, until: link.nearest })
            })),
            None => {
                items.extend(self.held[from].iter().filter(|item| {
                    item.until >= link.nearest && (item.slot != SELECTOR || link.goal.is_none())
                }))
            }
        }
    }

    /// The cargo on an edge. Where one block reaches the node with several goals, selects choose it.
    fn load_edge(&mut self, edge: Edge, items: &mut Vec<Item>) {
        let (from, input) = (&self.plan.nodes[edge.from], self.planner.input);
        let first = self.plan.link(edge);
        items.clear();
        if from.is_collapsed() {
            self.load(edge.from, from.links[1], items);
            let condition = self.resolve(input.cfg.terminator(from.near).condition(), from.near);
            return self.load_instead_if(condition, edge.from, first, items);
        }
        self.load(edge.from, first, items);
        if from.is_switch && from.merge == Some(first.to) {
            let switch = input.cfg.terminator(from.near);
            let tested = self.resolve(switch.condition(), from.near);
            for (case, &link) in from.links[1..].iter().enumerate() {
                if link.to == first.to && link.goal != first.goal {
                    let operands = smallvec![tested, Source::Ir(switch.case_label(case))];
                    let is_case = self.add_step(
                        edge.from,
                        input.session.module().int_type(1),
                        StepKind::Equal,
                        operands,
                    );
                    self.load_instead_if(Source::Step(is_case), edge.from, link, items);
                }
            }
        }
    }

    /// Makes `items` the cargo of `link` for the lanes in which `condition` holds.
    fn load_instead_if(&mut self, condition: Source, from: NodeId, link: Link, items: &mut Vec<Item>) {
        let identity = [true, false].map(|value| Source::Ir(self.planner.input.session.module().bool(value)));
        self.load(from, link, items);
        items.sort_by_key(|item| item.slot);
        items.dedup_by(|yes, no| {
            if yes.slot != no.slot {
                return false;
            }
            no.until = no.until.max(yes.until);
            if [yes.source, no.source] == identity {
                no.source = condition;
            } else if yes.source != no.source {
                no.source = self.add_step_for(
                    *no,
                    from,
                    StepKind::Select,
                    smallvec![condition, yes.source, no.source],
                );
            }
            true
        });
    }

    /// The cargo of all edges into a node, by slot.
    pub(super) fn columns(&mut self, node: NodeId) -> SmallVec<[Column; 2]> {
        let (edges, mut items) = (&self.plan.incoming[node], Vec::new());
        let mut columns: SmallVec<[Column; 2]> = SmallVec::new();
        for (index, &edge) in edges.iter().enumerate() {
            // A phi must have one value for all edges from a switch.
            if index == 0 || edges[index - 1].from != edge.from {
                self.load_edge(edge, &mut items);
            }
            for &item in &items {
                let place = *self.places[item.slot].get_or_insert_with(|| {
                    columns.push(Column { item, entries: smallvec![None; edges.len()] });
                    columns.len() - 1
                });
                columns[place].entries[index] = Some(item.source);
                columns[place].item.until = item.until.max(columns[place].item.until);
            }
        }
        columns.iter().for_each(|column| self.places[column.item.slot] = None);
        columns.sort_unstable_by_key(|column| column.item.slot);
        columns
    }
}
