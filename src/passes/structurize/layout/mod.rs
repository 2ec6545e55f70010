//! Builds the structured graph from the placement, children before parents.
//!
//! Each subtree becomes a [`Fragment`]: an entry, and the edges that leave it for whatever merge comes
//! next. A `break` or `continue` leaves at once and waits at its loop or switch instead.
//!
//! A unit's children follow its own construct in order. Lanes that arrive with several goals meet a
//! guard, which is itself laid out as a two-way branch:
//!
//! ```text
//!     a           a
//!    / \         / \
//!   b   c       b   c        b and c each set the selector to x or y
//!   |\ /|        \ /
//!   | X |       guard
//!   |/ \|        / \
//!   x   y       x   y
//! ```

mod loops;
mod selections;
mod switches;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::Input;
use super::flow::{Flow, Stop, Stops};
use super::placement::{Placement, Unit, UnitId};
use super::plan::{Edge, Link, Node, NodeId, Plan, Role};
use crate::ir::{BlockId, Opcode};
use crate::passes::structure::Form;

struct Fragment {
    entry: NodeId,
    leaving: Flow,
    /// In units.
    size: usize,
}

/// The switch that a unit may break out of, and the position at which its cases end.
type Breakable = Option<(UnitId, u32)>;

struct Layout<'a> {
    input: &'a Input<'a>,
    placement: &'a Placement<'a>,
    strict: bool,
    nodes: IndexVec<NodeId, Node>,
    fallthroughs: Vec<(NodeId, NodeId)>,
    breakable: IndexVec<UnitId, Breakable>,
    /// Those of the subtrees whose parent is not laid out yet.
    fragments: FxHashMap<UnitId, Fragment>,
    /// The breaks of each loop and switch, and the continues of each latch.
    waiting: FxHashMap<UnitId, Flow>,
}

pub fn lay_out(input: &Input, placement: &Placement) -> Plan {
    let cfg = input.cfg;
    let mut nodes: IndexVec<NodeId, Node> = IndexVec::with_capacity(2 * cfg.len());
    nodes.extend(cfg.ids().map(|block| Node {
        is_switch: cfg.terminator(block).opcode() == Opcode::Switch,
        ..Node::new(Role::Block, block)
    }));
    nodes.push(Node::new(Role::Exit, BlockId::new(0)));
    let mut layout = Layout {
        input,
        placement,
        strict: input.options.form == Form::Strict,
        nodes,
        fallthroughs: Vec::new(),
        breakable: index_vec![None; placement.units.count()],
        fragments: FxHashMap::default(),
        waiting: FxHashMap::default(),
    };
    layout.find_breakable_switches();
    for &unit in placement.tree.preorder().iter().rev() {
        let (entry, leaving) = match placement.units.get(unit) {
            Unit::Block(block) if layout.nodes[Plan::node_of(block)].is_switch => layout.switch(unit, block),
            Unit::Block(block) => layout.branch(unit, block),
            Unit::Loop(id) => layout.looping(unit, id),
            Unit::Exit => (layout.exit(), Flow::default()),
            Unit::Latch(_) => continue,
        };
        layout.fragments.insert(unit, Fragment { entry, leaving, size: placement.tree.span(unit).len() });
    }
    layout.keep_only_return();
    Plan::new(layout.nodes, layout.fallthroughs, input.options.form)
}

impl<'a> Layout<'a> {
    fn exit(&self) -> NodeId {
        NodeId::new(self.input.cfg.len())
    }

    fn position(&self, unit: UnitId) -> u32 {
        self.placement.tree.position(unit)
    }

    /// A unit's children inside its construct, and those behind its merge.
    fn children(&self, unit: UnitId) -> (&'a [UnitId], &'a [UnitId]) {
        let children = self.placement.tree.children(unit);
        children.split_at(children.partition_point(|&child| !self.placement.behind[child]))
    }

    fn find_breakable_switches(&mut self) {
        let Placement { tree, units, .. } = self.placement;
        for &unit in tree.preorder() {
            let (inside, behind) = self.children(unit);
            let within = match units.get(unit) {
                Unit::Block(block) if self.nodes[Plan::node_of(block)].is_switch => {
                    inside.last().map(|&last| (unit, tree.span(last).end))
                }
                Unit::Loop(_) => None,
                _ => self.breakable[unit],
            };
            inside.iter().for_each(|&child| self.breakable[child] = within);
            behind.iter().for_each(|&child| self.breakable[child] = self.breakable[unit]);
        }
    }

    fn take_fragment(&mut self, unit: UnitId) -> Fragment {
        self.fragments.remove(&unit).expect("children are laid out first")
    }

    fn wait_at(&mut self, unit: UnitId, flow: Flow) {
        self.waiting.entry(unit).or_default().join(flow);
    }

    fn take_waiting(&mut self, unit: UnitId) -> Flow {
        self.waiting.remove(&unit).unwrap_or_default()
    }

    /// Gives a node one more link, for lanes with these stops.
    fn leave(&mut self, from: NodeId, stops: Stops) -> Flow {
        let nearest = stops.nearest().expect("some lane takes the link");
        let links = &mut self.nodes[from].links;
        links.push(Link { to: from, goal: stops.only_goal(), nearest });
        Flow::new(Edge { from, link: links.len() as u32 - 1 }, stops)
    }

    /// Gives a block the link for its next edge, and says which unit that leads to.
    fn leave_block(&mut self, from: BlockId, to: BlockId) -> (UnitId, Flow) {
        let unit = self.placement.units.destination(from, to);
        let stop = Stop { position: self.position(unit), goal: Plan::node_of(to) };
        (unit, self.leave(Plan::node_of(from), Stops::one(stop)))
    }

    fn leave_for_exit(&mut self, from: NodeId) -> Flow {
        let position = self.position(self.placement.units.id(Unit::Exit));
        self.leave(from, Stops::one(Stop { position, goal: self.exit() }))
    }

    fn connect(&mut self, edges: &[Edge], to: NodeId) {
        edges.iter().for_each(|edge| self.nodes[edge.from].links[edge.link as usize].to = to);
    }

    /// Leads a flow through a new node. Returns that node and its one edge, or none if the flow is empty.
    fn gather(&mut self, flow: Flow, role: Role, near: BlockId) -> (NodeId, Flow) {
        let node = self.nodes.push(Node::new(role, near));
        self.connect(&flow.edges, node);
        (node, if flow.is_empty() { flow } else { self.leave(node, flow.stops) })
    }

    /// The one return of `form=strict` needs no block of its own if the input has just one.
    fn keep_only_return(&mut self) {
        let (cfg, exit) = (self.input.cfg, self.exit());
        if let [source] = self.placement.sources[self.placement.units.id(Unit::Exit)]
            && let Unit::Block(block) = self.placement.units.get(source)
            && cfg.terminator(block).opcode() == Opcode::Return
            && self.nodes[Plan::node_of(block)].links[0].to == exit
        {
            self.nodes[Plan::node_of(block)].links.clear();
        }
    }
}
