//! The control-flow graph, and the dense tables that describe it. Nothing here recurses.

#[cfg(feature = "petgraph")]
mod dominators;
pub(crate) mod iterative;
mod lists;
mod loops;
mod tree;

use index_vec::{Idx, IndexVec, define_index_type, index_vec};

use crate::Error;
pub use lists::Lists;
pub use loops::NaturalLoops;
pub use tree::Tree;

define_index_type! {
    /// A reachable block. Ids follow reverse postorder, so an edge retreats if its target's id is no higher.
    pub struct BlockId = u32;
}

define_index_type! {
    /// The caller's number for a block.
    struct OriginalId = u32;
}

/// The blocks that a function's entry reaches, and their edges.
///
/// The caller numbers its blocks as it likes. [`id`](Self::id) and [`original`](Self::original) translate
/// between those numbers and [`BlockId`]s.
#[derive(Clone, Debug)]
pub struct Graph {
    successors: Lists<BlockId, BlockId>,
    predecessors: Lists<BlockId, BlockId>,
    originals: IndexVec<BlockId, OriginalId>,
    ids: IndexVec<OriginalId, Option<BlockId>>,
    targets_of_dead_blocks: Vec<BlockId>,
    defect: Option<Error>,
}

/// It leaves ids for the blocks that are added.
const MAX_BLOCKS: usize = 1 << 28;

impl Graph {
    /// The block that the function starts in.
    pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);

    /// Takes blocks numbered from 0, the entry, to `count - 1`. The edges of one block are in the order of
    /// its terminator: true before false, and a switch's default before its cases.
    ///
    /// If there is no block, or an edge names one past the last, the graph has only what makes sense, and both
    /// [`check`](Self::check) and [`Structure::new`](crate::Structure::new) give the error.
    pub fn new(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut defect = match count {
            0 => Some(Error::NoBlock),
            1..=MAX_BLOCKS => None,
            _ => Some(Error::TooManyBlocks { limit: MAX_BLOCKS }),
        };
        let count = if defect.is_some() { 1 } else { count };
        let edges = edges.into_iter().filter(|&(from, to)| {
            let is_known = from.max(to) < count;
            if !is_known {
                defect.get_or_insert(Error::UnknownBlock { from, to });
            }
            is_known
        });
        let edges = edges.map(|(from, to)| (OriginalId::new(from), OriginalId::new(to)));
        let targets = Lists::new(count, edges);
        let originals: IndexVec<BlockId, OriginalId> =
            reverse_postorder(count, OriginalId::new(0), |block| targets[block].iter().copied()).into();
        let mut ids: IndexVec<OriginalId, Option<BlockId>> = index_vec![None; count];
        originals.iter_enumerated().for_each(|(id, &original)| ids[original] = Some(id));

        let live_targets = |block: OriginalId| targets[block].iter().filter_map(|&to| ids[to]);
        let edges = || {
            let blocks = originals.iter_enumerated();
            blocks.flat_map(|(from, &original)| live_targets(original).map(move |to| (from, to)))
        };
        let dead = ids.indices().filter(|&block| ids[block].is_none());
        Self {
            targets_of_dead_blocks: dead.flat_map(live_targets).collect(),
            predecessors: Lists::new(originals.len(), edges().map(|(from, to)| (to, from))),
            successors: Lists::new(originals.len(), edges()),
            originals,
            ids,
            defect,
        }
    }

    /// What was wrong with the arguments of [`new`](Self::new).
    pub fn check(&self) -> Result<(), Error> {
        self.defect.map_or(Ok(()), Err)
    }

    /// Whether this is the graph's dominator tree, with siblings in the order of their ids.
    pub(crate) fn has_dominators(&self, tree: &Tree<BlockId>) -> bool {
        iterative::dominators(self.len(), &self.successors) == *tree
    }

    /// The count of reachable blocks.
    #[expect(clippy::len_without_is_empty, reason = "there is always an entry")]
    pub fn len(&self) -> usize {
        self.originals.len()
    }

    /// All reachable blocks, in reverse postorder.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.len()).map(BlockId::new)
    }

    /// The block that the caller numbered `original`, unless the entry does not reach it.
    pub fn id(&self, original: usize) -> Option<BlockId> {
        *self.ids.raw.get(original)?
    }

    /// The caller's number for a block.
    pub fn original(&self, block: BlockId) -> usize {
        self.originals[block].index()
    }

    /// A table with `value` for each block.
    pub fn table<T: Clone>(&self, value: T) -> IndexVec<BlockId, T> {
        index_vec![value; self.len()]
    }

    /// One for each edge, in the terminator's order.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[block]
    }

    /// One for each edge from a reachable block, in rising order.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block]
    }

    /// The predecessors whose edge retreats: each closes a cycle through the block.
    pub fn retreating(&self, block: BlockId) -> &[BlockId] {
        let all = self.predecessors(block);
        &all[all.partition_point(|&from| from < block)..]
    }

    /// The reachable blocks that an unreachable block branches to, once for each such edge.
    pub fn targets_of_dead_blocks(&self) -> &[BlockId] {
        &self.targets_of_dead_blocks
    }
}

/// The nodes that `root` reaches. Where the order is free, earlier successors come first.
pub fn reverse_postorder<I: Idx, S>(count: usize, root: I, successors: impl Fn(I) -> S) -> Vec<I>
where
    S: DoubleEndedIterator<Item = I>,
{
    let mut seen: IndexVec<I, bool> = index_vec![false; count];
    let mut order = Vec::with_capacity(count);
    let mut stack = Vec::with_capacity(count);
    stack.push((root, successors(root)));
    seen[root] = true;
    while let Some((node, rest)) = stack.last_mut() {
        if let Some(next) = rest.rfind(|&next| !seen[next]) {
            seen[next] = true;
            stack.push((next, successors(next)));
        } else {
            order.push(*node);
            stack.pop();
        }
    }
    order.reverse();
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_the_reachable_blocks_in_reverse_postorder() {
        let graph = Graph::new(4, [(0, 3), (3, 1), (1, 3), (2, 1)]);
        assert_eq!(graph.ids().map(|block| graph.original(block)).collect::<Vec<_>>(), [0, 3, 1]);
        assert_eq!(graph.id(2), None);
        assert_eq!(graph.predecessors(BlockId::new(1)), [0, 2]);
        assert_eq!(graph.retreating(BlockId::new(1)), [2]);
        assert_eq!(graph.targets_of_dead_blocks(), [2]);
    }
}
