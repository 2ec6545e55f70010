//! Loops: one header, one back edge, one merge.

use super::Layout;
use crate::ir::BlockId;
use crate::passes::structure::Form;
use crate::passes::structurize::flow::{Flow, Stop, Stops};
use crate::passes::structurize::nest::LoopId;
use crate::passes::structurize::placement::{Unit, UnitId};
use crate::passes::structurize::plan::{Link, LoopHeader, Node, NodeId, Plan, Role};

impl Layout<'_> {
    /// A loop and what is behind it.
    pub(super) fn looping(&mut self, unit: UnitId, id: LoopId) -> (NodeId, Flow) {
        let (inside, behind) = self.children(unit);
        let (&latch_unit, body) = inside.split_last().expect("a loop has a latch");
        let first = self.input.nest.loops[id].entries[0];
        let (header, leaving) = match *body {
            [only] => {
                let fragment = self.take_fragment(only);
                (fragment.entry, fragment.leaving)
            }
            _ => self.dispatch(latch_unit, body),
        };
        // Only in `form=strict` do any edges get this far without a `break` or `continue`.
        let leaving = self.close(leaving);
        self.end_iteration(id, leaving);

        let latch = self.latch(id, latch_unit, header);
        let mut breaks = self.take_waiting(unit);
        let is_endless = breaks.is_empty();
        if is_endless && self.strict {
            breaks = self.leave_for_exit(latch);
        }
        let (merge, flow) = self.gather(breaks, Role::Merge, first);
        if is_endless && self.input.options.form == Form::Spv {
            self.nodes[latch].links.push(Link { to: merge, goal: None, nearest: u32::MAX });
        }
        self.nodes[header].heads = Some(LoopHeader { id, merge, continue_target: latch });
        let flow = self.jump_if_allowed(unit, flow);
        (header, self.follow(unit, flow, behind))
    }

    /// The body of an irreducible loop: lanes arrive bound for any of its entries.
    fn dispatch(&mut self, latch_unit: UnitId, entries: &[UnitId]) -> (NodeId, Flow) {
        let mut stops = Stops::default();
        let first_block = |unit| self.placement.units.first_block(unit).expect("entries are blocks or loops");
        for &entry in entries {
            stops.add(Stop { position: self.position(entry), goal: Plan::node_of(first_block(entry)) });
        }
        let header = self.nodes.push(Node::new(Role::Merge, first_block(entries[0])));
        let flow = self.leave(header, stops);
        (header, self.follow(latch_unit, flow, entries))
    }

    /// Leads the loop's continues to its continue target, and that back to the header.
    fn latch(&mut self, id: LoopId, latch_unit: UnitId, header: NodeId) -> NodeId {
        let continues = self.take_waiting(latch_unit);
        let Some(block) = self.placement.units.latch(id) else {
            let (latch, back) = self.gather(continues, Role::Latch, self.input.nest.loops[id].entries[0]);
            self.connect(&back.edges, header);
            return latch;
        };
        let latch = Plan::node_of(block);
        self.connect(&continues.edges, latch);
        if latch != header {
            for &target in self.input.cfg.successors(block) {
                match self.leave_block(block, target) {
                    (to, back) if to == latch_unit => self.connect(&back.edges, header),
                    (_, exit) => self.wait_at(self.placement.units.id(Unit::Loop(id)), exit),
                }
            }
        }
        latch
    }

    /// The loop around `unit`, if lanes that stop at `position` are done with its iteration.
    pub(super) fn loop_ended_at(&self, unit: UnitId, position: u32) -> Option<LoopId> {
        self.placement.enclosing[unit]
            .filter(|&id| position >= self.position(self.placement.units.id(Unit::Latch(id))))
    }

    /// Sends the lanes of a closed flow on to the next iteration, or out of the loop.
    pub(super) fn end_iteration(&mut self, id: LoopId, flow: Flow) {
        let units = &self.placement.units;
        let latch_unit = units.id(Unit::Latch(id));
        let (continues, breaks) = self.peel(flow, self.position(latch_unit));
        self.wait_at(latch_unit, continues);
        self.wait_at(units.id(Unit::Loop(id)), breaks);
    }

    /// `form=strict` allows one `break`: a loop's only exit, from a block that each iteration passes.
    pub(super) fn strict_loop_left_by(&self, unit: UnitId, block: BlockId, to: UnitId) -> Option<UnitId> {
        let units = &self.placement.units;
        let id = self.loop_ended_at(unit, self.position(to)).filter(|_| self.strict)?;
        let latch_unit = units.id(Unit::Latch(id));
        let dominates = |&source: &UnitId| {
            units.first_block(source).is_some_and(|source| self.input.dominators.contains(block, source))
        };
        let is_only_exit = to != latch_unit && self.placement.exit_counts[id] == 1;
        let is_natural = self.input.nest.loops[id].header().is_some();
        (is_only_exit && is_natural && self.placement.sources[latch_unit].iter().all(dominates))
            .then(|| units.id(Unit::Loop(id)))
    }
}
