//! Two-way branches, both the input's and guards.

use super::flow::Flow;
use super::{Fragment, Layout};
use crate::Hint;
use crate::graph::BlockId;
use crate::placement::{Region, RegionId};
use crate::plan::{Node, NodeId, Plan, Role};

/// What one edge of a two-way branch does.
enum Side {
    /// It breaks or continues, and so needs no selection.
    Jump,
    /// It holds no code, and goes straight to whatever merge comes next.
    Empty(Flow),
    /// It is the only way into some code.
    Arm(Fragment),
}

impl Layout<'_> {
    /// Lays out a block that does not end in a switch, and its children. Returns its node and the edges that
    /// leave them all.
    pub(super) fn branch(&mut self, region: RegionId, block: BlockId) -> (NodeId, Flow) {
        let node = Plan::node_of(block);
        let flow = match *self.input.graph.successors(block) {
            [] if self.single_exit => self.leave_for_exit(node),
            [] => Flow::default(),
            [target] => {
                let flow = self.leave_block(block, target).1;
                self.jump_if_allowed(region, flow)
            }
            [yes, no] => {
                let sides = [yes, no].map(|target| self.side(region, block, target));
                self.choose(node, sides)
            }
            _ => unreachable!("only a switch has more targets"),
        };
        (node, self.follow(region, flow, self.placement.tree.children(region)))
    }

    fn side(&mut self, region: RegionId, block: BlockId, target: BlockId) -> Side {
        let (to, flow) = self.leave_block(block, target);
        if self.placement.tree.parent(to) == Some(region) && self.placement.sources[to].len() == 1 {
            Side::Arm(self.enter(flow, to))
        } else if let Some(around) = self.loop_left_by_only_exit(region, block, to) {
            self.wait_at(around, flow);
            Side::Jump
        } else {
            self.jump_or_empty(region, flow)
        }
    }

    /// Connects a flow to the entry of a child, and hands over that child's fragment.
    fn enter(&mut self, flow: Flow, region: RegionId) -> Fragment {
        let fragment = self.take_fragment(region);
        self.connect(&flow.edges, fragment.entry);
        fragment
    }

    fn jump_or_empty(&mut self, region: RegionId, flow: Flow) -> Side {
        let next_node = self.nodes.next_idx();
        let flow = self.jump_if_allowed(region, flow);
        if next_node != self.nodes.next_idx() {
            // Some lanes continue and others break, so a guard was added.
            Side::Arm(Fragment { entry: next_node, leaving: flow, size: 0 })
        } else if flow.is_empty() {
            Side::Jump
        } else {
            Side::Empty(flow)
        }
    }

    /// Makes the flow a `break` or `continue` if all its lanes are leaving the innermost loop body or switch.
    /// Returns an empty flow if so, and otherwise the same flow.
    pub(super) fn jump_if_allowed(&mut self, region: RegionId, flow: Flow) -> Flow {
        let Some(nearest) = flow.routes.nearest().filter(|_| !self.single_exit) else { return flow };
        if let Some(id) = self.loop_ended_at(region, nearest) {
            self.end_iteration(id, flow);
        } else if let Some((switch, _)) = self.breakable[region].filter(|&(_, end)| nearest >= end) {
            self.wait_at(switch, flow);
        } else {
            return flow;
        }
        Flow::default()
    }

    /// Gives a two-way branch a merge if it needs one. Returns the edges that leave it and its arms.
    fn choose(&mut self, node: NodeId, sides: [Side; 2]) -> Flow {
        let Node { role, near, .. } = self.nodes[node];
        // A hint has an effect only on a selection, so a hinted branch heads one where it can.
        let hinted = role == Role::Block && self.input.blocks[near].branch_hint != Hint::None;
        let (mut flow, other, may_leave_early) = match sides {
            [Side::Jump, Side::Jump] => return Flow::default(),
            [Side::Jump, Side::Empty(flow)] | [Side::Empty(flow), Side::Jump] => return flow,
            [Side::Jump, Side::Arm(arm)] | [Side::Arm(arm), Side::Jump] => {
                if hinted && !self.single_exit && self.input.nest.headed[near].is_none() {
                    self.nodes[node].merge = Some(arm.entry);
                }
                return arm.leaving;
            }
            [Side::Empty(yes), Side::Empty(no)] if hinted => {
                (self.gather(yes, Role::Case, near).1, no, false)
            }
            [Side::Empty(mut yes), Side::Empty(no)] => {
                yes.join(no);
                return yes;
            }
            [Side::Empty(empty), Side::Arm(arm)] | [Side::Arm(arm), Side::Empty(empty)] => {
                (arm.leaving, empty, !hinted && !self.single_exit)
            }
            [Side::Arm(yes), Side::Arm(no)] => {
                // An arm that only returns, breaks or continues never reaches a merge, so the other arm can be
                // the merge. If that is true of both, the larger one is.
                let rank = |arm: &Fragment| (!arm.leaving.is_empty(), arm.size);
                let (inner, after) = if rank(&yes) > rank(&no) { (no, yes) } else { (yes, no) };
                if inner.leaving.is_empty() {
                    self.nodes[node].merge = Some(after.entry);
                    return after.leaving;
                }
                (inner.leaving, after.leaving, false)
            }
        };
        flow.join(other);
        flow.open_header = Some(node);
        if may_leave_early { flow } else { self.close(flow) }
    }

    /// Gives the flow's open header its merge. A closed flow can be connected to any block, since it has one
    /// edge, or the two edges of one branch.
    pub(super) fn close(&mut self, flow: Flow) -> Flow {
        let Some(header) = flow.open_header else { return flow };
        let (merge, flow) = self.gather(flow, Role::Merge, self.nodes[header].near);
        self.nodes[header].merge = Some(merge);
        flow
    }

    /// Splits a closed flow into the lanes that enter the region at `position`, and those that go past it.
    /// Adds a guard if there are both.
    pub(super) fn peel(&mut self, mut flow: Flow, position: u32) -> (Flow, Flow) {
        if flow.routes.nearest() != Some(position) {
            return (Flow::default(), flow);
        }
        if flow.routes.are_all_at(position) {
            return (flow, Flow::default());
        }
        let region = self.placement.tree.preorder()[position as usize];
        let near = match self.placement.regions.get(region) {
            Region::Latch(id) => Some(self.input.nest.loops[id].entries[0]),
            _ => self.placement.regions.first_block(region),
        };
        let guard = Node::new(Role::Guard, near.expect("nothing follows the exit"));
        let node = match flow.edges[..] {
            // A merge that does nothing else can guard too.
            [edge] if self.nodes[edge.from].role == Role::Merge => {
                self.nodes[edge.from] = guard;
                edge.from
            }
            _ => {
                let node = self.nodes.push(guard);
                self.connect(&flow.edges, node);
                node
            }
        };
        let taken = flow.routes.take_nearest();
        (self.leave(node, taken), self.leave(node, flow.routes))
    }

    /// Leads a flow through `children` in order, skipping those that are already connected as arms. Returns the
    /// edges that go on after the last. `region` decides which loop or switch a guard may break out of.
    pub(super) fn follow(&mut self, region: RegionId, mut flow: Flow, children: &[RegionId]) -> Flow {
        for (index, &child) in children.iter().enumerate() {
            if !self.fragments.contains_key(&child) {
                continue;
            }
            let closed = self.close(flow);
            let (taken, rest) = self.peel(closed, self.position(child));
            let guard = taken.edges.first().expect("some lane enters each child").from;
            let fragment = self.enter(taken, child);
            if rest.is_empty() {
                flow = fragment.leaving;
                continue;
            }
            let other_arm = children.get(index + 1).filter(|&&next| {
                let position = self.position(next);
                rest.routes.are_all_at(position) && fragment.leaving.routes.nearest() != Some(position)
            });
            let other = match other_arm {
                Some(&next) => Side::Arm(self.enter(rest, next)),
                None => self.jump_or_empty(region, rest),
            };
            flow = self.choose(guard, [Side::Arm(fragment), other]);
        }
        flow
    }
}
