//! A dense copy of a function's control-flow graph.

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::FxHashMap;

use super::{Block, Function, Inst, Lists, reverse_postorder};

define_index_type! {
    /// A reachable block. Ids follow reverse postorder, so an edge retreats if its target's id is no higher.
    pub struct BlockId = u32;
}

pub struct Cfg {
    function: Function,
    blocks: IndexVec<BlockId, Block>,
    ids: FxHashMap<Block, Option<BlockId>>,
    successors: Lists<BlockId, BlockId>,
    predecessors: Lists<BlockId, BlockId>,
    dead: Vec<Block>,
}

impl Cfg {
    pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);

    pub fn new(function: Function) -> Self {
        // The first numbering follows the function's layout; the second, reverse postorder.
        let layout: IndexVec<BlockId, Block> = function.blocks().collect();
        let mut ids: FxHashMap<Block, Option<BlockId>> =
            layout.iter_enumerated().map(|(id, &block)| (block, Some(id))).collect();
        let edges = layout.iter_enumerated().flat_map(|(from, block)| {
            let ids = &ids;
            block.terminator().successors().filter_map(move |to| Some((from, ids[&to]?)))
        });
        let edges = Lists::new(layout.len(), edges);
        let order = reverse_postorder(layout.len(), Self::ENTRY, |block| edges[block].iter().copied());

        let mut renumbered: IndexVec<BlockId, Option<BlockId>> = index_vec![None; layout.len()];
        for (index, &old) in order.iter().enumerate() {
            renumbered[old] = Some(BlockId::new(index));
        }
        for id in ids.values_mut() {
            *id = id.and_then(|old| renumbered[old]);
        }
        let edges: Vec<(BlockId, BlockId)> = (order.iter())
            .flat_map(|&from| edges[from].iter().map(move |&to| (from, to)))
            .filter_map(|(from, to)| renumbered[from].zip(renumbered[to]))
            .collect();
        Self {
            function,
            blocks: order.iter().map(|&old| layout[old]).collect(),
            ids,
            predecessors: Lists::new(order.len(), edges.iter().map(|&(from, to)| (to, from))),
            successors: Lists::new(order.len(), edges),
            dead: layout.indices().filter(|&old| renumbered[old].is_none()).map(|old| layout[old]).collect(),
        }
    }

    pub fn function(&self) -> Function {
        self.function
    }

    /// The count of reachable blocks.
    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.len()).map(BlockId::new)
    }

    /// A table with `value` for each block.
    pub fn table<T: Clone>(&self, value: T) -> IndexVec<BlockId, T> {
        index_vec![value; self.len()]
    }

    pub fn block(&self, id: BlockId) -> Block {
        self.blocks[id]
    }

    pub fn terminator(&self, id: BlockId) -> Inst {
        self.blocks[id].terminator()
    }

    /// `None` for a block that the entry does not reach.
    pub fn id(&self, block: Block) -> Option<BlockId> {
        *self.ids.get(&block)?
    }

    /// One for each edge, in the terminator's order.
    pub fn successors(&self, id: BlockId) -> &[BlockId] {
        &self.successors[id]
    }

    /// One for each edge from a reachable block, in rising order.
    pub fn predecessors(&self, id: BlockId) -> &[BlockId] {
        &self.predecessors[id]
    }

    /// The predecessors whose edge retreats: each closes a cycle through the block.
    pub fn retreating(&self, id: BlockId) -> &[BlockId] {
        let all = self.predecessors(id);
        &all[all.partition_point(|&from| from < id)..]
    }

    /// The blocks that the entry does not reach.
    pub fn dead(&self) -> &[Block] {
        &self.dead
    }

    /// For each block, whether it is one of `targets` or has a path to one.
    pub fn reaching(&self, targets: impl IntoIterator<Item = BlockId>) -> IndexVec<BlockId, bool> {
        let (mut reaches, mut work): (_, Vec<BlockId>) = (self.table(false), targets.into_iter().collect());
        while let Some(block) = work.pop() {
            if !std::mem::replace(&mut reaches[block], true) {
                work.extend(self.predecessors(block));
            }
        }
        reaches
    }

    /// Every reachable instruction, with its block.
    pub fn insts(&self) -> impl Iterator<Item = (BlockId, Inst)> {
        self.ids().flat_map(|id| self.block(id).insts().map(move |inst| (id, inst)))
    }
}
