//! What the unit tests share: a small SSA IR, and a judge that checks and runs the structurizer's output.

mod exhaustive;
mod judge;
mod machine;
mod malformed;
mod program;

use index_vec::IndexVec;

pub use judge::{assert_program_right, assert_right};
pub use program::{Program, Type};

use crate::graph::{BlockId, Graph, NaturalLoops, Tree};
use crate::{BlockInfo, Function, Terminator};

/// A graph with all that [`Function`] borrows.
#[derive(Debug)]
pub struct Shape {
    pub graph: Graph,
    pub dominators: Tree<BlockId>,
    pub loops: NaturalLoops,
    pub blocks: IndexVec<BlockId, BlockInfo>,
    pub token_uses: Vec<(BlockId, BlockId)>,
}

impl Shape {
    /// Takes each block's successors. With none it returns, and with more than two it is a switch.
    pub fn new(successors: &[impl AsRef<[usize]>]) -> Self {
        let edges = (successors.iter().enumerate())
            .flat_map(|(from, targets)| targets.as_ref().iter().map(move |&to| (from, to)));
        let graph = Graph::new(successors.len(), edges);
        let dominators = graph.dominators();
        let terminator = |block| match graph.successors(block).len() {
            0 => Terminator::Return,
            1 | 2 => Terminator::Branch,
            _ => Terminator::Switch,
        };
        let blocks = graph.ids().map(terminator).map(BlockInfo::new).collect();
        Self {
            loops: NaturalLoops::find(&graph, &dominators),
            graph,
            dominators,
            blocks,
            token_uses: Vec::new(),
        }
    }

    /// The block at this index of the list that made the shape.
    pub fn id(&self, original: usize) -> BlockId {
        self.graph.id(original).unwrap()
    }

    pub fn function(&self) -> Function<'_> {
        let Self { graph, dominators, loops, blocks, token_uses } = self;
        Function { graph, dominators, loops, blocks: &blocks.raw, token_uses }
    }
}
