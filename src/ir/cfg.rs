//! A dense copy of a function's control-flow graph.

use std::ops::Deref;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{Block, BlockId, Function, Graph, Inst, Tree};

/// A [`Graph`], and the IR's block for each of its nodes.
pub struct Cfg {
    function: Function,
    graph: Graph,
    blocks: IndexVec<BlockId, Block>,
    /// Each block's place in the function's layout, which is the graph's original number for it.
    places: FxHashMap<Block, usize>,
    dead: Vec<Block>,
    exit: Option<BlockId>,
}

impl Deref for Cfg {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.graph
    }
}

impl Cfg {
    pub const ENTRY: BlockId = Graph::ENTRY;

    pub fn new(function: Function) -> Self {
        Self::of_region(function.blocks().collect(), false)
    }

    /// A part of a function as a graph of its own. Its entry comes first. If it `has_exit`, the edges of the last
    /// block lead out of it and are left out; no other edge may.
    pub fn of_region(layout: Vec<Block>, has_exit: bool) -> Self {
        let places: FxHashMap<Block, usize> = layout.iter().copied().zip(0..).collect();
        let edges =
            layout[..layout.len() - usize::from(has_exit)].iter().enumerate().flat_map(|(from, block)| {
                let places = &places;
                block.terminator().successors().map(move |to| (from, places[&to]))
            });
        let graph = Graph::new(layout.len(), edges);
        let dead = (0..layout.len()).filter(|&place| graph.id(place).is_none());
        Self {
            function: layout[0].function(),
            exit: graph.id(layout.len() - 1).filter(|_| has_exit),
            blocks: graph.ids().map(|id| layout[graph.original(id)]).collect(),
            dead: dead.map(|place| layout[place]).collect(),
            graph,
            places,
        }
    }

    pub fn function(&self) -> Function {
        self.function
    }

    pub fn block(&self, id: BlockId) -> Block {
        self.blocks[id]
    }

    pub fn terminator(&self, id: BlockId) -> Inst {
        self.blocks[id].terminator()
    }

    /// `None` for a block that the entry does not reach.
    pub fn id(&self, block: Block) -> Option<BlockId> {
        self.graph.id(*self.places.get(&block)?)
    }

    /// The block through which a [region](Self::of_region) is left.
    pub fn exit(&self) -> Option<BlockId> {
        self.exit
    }

    /// The blocks that the entry does not reach.
    pub fn dead(&self) -> &[Block] {
        &self.dead
    }

    /// For each block, whether it is one of `targets` or has a path to one.
    pub fn reaching(&self, targets: impl IntoIterator<Item = BlockId>) -> IndexVec<BlockId, bool> {
        let mut reaches = self.table(false);
        let mut work: Vec<BlockId> = targets.into_iter().collect();
        while let Some(block) = work.pop() {
            if !std::mem::replace(&mut reaches[block], true) {
                work.extend(self.predecessors(block));
            }
        }
        reaches
    }

    /// Whether every path to `second` passes `first`. False in dead code.
    pub fn dominates(&self, dominators: &Tree<BlockId>, first: Inst, second: Inst) -> bool {
        match self.id(first.block()).zip(self.id(second.block())) {
            Some((from, to)) if from == to => first.following().any(|inst| inst == second),
            Some((from, to)) => dominators.contains(from, to),
            None => false,
        }
    }

    /// Every reachable instruction, in reverse postorder.
    pub fn reachable(&self) -> impl Iterator<Item = Inst> {
        self.ids().flat_map(|id| self.block(id).insts())
    }

    /// Every reachable instruction, with its block.
    pub fn insts(&self) -> impl Iterator<Item = (BlockId, Inst)> {
        self.ids().flat_map(|id| self.block(id).insts().map(move |inst| (id, inst)))
    }
}
