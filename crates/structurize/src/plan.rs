//! The structured graph that the function is to become.
//!
//! A [`Plan`] has a [`Node`] for each block of the input and for each block to add. It says nothing about
//! values: [`crate::values`] does.

use std::iter::successors;

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::Rules;
use crate::graph::{BlockId, Lists, reverse_postorder};
use crate::nest::LoopId;

define_index_type! {
    /// A node of a plan. The input's blocks keep their numbers, and added blocks follow.
    pub struct NodeId = u32;
}

/// The node at which a lane next runs code of the input: the block that its edge led to in the input, or the
/// one return of [`Rules::single_exit`].
pub type Destination = NodeId;

/// Why a node exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A block of the input. Its links match its terminator's edges.
    Block,
    /// The one return of [`Rules::single_exit`].
    Exit,
    /// Only joins paths. Without a link, it is unreachable.
    Merge,
    /// Stands between a switch and a target that cannot be its case or merge.
    Case,
    /// Tests the selector. Lanes whose destination is the nearest take its first link, and all others its second.
    Guard,
    /// Takes its first link, the back edge. A second one only makes an endless loop's merge reachable.
    Latch,
}

/// An edge as its source sees it.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The target in the plan.
    pub to: NodeId,
    /// The destination of all lanes on this link. `None` if they differ, and a selector tells them apart.
    pub destination: Option<Destination>,
    /// The first region that any of these lanes enters, by its position in the placement. Lanes never go back
    /// to an earlier position, so a value that is read only before this one is dead on the link.
    pub(crate) nearest: u32,
}

/// Names one link of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The source.
    pub from: NodeId,
    /// The index in the source's links.
    pub link: u32,
}

/// What the header of a loop declares.
#[derive(Clone, Copy, Debug)]
pub struct LoopHeader {
    /// The loop.
    pub id: LoopId,
    /// Where lanes meet after the loop.
    pub merge: NodeId,
    /// The node with the back edge. A continue construct is always this one node.
    pub continue_target: NodeId,
}

/// A block of the structured graph.
#[derive(Debug)]
pub struct Node {
    /// Why it exists.
    pub role: Role,
    /// The block of the input that it is, or that it is named after.
    pub near: BlockId,
    /// Whether it is a block of the input that ends in a switch.
    pub is_switch: bool,
    /// Its outgoing edges. Those of a block of the input are in the order of its terminator.
    pub links: SmallVec<[Link; 2]>,
    /// The merge of the selection or switch that it heads.
    pub merge: Option<NodeId>,
    /// The loop that it heads.
    pub loop_header: Option<LoopHeader>,
    /// Whether it is a loop header whose terminator needs a block of its own, as when it also heads a
    /// selection. The first of its two blocks then declares the loop, and branches to the second.
    pub is_split: bool,
}

impl Node {
    pub(crate) fn new(role: Role, near: BlockId) -> Self {
        Self {
            role,
            near,
            is_switch: false,
            links: SmallVec::new(),
            merge: None,
            loop_header: None,
            is_split: false,
        }
    }

    /// Whether it is a conditional branch whose two edges now lead to one node.
    pub fn is_collapsed(&self) -> bool {
        !self.is_switch && matches!(&self.links[..], [yes, no] if yes.to == no.to)
    }

    /// The merges of the constructs that it heads, outermost first.
    fn merges(&self) -> impl Iterator<Item = NodeId> {
        self.loop_header.map(|header| header.merge).into_iter().chain(self.merge)
    }

    /// The links that become edges of the new terminator.
    pub fn distinct_links(&self) -> &[Link] {
        &self.links[..self.links.len() - usize::from(self.is_collapsed())]
    }
}

/// The structured graph.
#[derive(Debug)]
pub struct Plan {
    /// Those that are not in `order` were folded away.
    pub nodes: IndexVec<NodeId, Node>,
    /// The order of emission: each construct is contiguous, and only back edges go backwards.
    pub order: Vec<NodeId>,
    /// Each node's index in `order`.
    pub(crate) ranks: IndexVec<NodeId, u32>,
    /// The edges into each node, ordered by their source.
    pub incoming: Lists<NodeId, Edge>,
    /// From the entry of a case to that of the case which it falls into, and back.
    falls_into: FxHashMap<NodeId, NodeId>,
    falls_from: FxHashMap<NodeId, NodeId>,
}

impl Plan {
    /// The node of the entry block.
    pub const ENTRY: NodeId = NodeId::from_raw_unchecked(0);

    pub(crate) fn new(
        mut nodes: IndexVec<NodeId, Node>,
        fallthroughs: Vec<(NodeId, NodeId)>,
        rules: Rules,
    ) -> Self {
        fold_merges(&mut nodes, rules);
        for node in nodes.iter_mut().filter(|node| node.loop_header.is_some()) {
            node.is_split = node.merge.is_some() || (rules.single_exit && node.distinct_links().len() > 1);
        }
        let order = reverse_postorder(nodes.len(), Self::ENTRY, |node| {
            let Node { links, merge, loop_header, .. } = &nodes[node];
            let ends = [
                *merge,
                loop_header.map(|header| header.continue_target),
                loop_header.map(|header| header.merge),
            ];
            links.iter().map(|link| link.to).chain(ends.into_iter().flatten())
        });
        let mut ranks = index_vec![u32::MAX; nodes.len()];
        (0..).zip(&order).for_each(|(rank, &node)| ranks[node] = rank);
        let edges = order.iter().flat_map(|&from| {
            (0..).zip(nodes[from].distinct_links()).map(move |(link, to)| (to.to, Edge { from, link }))
        });
        let plan = Self {
            incoming: Lists::new(nodes.len(), edges),
            falls_from: fallthroughs.iter().map(|&(from, into)| (into, from)).collect(),
            falls_into: fallthroughs.into_iter().collect(),
            nodes,
            order,
            ranks,
        };
        debug_assert!(plan.only_back_edges_retreat());
        debug_assert!(plan.merges_are_distinct());
        plan
    }

    /// The node of a block of the input.
    pub fn node_of(block: BlockId) -> NodeId {
        NodeId::new(block.index())
    }

    /// The block of the input that a node is. `None` for an added node.
    pub fn block_of(&self, node: NodeId) -> Option<BlockId> {
        (self.nodes[node].role == Role::Block).then_some(self.nodes[node].near)
    }

    /// The link that an edge names.
    pub fn link(&self, edge: Edge) -> Link {
        self.nodes[edge.from].links[edge.link as usize]
    }

    /// Whether the edge leads from a continue target to its loop's header.
    pub fn is_back_edge(&self, edge: Edge) -> bool {
        self.ranks[self.link(edge).to] <= self.ranks[edge.from]
    }

    /// The edges into a node, without its back edge.
    pub fn entering(&self, node: NodeId) -> impl DoubleEndedIterator<Item = Edge> {
        self.incoming[node].iter().copied().filter(|&edge| !self.is_back_edge(edge))
    }

    /// Whether some edge into the node now passes an added block.
    pub fn follows_added_block(&self, node: NodeId) -> bool {
        self.incoming[node].iter().any(|edge| self.nodes[edge.from].role != Role::Block)
    }

    /// How many constructs lie around the deepest block.
    pub fn depth(&self) -> usize {
        let (mut open, mut depth) = (Vec::new(), 0);
        for &node in &self.order {
            open.pop_if(|&mut merge| merge == node);
            open.extend(self.nodes[node].merges());
            depth = depth.max(open.len());
        }
        depth
    }

    /// The order in which to list a switch's cases, as indices into its links after the default.
    ///
    /// SPIR-V wants the labels of one target in a row, and a case right before the one that it falls into.
    pub fn case_order(&self, switch: NodeId) -> Vec<u32> {
        let cases = &self.nodes[switch].links[1..];
        let mut labels: FxHashMap<NodeId, SmallVec<[u32; 2]>> = FxHashMap::default();
        (0..).zip(cases).for_each(|(index, case)| labels.entry(case.to).or_default().push(index));
        let (mut order, mut done) = (Vec::with_capacity(cases.len()), FxHashSet::default());
        for case in cases {
            if done.contains(&case.to) {
                continue;
            }
            let first = successors(Some(case.to), |entry| self.falls_from.get(entry).copied()).last();
            for entry in successors(first, |entry| self.falls_into.get(entry).copied()) {
                done.insert(entry);
                order.extend(labels.get(&entry).into_iter().flatten());
            }
        }
        order
    }

    /// Whether each edge that goes backwards in `order` is the back edge of a loop.
    fn only_back_edges_retreat(&self) -> bool {
        self.order.iter().all(|&node| {
            let latch = self.nodes[node].loop_header.map(|header| header.continue_target);
            let retreating = self.incoming[node].iter().filter(|&&edge| self.is_back_edge(edge));
            retreating.map(|edge| edge.from).eq(latch)
        })
    }

    /// Whether no node is the merge of two constructs.
    fn merges_are_distinct(&self) -> bool {
        let mut seen = FxHashSet::default();
        self.order.iter().flat_map(|&node| self.nodes[node].merges()).all(|merge| seen.insert(merge))
    }
}

/// Layout gives each construct a merge node of its own. Where that node is the only way into the
/// next one, the next one can be the merge instead.
fn fold_merges(nodes: &mut IndexVec<NodeId, Node>, rules: Rules) {
    let mut entries: IndexVec<NodeId, u32> = index_vec![0; nodes.len()];
    for node in nodes.iter() {
        node.links.iter().for_each(|link| entries[link.to] += 1);
    }
    for (id, node) in nodes.iter_enumerated() {
        // A loop header can serve as a merge, so its back edge is not counted, except under `single_exit`.
        // A node that is already a merge or a continue target cannot, so its count is raised past 1.
        if let Some(header) = node.loop_header.filter(|_| !rules.single_exit) {
            entries[id] -=
                nodes[header.continue_target].links.iter().filter(|link| link.to == id).count() as u32;
        }
        let ends = node.loop_header.into_iter().flat_map(|header| [header.merge, header.continue_target]);
        ends.chain(node.merge).filter(|&end| end != id).for_each(|end| entries[end] += 2);
    }
    let replacements: IndexVec<NodeId, NodeId> = (nodes.iter_enumerated())
        .map(|(id, node)| match node.links[..] {
            [next] if node.role == Role::Merge && entries[next.to] == 1 => next.to,
            _ => id,
        })
        .collect();
    for node in nodes {
        let links = node.links.iter_mut().map(|link| &mut link.to);
        for named in
            links.chain(&mut node.merge).chain(node.loop_header.as_mut().map(|header| &mut header.merge))
        {
            *named = replacements[*named];
        }
    }
}
