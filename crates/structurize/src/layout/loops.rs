//! Loops: one header, one back edge, one merge.

use super::Layout;
use super::flow::{Flow, Route, Routes};
use crate::graph::BlockId;
use crate::nest::LoopId;
use crate::placement::{Region, RegionId};
use crate::plan::{Link, LoopHeader, Node, NodeId, Plan, Role};

impl Layout<'_> {
    /// Lays out a loop and the children after its merge. Returns its header and the edges that leave them all.
    pub(super) fn loop_construct(&mut self, region: RegionId, id: LoopId) -> (NodeId, Flow) {
        let (inside, after_merge) = self.children(region);
        let (&latch_region, body) = inside.split_last().expect("a loop has a latch");
        let first = self.input.nest.loops[id].entries[0];
        let (header, leaving) = match *body {
            [only] => {
                let fragment = self.take_fragment(only);
                (fragment.entry, fragment.leaving)
            }
            _ => self.dispatch(latch_region, body),
        };
        // Only under `single_exit` do edges leave the body like this. Otherwise all are breaks and continues.
        let leaving = self.close(leaving);
        self.end_iteration(id, leaving);

        let latch = self.latch(id, latch_region, header);
        let mut breaks = self.take_waiting(region);
        let is_endless = breaks.is_empty();
        if is_endless && self.single_exit {
            breaks = self.leave_for_exit(latch);
        }
        let (merge, flow) = self.gather(breaks, Role::Merge, first);
        if is_endless && !self.single_exit && self.input.options.rules.reachable_merges {
            self.nodes[latch].links.push(Link { to: merge, destination: None, nearest: u32::MAX });
        }
        self.nodes[header].loop_header = Some(LoopHeader { id, merge, continue_target: latch });
        let flow = self.jump_if_allowed(region, flow);
        (header, self.follow(region, flow, after_merge))
    }

    /// Lays out the body of an irreducible loop: a header, and guards that send each lane to its entry.
    fn dispatch(&mut self, latch_region: RegionId, entries: &[RegionId]) -> (NodeId, Flow) {
        let mut routes = Routes::default();
        let first_block =
            |region| self.placement.regions.first_block(region).expect("entries are blocks or loops");
        for &entry in entries {
            routes.add(Route {
                position: self.position(entry),
                destination: Plan::node_of(first_block(entry)),
            });
        }
        let header = self.nodes.push(Node::new(Role::Merge, first_block(entries[0])));
        let flow = self.leave(header, routes);
        (header, self.follow(latch_region, flow, entries))
    }

    /// Leads the loop's continues to its continue target, and that back to the header.
    fn latch(&mut self, id: LoopId, latch_region: RegionId, header: NodeId) -> NodeId {
        let continues = self.take_waiting(latch_region);
        let Some(block) = self.placement.regions.latch(id) else {
            let (latch, back) = self.gather(continues, Role::Latch, self.input.nest.loops[id].entries[0]);
            self.connect(&back.edges, header);
            return latch;
        };
        let latch = Plan::node_of(block);
        self.connect(&continues.edges, latch);
        if latch != header {
            for &target in self.input.graph.successors(block) {
                match self.leave_block(block, target) {
                    (to, back) if to == latch_region => self.connect(&back.edges, header),
                    (_, exit) => self.wait_at(self.placement.regions.id(Region::Loop(id)), exit),
                }
            }
        }
        latch
    }

    /// The loop around `region`, if `position` is past its body, so that going there is a `continue` or a `break`.
    pub(super) fn loop_ended_at(&self, region: RegionId, position: u32) -> Option<LoopId> {
        self.placement.enclosing[region]
            .filter(|&id| position >= self.position(self.placement.regions.id(Region::Latch(id))))
    }

    /// Sends the lanes of a closed flow on to the next iteration, or out of the loop.
    pub(super) fn end_iteration(&mut self, id: LoopId, flow: Flow) {
        let regions = &self.placement.regions;
        let latch_region = regions.id(Region::Latch(id));
        let (continues, breaks) = self.peel(flow, self.position(latch_region));
        self.wait_at(latch_region, continues);
        self.wait_at(regions.id(Region::Loop(id)), breaks);
    }

    /// The loop that the edge from `block` to `to` may break out of under `single_exit`. That allows one
    /// `break`: a loop's only exit, from a block that each iteration passes.
    pub(super) fn loop_left_by_only_exit(
        &self,
        region: RegionId,
        block: BlockId,
        to: RegionId,
    ) -> Option<RegionId> {
        let regions = &self.placement.regions;
        let id = self.loop_ended_at(region, self.position(to)).filter(|_| self.single_exit)?;
        let latch_region = regions.id(Region::Latch(id));
        let dominates = |&source: &RegionId| {
            regions.first_block(source).is_some_and(|source| self.input.dominators.contains(block, source))
        };
        let is_only_exit = to != latch_region && self.placement.exit_counts[id] == 1;
        let is_natural = self.input.nest.loops[id].header().is_some();
        (is_only_exit && is_natural && self.placement.sources[latch_region].iter().all(dominates))
            .then(|| regions.id(Region::Loop(id)))
    }
}
