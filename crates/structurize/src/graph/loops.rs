//! Natural loops: the cycles whose header dominates all their blocks.

use index_vec::IndexVec;

use super::{BlockId, Graph, Tree};

/// The forest of natural loops. A loop is named by its header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NaturalLoops {
    enclosing: IndexVec<BlockId, Option<BlockId>>,
    is_header: IndexVec<BlockId, bool>,
}

impl NaturalLoops {
    /// Takes the caller's own analysis. `enclosing` has, for each block, the header of the innermost loop
    /// that holds the block and is not headed by it.
    pub fn new(enclosing: IndexVec<BlockId, Option<BlockId>>, is_header: IndexVec<BlockId, bool>) -> Self {
        Self { enclosing, is_header }
    }

    /// Finds the loops in near-linear time. It walks backwards from the back edges of each header, inner
    /// loops first, and collapses each finished loop into its header with union-find.
    pub fn find(graph: &Graph, dominators: &Tree<BlockId>) -> Self {
        let mut loops = Self::new(graph.table(None), graph.table(false));
        let mut collapsed_into: IndexVec<BlockId, BlockId> = graph.ids().collect();
        for header in graph.ids().rev() {
            let mut work: Vec<BlockId> = graph.latches(dominators, header).collect();
            loops.is_header[header] = !work.is_empty();
            while let Some(mut block) = work.pop() {
                while collapsed_into[block] != block {
                    collapsed_into[block] = collapsed_into[collapsed_into[block]];
                    block = collapsed_into[block];
                }
                if block > header {
                    collapsed_into[block] = header;
                    loops.enclosing[block] = Some(header);
                    work.extend(graph.predecessors(block));
                }
            }
        }
        loops
    }

    /// Whether some block that `block` dominates branches back to it.
    pub fn is_header(&self, block: BlockId) -> bool {
        self.is_header[block]
    }

    /// The innermost loop that holds the block and is not headed by it.
    pub fn enclosing(&self, block: BlockId) -> Option<BlockId> {
        self.enclosing[block]
    }

    /// The innermost loop that holds the block. A header is in its own loop.
    pub fn innermost(&self, block: BlockId) -> Option<BlockId> {
        if self.is_header[block] { Some(block) } else { self.enclosing[block] }
    }

    /// The loops that hold the block, innermost first.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.innermost(block), |&header| self.enclosing[header])
    }

    /// How many loops lie around the deepest block.
    pub fn depth(&self) -> usize {
        let mut depths: IndexVec<BlockId, usize> = IndexVec::with_capacity(self.enclosing.len());
        for (enclosing, &is_header) in self.enclosing.iter().zip(&self.is_header) {
            depths.push(enclosing.map_or(0, |header| depths[header]) + usize::from(is_header));
        }
        depths.into_iter().max().unwrap_or(0)
    }
}

impl Graph {
    /// The sources of the back edges to `header`, once for each edge.
    pub fn latches(&self, dominators: &Tree<BlockId>, header: BlockId) -> impl Iterator<Item = BlockId> {
        self.retreating(header).iter().copied().filter(move |&from| dominators.contains(header, from))
    }

    /// Whether every cycle is a natural loop.
    pub fn is_reducible(&self, dominators: &Tree<BlockId>) -> bool {
        self.irreducible_targets(dominators).next().is_none()
    }

    /// The targets of the edges that close a cycle but no natural loop. A reducible graph has none.
    pub fn irreducible_targets(&self, dominators: &Tree<BlockId>) -> impl Iterator<Item = BlockId> {
        self.ids().filter(|&to| self.retreating(to).iter().any(|&from| !dominators.contains(to, from)))
    }
}

#[cfg(all(test, feature = "petgraph"))]
mod tests {
    use super::*;

    #[test]
    fn finds_nested_loops() {
        let graph = Graph::new(5, [(0, 1), (1, 2), (2, 2), (2, 3), (3, 1), (3, 4)]);
        let loops = NaturalLoops::find(&graph, &graph.dominators());
        assert_eq!(loops.around(BlockId::new(2)).collect::<Vec<_>>(), [2, 1]);
        assert_eq!(loops.innermost(BlockId::new(4)), None);
        assert_eq!(loops.depth(), 2);
    }

    #[test]
    fn a_cycle_with_two_entries_is_no_natural_loop() {
        let graph = Graph::new(3, [(0, 1), (0, 2), (1, 2), (2, 1)]);
        assert_eq!(NaturalLoops::find(&graph, &graph.dominators()).depth(), 0);
    }
}
