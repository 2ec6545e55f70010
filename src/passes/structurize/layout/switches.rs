//! Switches, their fallthroughs, and the targets that cannot be cases.

use rustc_hash::FxHashMap;

use super::Layout;
use crate::ir::BlockId;
use crate::passes::structure::Form;
use crate::passes::structurize::flow::Flow;
use crate::passes::structurize::placement::UnitId;
use crate::passes::structurize::plan::{NodeId, Plan, Role};

/// Every lane pays for each select, but only for the case that it takes. The forms for `llc` use none:
/// Mesa 22's lavapipe loses a selector that leaves a loop unless it is a phi of constants.
const MAX_SELECTS: usize = 2;

impl Layout<'_> {
    /// A switch, its cases, and what is behind it.
    pub(super) fn switch(&mut self, unit: UnitId, block: BlockId) -> (NodeId, Flow) {
        let (cases, behind) = self.children(unit);
        let others = self.connect_labels(unit, block);
        cases.iter().for_each(|&case| self.end_case(unit, case));
        let mut breaks = self.take_waiting(unit);

        // The labels of one goal go straight to the merge, and a few more can if selects tell them apart.
        // Any others need a case to set the selector.
        let ends_iteration = |layout: &Self, flow: &Flow| {
            !layout.strict
                && flow.stops.nearest().is_some_and(|stop| layout.loop_ended_at(unit, stop).is_some())
        };
        let direct = others.iter().position(|(_, flow)| !ends_iteration(self, flow));
        let direct = direct.or(breaks.is_empty().then_some(0));
        let passing = others.iter().filter(|(_, flow)| !ends_iteration(self, flow));
        let by_selects = self.input.options.form == Form::Metadata
            && passing.skip(1).map(|(_, flow)| flow.edges.len()).sum::<usize>() <= MAX_SELECTS;
        for (index, (target, flow)) in others.into_iter().enumerate() {
            if direct == Some(index) || (by_selects && !ends_iteration(self, &flow)) {
                breaks.join(flow);
                continue;
            }
            for labels in if self.strict { flow.split() } else { vec![flow] } {
                let flow = self.gather(labels, Role::Case, target).1;
                breaks.join(if ends_iteration(self, &flow) {
                    self.jump_if_allowed(unit, flow)
                } else {
                    flow
                });
            }
        }

        let node = Plan::node_of(block);
        let (merge, flow) = self.gather(breaks, Role::Merge, block);
        self.nodes[node].merge = Some(merge);
        let flow = self.jump_if_allowed(unit, flow);
        (node, self.follow(unit, flow, behind))
    }

    /// Connects the labels of cases. Returns the others, as one flow for each target.
    fn connect_labels(&mut self, unit: UnitId, block: BlockId) -> Vec<(BlockId, Flow)> {
        let mut others: Vec<(BlockId, Flow)> = Vec::new();
        let mut indices: FxHashMap<BlockId, usize> = FxHashMap::default();
        for &target in self.input.cfg.successors(block) {
            let (to, flow) = self.leave_block(block, target);
            if self.placement.tree.parent(to) == Some(unit) && !self.placement.behind[to] {
                self.connect(&flow.edges, self.fragments[&to].entry);
                continue;
            }
            let index = *indices.entry(target).or_insert_with(|| {
                others.push((target, Flow::default()));
                others.len() - 1
            });
            others[index].1.join(flow);
        }
        others
    }

    /// Leads what leaves a case into the case that it falls into, or out of the switch.
    fn end_case(&mut self, switch: UnitId, case: UnitId) {
        let fragment = self.take_fragment(case);
        let mut flow = self.close(fragment.leaving);
        let next = flow.stops.nearest().map(|position| self.placement.tree.preorder()[position as usize]);
        let is_case =
            |&next: &UnitId| self.placement.tree.parent(next) == Some(switch) && !self.placement.behind[next];
        if let Some(next) = next.filter(is_case) {
            let (falling, rest) = self.peel(flow, self.position(next));
            let entry = self.fragments[&next].entry;
            self.connect(&falling.edges, entry);
            self.fallthroughs.push((fragment.entry, entry));
            flow = rest;
        }
        self.wait_at(switch, flow);
    }
}
