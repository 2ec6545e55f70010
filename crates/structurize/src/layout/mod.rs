//! Builds the structured graph from the placement, children before parents.
//!
//! Each subtree becomes a [`Fragment`]: an entry node, and the [`Flow`] of edges that leave it for whatever
//! merge comes next. A `break` or `continue` is not part of that flow. It is put in `Layout::waiting` until
//! its loop or switch is laid out.
//!
//! A region's children follow its own construct in order. Where lanes with several destinations arrive at a
//! child, a guard lets in those that are going there. A guard is laid out like any other two-way branch:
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

mod flow;
mod loops;
mod selections;
mod switches;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::graph::BlockId;
use crate::placement::{Placement, Region, RegionId};
use crate::plan::{Edge, Link, Node, NodeId, Plan, Role};
use crate::{Input, Terminator};
use flow::{Flow, Route, Routes};

/// A subtree that has been laid out.
struct Fragment {
    entry: NodeId,
    leaving: Flow,
    /// The count of regions in it.
    size: usize,
}

/// The switch that a region may break out of, and the first position after that switch's cases.
type Breakable = Option<(RegionId, u32)>;

struct Layout<'a> {
    input: &'a Input<'a>,
    placement: &'a Placement<'a>,
    single_exit: bool,
    nodes: IndexVec<NodeId, Node>,
    /// Pairs of case entries: the first falls into the second.
    fallthroughs: Vec<(NodeId, NodeId)>,
    breakable: IndexVec<RegionId, Breakable>,
    /// The subtrees that are laid out, and that their parent has not connected yet.
    fragments: FxHashMap<RegionId, Fragment>,
    /// The breaks of each loop and switch, and the continues of each latch.
    waiting: FxHashMap<RegionId, Flow>,
}

pub fn lay_out(input: &Input, placement: &Placement) -> Plan {
    let graph = input.graph;
    let mut nodes: IndexVec<NodeId, Node> = IndexVec::with_capacity(2 * graph.len());
    nodes.extend(graph.ids().map(|block| Node {
        is_switch: input.blocks[block].terminator == Terminator::Switch,
        ..Node::new(Role::Block, block)
    }));
    nodes.push(Node::new(Role::Exit, BlockId::new(0)));
    let mut layout = Layout {
        input,
        placement,
        single_exit: input.options.rules.single_exit,
        nodes,
        fallthroughs: Vec::new(),
        breakable: index_vec![None; placement.regions.count()],
        fragments: FxHashMap::default(),
        waiting: FxHashMap::default(),
    };
    layout.find_breakable_switches();
    for &region in placement.tree.preorder().iter().rev() {
        let (entry, leaving) = match placement.regions.get(region) {
            Region::Block(block) if layout.nodes[Plan::node_of(block)].is_switch => {
                layout.switch(region, block)
            }
            Region::Block(block) => layout.branch(region, block),
            Region::Loop(id) => layout.loop_construct(region, id),
            Region::Exit => (layout.exit(), Flow::default()),
            Region::Latch(_) => continue,
        };
        layout.fragments.insert(region, Fragment { entry, leaving, size: placement.tree.span(region).len() });
    }
    debug_assert!(layout.waiting.values().all(Flow::is_empty), "a break or continue has no construct");
    debug_assert!(
        layout.fragments.len() == 1 && layout.fragments.values().all(|root| root.leaving.is_empty()),
        "the root holds all other fragments, and no edge leaves it"
    );
    layout.keep_only_return();
    Plan::new(layout.nodes, layout.fallthroughs, input.options.rules)
}

impl<'a> Layout<'a> {
    fn exit(&self) -> NodeId {
        NodeId::new(self.input.graph.len())
    }

    fn position(&self, region: RegionId) -> u32 {
        self.placement.tree.position(region)
    }

    /// A region's children inside its construct, and those after its merge.
    fn children(&self, region: RegionId) -> (&'a [RegionId], &'a [RegionId]) {
        let children = self.placement.tree.children(region);
        children.split_at(children.partition_point(|&child| !self.placement.after_merge[child]))
    }

    fn find_breakable_switches(&mut self) {
        let Placement { tree, regions, .. } = self.placement;
        for &region in tree.preorder() {
            let (inside, after_merge) = self.children(region);
            let within = match regions.get(region) {
                Region::Block(block) if self.nodes[Plan::node_of(block)].is_switch => {
                    inside.last().map(|&last| (region, tree.span(last).end))
                }
                Region::Loop(_) => None,
                _ => self.breakable[region],
            };
            inside.iter().for_each(|&child| self.breakable[child] = within);
            after_merge.iter().for_each(|&child| self.breakable[child] = self.breakable[region]);
        }
    }

    fn take_fragment(&mut self, region: RegionId) -> Fragment {
        self.fragments.remove(&region).expect("children are laid out first")
    }

    fn wait_at(&mut self, region: RegionId, flow: Flow) {
        self.waiting.entry(region).or_default().join(flow);
    }

    fn take_waiting(&mut self, region: RegionId) -> Flow {
        self.waiting.remove(&region).unwrap_or_default()
    }

    /// Gives a node one more link, for lanes with these routes, and leaves it unconnected.
    fn leave(&mut self, from: NodeId, routes: Routes) -> Flow {
        let nearest = routes.nearest().expect("some lane takes the link");
        let links = &mut self.nodes[from].links;
        links.push(Link { to: from, destination: routes.only_destination(), nearest });
        Flow::new(Edge { from, link: links.len() as u32 - 1 }, routes)
    }

    /// Gives a block the link for its next edge, and says which region that leads to.
    fn leave_block(&mut self, from: BlockId, to: BlockId) -> (RegionId, Flow) {
        let region = self.placement.regions.edge_target(from, to);
        let route = Route { position: self.position(region), destination: Plan::node_of(to) };
        (region, self.leave(Plan::node_of(from), Routes::one(route)))
    }

    fn leave_for_exit(&mut self, from: NodeId) -> Flow {
        let position = self.position(self.placement.regions.id(Region::Exit));
        self.leave(from, Routes::one(Route { position, destination: self.exit() }))
    }

    fn connect(&mut self, edges: &[Edge], to: NodeId) {
        edges.iter().for_each(|edge| self.nodes[edge.from].links[edge.link as usize].to = to);
    }

    /// Connects all edges of a flow to a new node. Returns that node and the flow out of it, which has one edge,
    /// or none if no edge came in.
    fn gather(&mut self, flow: Flow, role: Role, near: BlockId) -> (NodeId, Flow) {
        let node = self.nodes.push(Node::new(role, near));
        self.connect(&flow.edges, node);
        (node, if flow.is_empty() { flow } else { self.leave(node, flow.routes) })
    }

    /// Under `single_exit`, an input that has just one return keeps it, and needs no added block for it.
    fn keep_only_return(&mut self) {
        let (input, exit) = (self.input, self.exit());
        if let [source] = self.placement.sources[self.placement.regions.id(Region::Exit)]
            && let Region::Block(block) = self.placement.regions.get(source)
            && input.blocks[block].terminator == Terminator::Return
            && self.nodes[Plan::node_of(block)].links[0].to == exit
        {
            self.nodes[Plan::node_of(block)].links.clear();
        }
    }
}
