//! Switches, their fallthroughs, and the targets that cannot be cases.

use rustc_hash::FxHashMap;

use super::Layout;
use super::flow::Flow;
use crate::graph::BlockId;
use crate::placement::RegionId;
use crate::plan::{NodeId, Plan, Role};

/// How many labels of one switch may set the selector by a `select` in place of an added case. Every lane
/// runs each `select`, but only the case that it takes, so only a few are worth it.
const MAX_SELECTS: usize = 2;

impl Layout<'_> {
    /// Lays out a switch, its cases, and the children after its merge. Returns its node and the edges that
    /// leave them all.
    pub(super) fn switch(&mut self, region: RegionId, block: BlockId) -> (NodeId, Flow) {
        let (cases, after_merge) = self.children(region);
        let others = self.connect_labels(region, block);
        cases.iter().for_each(|&case| self.end_case(region, case));
        let mut breaks = self.take_waiting(region);

        // The remaining labels lead out of the switch. Those of one destination go straight to the merge, and
        // a few more can if selects tell them apart. Any others need an added case to set the selector.
        let ends_iteration = |layout: &Self, flow: &Flow| {
            !layout.single_exit
                && flow.routes.nearest().is_some_and(|route| layout.loop_ended_at(region, route).is_some())
        };
        let direct = others.iter().position(|(_, flow)| !ends_iteration(self, flow));
        let direct = direct.or(breaks.is_empty().then_some(0));
        let passing = others.iter().filter(|(_, flow)| !ends_iteration(self, flow));
        let by_selects = !self.single_exit
            && !self.input.options.rules.constant_selectors
            && passing.skip(1).map(|(_, flow)| flow.edges.len()).sum::<usize>() <= MAX_SELECTS;
        for (index, (target, flow)) in others.into_iter().enumerate() {
            if direct == Some(index) || (by_selects && !ends_iteration(self, &flow)) {
                breaks.join(flow);
                continue;
            }
            for labels in if self.single_exit { flow.split() } else { vec![flow] } {
                let flow = self.gather(labels, Role::Case, target).1;
                breaks.join(if ends_iteration(self, &flow) {
                    self.jump_if_allowed(region, flow)
                } else {
                    flow
                });
            }
        }

        let node = Plan::node_of(block);
        let (merge, flow) = self.gather(breaks, Role::Merge, block);
        self.nodes[node].merge = Some(merge);
        let flow = self.jump_if_allowed(region, flow);
        (node, self.follow(region, flow, after_merge))
    }

    /// Connects each label whose target is a case. Returns the other labels, as one flow for each target.
    fn connect_labels(&mut self, region: RegionId, block: BlockId) -> Vec<(BlockId, Flow)> {
        let mut others: Vec<(BlockId, Flow)> = Vec::new();
        let mut indices: FxHashMap<BlockId, usize> = FxHashMap::default();
        for &target in self.input.graph.successors(block) {
            let (to, flow) = self.leave_block(block, target);
            if self.placement.tree.parent(to) == Some(region) && !self.placement.after_merge[to] {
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
    fn end_case(&mut self, switch: RegionId, case: RegionId) {
        let fragment = self.take_fragment(case);
        let mut flow = self.close(fragment.leaving);
        let next = flow.routes.nearest().map(|position| self.placement.tree.preorder()[position as usize]);
        let is_case = |&next: &RegionId| {
            self.placement.tree.parent(next) == Some(switch) && !self.placement.after_merge[next]
        };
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
