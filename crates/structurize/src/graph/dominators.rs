//! Dominators from `petgraph`, for a caller that has only a graph.

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{BlockId, Graph, Tree};

impl Graph {
    /// Computes the dominator tree. A compiler that already has one should pass its own instead.
    pub fn dominators(&self) -> Tree<BlockId> {
        let node = |block: BlockId| NodeIndex::new(block.index());
        let mut graph = DiGraph::<(), ()>::with_capacity(self.len(), 2 * self.len());
        self.ids().for_each(|_| _ = graph.add_node(()));
        for from in self.ids() {
            self.successors(from).iter().for_each(|&to| _ = graph.add_edge(node(from), node(to), ()));
        }
        let dominators = simple_fast(&graph, node(Self::ENTRY));
        let parent = |block| Some(BlockId::new(dominators.immediate_dominator(node(block))?.index()));
        Tree::new(self.ids().map(parent).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_head_of_a_diamond_dominates_its_join() {
        let dominators = Graph::new(4, [(0, 1), (0, 2), (1, 3), (2, 3)]).dominators();
        assert_eq!(dominators.children(Graph::ENTRY), [1, 2, 3]);
    }
}
