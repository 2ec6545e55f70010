//! Two-way branches, both the input's and guards.

use super::{Fragment, Layout};
use crate::ir::BlockId;
use crate::passes::structurize::flow::Flow;
use crate::passes::structurize::placement::{Unit, UnitId};
use crate::passes::structurize::plan::{Node, NodeId, Plan, Role};

/// What one edge of a two-way branch does.
enum Side {
    /// It breaks or continues, and so needs no selection.
    Jump,
    /// It goes straight to whatever merge comes next.
    Bare(Flow),
    /// It is the only way into some code.
    Arm(Fragment),
}

impl Layout<'_> {
    /// A block that ends in `br`, `ret` or `unreachable`, and its children.
    pub(super) fn branch(&mut self, unit: UnitId, block: BlockId) -> (NodeId, Flow) {
        let node = Plan::node_of(block);
        let flow = match *self.input.cfg.successors(block) {
            [] if self.strict => self.leave_for_exit(node),
            [] => Flow::default(),
            [target] => {
                let flow = self.leave_block(block, target).1;
                self.jump_if_allowed(unit, flow)
            }
            [yes, no] => {
                let sides = [yes, no].map(|target| self.side(unit, block, target));
                self.choose(node, sides)
            }
            _ => unreachable!("only a switch has more targets"),
        };
        (node, self.follow(unit, flow, self.placement.tree.children(unit)))
    }

    fn side(&mut self, unit: UnitId, block: BlockId, target: BlockId) -> Side {
        let (to, flow) = self.leave_block(block, target);
        if self.placement.tree.parent(to) == Some(unit) && self.placement.sources[to].len() == 1 {
            Side::Arm(self.enter(flow, to))
        } else if let Some(around) = self.strict_loop_left_by(unit, block, to) {
            self.wait_at(around, flow);
            Side::Jump
        } else {
            self.jump_or_bare(unit, flow)
        }
    }

    fn enter(&mut self, flow: Flow, unit: UnitId) -> Fragment {
        let fragment = self.take_fragment(unit);
        self.connect(&flow.edges, fragment.entry);
        fragment
    }

    fn jump_or_bare(&mut self, unit: UnitId, flow: Flow) -> Side {
        let next_node = self.nodes.next_idx();
        let flow = self.jump_if_allowed(unit, flow);
        if next_node != self.nodes.next_idx() {
            // Some lanes continue and others break, so a guard was added.
            Side::Arm(Fragment { entry: next_node, leaving: flow, size: 0 })
        } else if flow.is_empty() {
            Side::Jump
        } else {
            Side::Bare(flow)
        }
    }

    /// Makes the flow a `break` or `continue` if none of its lanes stops earlier. Returns what is left.
    pub(super) fn jump_if_allowed(&mut self, unit: UnitId, flow: Flow) -> Flow {
        let Some(nearest) = flow.stops.nearest().filter(|_| !self.strict) else { return flow };
        if let Some(id) = self.loop_ended_at(unit, nearest) {
            self.end_iteration(id, flow);
        } else if let Some((switch, _)) = self.breakable[unit].filter(|&(_, end)| nearest >= end) {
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
        let hinted = role == Role::Block && self.input.survey.branch_hints[near].is_some();
        let (mut flow, other, may_leave_early) = match sides {
            [Side::Jump, Side::Jump] => return Flow::default(),
            [Side::Jump, Side::Bare(flow)] | [Side::Bare(flow), Side::Jump] => return flow,
            [Side::Jump, Side::Arm(arm)] | [Side::Arm(arm), Side::Jump] => {
                if hinted && !self.strict && self.input.nest.headed[near].is_none() {
                    self.nodes[node].merge = Some(arm.entry);
                }
                return arm.leaving;
            }
            [Side::Bare(yes), Side::Bare(no)] if hinted => (self.gather(yes, Role::Case, near).1, no, false),
            [Side::Bare(mut yes), Side::Bare(no)] => {
                yes.join(no);
                return yes;
            }
            [Side::Bare(bare), Side::Arm(arm)] | [Side::Arm(arm), Side::Bare(bare)] => {
                (arm.leaving, bare, !hinted && !self.strict)
            }
            [Side::Arm(yes), Side::Arm(no)] => {
                // If no edge leaves one arm, the other is the merge. If none leaves either, the larger is.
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
        flow.opener = Some(node);
        if may_leave_early { flow } else { self.close(flow) }
    }

    /// Ends the selection that a flow left open, so that one edge is left, or both of one branch.
    pub(super) fn close(&mut self, flow: Flow) -> Flow {
        let Some(header) = flow.opener else { return flow };
        let (merge, flow) = self.gather(flow, Role::Merge, self.nodes[header].near);
        self.nodes[header].merge = Some(merge);
        flow
    }

    /// Splits a closed flow into the lanes that stop at `position` and the rest, with a guard if it has both.
    pub(super) fn peel(&mut self, mut flow: Flow, position: u32) -> (Flow, Flow) {
        if flow.stops.nearest() != Some(position) {
            return (Flow::default(), flow);
        }
        if flow.stops.are_all_at(position) {
            return (flow, Flow::default());
        }
        let unit = self.placement.tree.preorder()[position as usize];
        let near = match self.placement.units.get(unit) {
            Unit::Latch(id) => Some(self.input.nest.loops[id].entries[0]),
            _ => self.placement.units.first_block(unit),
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
        let taken = flow.stops.take_nearest();
        (self.leave(node, taken), self.leave(node, flow.stops))
    }

    /// Leads a flow through those of `children` that are not arms. `unit` says where they may jump to.
    pub(super) fn follow(&mut self, unit: UnitId, mut flow: Flow, children: &[UnitId]) -> Flow {
        for (index, &child) in children.iter().enumerate() {
            if !self.fragments.contains_key(&child) {
                continue;
            }
            let closed = self.close(flow);
            let (taken, rest) = self.peel(closed, self.position(child));
            let guard = taken.edges.first().expect("some lane stops at each child").from;
            let fragment = self.enter(taken, child);
            if rest.is_empty() {
                flow = fragment.leaving;
                continue;
            }
            let other_arm = children.get(index + 1).filter(|&&next| {
                let position = self.position(next);
                rest.stops.are_all_at(position) && fragment.leaving.stops.nearest() != Some(position)
            });
            let other = match other_arm {
                Some(&next) => Side::Arm(self.enter(rest, next)),
                None => self.jump_or_bare(unit, rest),
            };
            flow = self.choose(guard, [Side::Arm(fragment), other]);
        }
        flow
    }
}
