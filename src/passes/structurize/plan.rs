//! The structured graph that the function is to become.

use index_vec::{IndexVec, define_index_type, index_vec};
use smallvec::SmallVec;

use super::nest::LoopId;
use crate::ir::{BlockId, Cfg, Lists, reverse_postorder};
use crate::passes::structure::Form;

define_index_type! {
    /// The input's blocks keep their numbers. Added blocks follow.
    pub struct NodeId = u32;
}

/// The node at which a lane next runs code of the input: one of its blocks, or the one return.
pub type Goal = NodeId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A block of the input. Its links match its terminator's edges.
    Block,
    /// The one return of `form=strict`.
    Exit,
    /// Only joins paths. Without a link, it is unreachable.
    Merge,
    /// Stands between a switch and a target that cannot be its case or merge.
    Case,
    /// Takes its first link if the selector is one of that link's goals, else its second.
    Guard,
    /// Takes its first link, the back edge. A second one only makes an endless loop's merge reachable.
    Latch,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub to: NodeId,
    /// The goal of all lanes on this link. Where they differ, the selector tells.
    pub goal: Option<Goal>,
    /// The position of the first unit that any of them stops at.
    pub nearest: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub from: NodeId,
    pub link: u32,
}

#[derive(Clone, Copy)]
pub struct LoopHeader {
    pub id: LoopId,
    pub merge: NodeId,
    pub continue_target: NodeId,
}

pub struct Node {
    pub role: Role,
    /// The block of the input that it is, or that it is named after.
    pub near: BlockId,
    pub is_switch: bool,
    pub links: SmallVec<[Link; 2]>,
    /// The merge of the selection or switch that it heads.
    pub merge: Option<NodeId>,
    pub heads: Option<LoopHeader>,
}

impl Node {
    pub fn new(role: Role, near: BlockId) -> Self {
        Self { role, near, is_switch: false, links: SmallVec::new(), merge: None, heads: None }
    }

    /// Whether it is a conditional branch whose two edges now lead to one node.
    pub fn is_collapsed(&self) -> bool {
        !self.is_switch && matches!(&self.links[..], [yes, no] if yes.to == no.to)
    }

    /// Whether it is a loop header whose terminator needs a block of its own.
    pub fn is_split(&self, form: Form) -> bool {
        self.heads.is_some()
            && (self.merge.is_some() || (form == Form::Strict && self.distinct_links().len() > 1))
    }

    /// The links that become edges of the new terminator.
    pub fn distinct_links(&self) -> &[Link] {
        &self.links[..self.links.len() - usize::from(self.is_collapsed())]
    }
}

pub struct Plan {
    /// Those that are not in `order` were folded away.
    pub nodes: IndexVec<NodeId, Node>,
    /// The order of emission: each construct is contiguous, and only back edges go backwards.
    pub order: Vec<NodeId>,
    pub ranks: IndexVec<NodeId, u32>,
    /// The edges into each node, ordered by their source.
    pub incoming: Lists<NodeId, Edge>,
    /// Pairs of case entries: the first falls into the second.
    pub fallthroughs: Vec<(NodeId, NodeId)>,
}

impl Plan {
    pub const ENTRY: NodeId = NodeId::from_raw_unchecked(0);

    pub fn new(mut nodes: IndexVec<NodeId, Node>, fallthroughs: Vec<(NodeId, NodeId)>, form: Form) -> Self {
        fold_merges(&mut nodes, form);
        let order = reverse_postorder(nodes.len(), Self::ENTRY, |node| {
            let Node { links, merge, heads, .. } = &nodes[node];
            let ends = [*merge, heads.map(|header| header.continue_target), heads.map(|header| header.merge)];
            links.iter().map(|link| link.to).chain(ends.into_iter().flatten())
        });
        let mut ranks = index_vec![u32::MAX; nodes.len()];
        (0..).zip(&order).for_each(|(rank, &node)| ranks[node] = rank);
        let edges = order.iter().flat_map(|&from| {
            (0..).zip(nodes[from].distinct_links()).map(move |(link, to)| (to.to, Edge { from, link }))
        });
        Self { incoming: Lists::new(nodes.len(), edges), nodes, order, ranks, fallthroughs }
    }

    pub fn node_of(block: BlockId) -> NodeId {
        NodeId::new(block.index())
    }

    pub fn block_of(&self, node: NodeId) -> Option<BlockId> {
        (self.nodes[node].role == Role::Block).then_some(self.nodes[node].near)
    }

    pub fn link(&self, edge: Edge) -> Link {
        self.nodes[edge.from].links[edge.link as usize]
    }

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
            open.extend(
                self.nodes[node].heads.map(|header| header.merge).into_iter().chain(self.nodes[node].merge),
            );
            depth = depth.max(open.len());
        }
        depth
    }

    /// Whether the function is a plain chain of blocks that is already in order.
    pub fn changes_nothing(&self, cfg: &Cfg) -> bool {
        let planned = self.order.iter().map(|&node| {
            let Node { links, merge, heads, .. } = &self.nodes[node];
            self.block_of(node).filter(|_| links.len() < 2 && merge.is_none() && heads.is_none())
        });
        planned.map(|block| block.map(|block| cfg.block(block))).eq(cfg.function().blocks().map(Some))
    }
}

/// Layout gives each construct a merge node of its own. Where that node is the only way into the
/// next one, the next one can be the merge instead.
fn fold_merges(nodes: &mut IndexVec<NodeId, Node>, form: Form) {
    let mut entries: IndexVec<NodeId, u32> = index_vec![0; nodes.len()];
    for node in nodes.iter() {
        node.links.iter().for_each(|link| entries[link.to] += 1);
    }
    for (id, node) in nodes.iter_enumerated() {
        // A back edge is no way in, and a block that is already declared as something cannot be a merge.
        // In `form=strict`, neither can a loop header.
        if let Some(header) = node.heads.filter(|_| form != Form::Strict) {
            entries[id] -=
                nodes[header.continue_target].links.iter().filter(|link| link.to == id).count() as u32;
        }
        let ends = node.heads.into_iter().flat_map(|header| [header.merge, header.continue_target]);
        ends.chain(node.merge).filter(|&end| end != id).for_each(|end| entries[end] += 2);
    }
    let stand_ins: IndexVec<NodeId, NodeId> = (nodes.iter_enumerated())
        .map(|(id, node)| match node.links[..] {
            [next] if node.role == Role::Merge && entries[next.to] == 1 => next.to,
            _ => id,
        })
        .collect();
    for node in nodes {
        let links = node.links.iter_mut().map(|link| &mut link.to);
        for named in links.chain(&mut node.merge).chain(node.heads.as_mut().map(|header| &mut header.merge)) {
            *named = stand_ins[*named];
        }
    }
}
