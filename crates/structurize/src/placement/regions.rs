//! Numbers the regions, and says which of them each edge leads to.

use index_vec::{IndexVec, define_index_type, index_vec};

use crate::Input;
use crate::graph::{BlockId, Lists};
use crate::nest::LoopId;

define_index_type! {
    pub struct RegionId = u32;
}

/// A node of the placement tree. With its subtree, it is a part of the graph that has one entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Block(BlockId),
    /// A loop seen from outside.
    Loop(LoopId),
    /// Where a loop's iterations end.
    Latch(LoopId),
    /// The one return of `single_exit`.
    Exit,
}

pub struct Regions<'a> {
    input: &'a Input<'a>,
    /// The regions in use: blocks and loops in topological order, then latches and the exit.
    order: Vec<RegionId>,
    /// The block that is each loop's continue target, if one of the input's can be.
    latches: IndexVec<LoopId, Option<BlockId>>,
}

impl<'a> Regions<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        let nest = &input.nest;
        let mut regions = Self { input, order: Vec::new(), latches: index_vec![None; nest.loops.len()] };
        let starting_at = |block: BlockId| {
            let cycle = nest.dispatched[block].filter(|&id| nest.loops[id].entries[0] == block);
            [cycle.map(Region::Loop), nest.headed[block].map(Region::Loop), Some(Region::Block(block))]
        };
        let exit = (input.options.rules.single_exit).then_some(Region::Exit);
        let all =
            input.graph.ids().flat_map(starting_at).flatten().chain(nest.loops.indices().map(Region::Latch));
        regions.order = all.chain(exit).map(|region| regions.id(region)).collect();
        regions
    }

    pub fn count(&self) -> usize {
        self.id(Region::Exit).index() + 1
    }

    pub fn id(&self, region: Region) -> RegionId {
        let (blocks, loops) = (self.input.graph.len(), self.latches.len());
        RegionId::new(match region {
            Region::Block(block) => block.index(),
            Region::Loop(id) => blocks + id.index(),
            Region::Latch(id) => blocks + loops + id.index(),
            Region::Exit => blocks + 2 * loops,
        })
    }

    pub fn get(&self, region: RegionId) -> Region {
        let loops = self.latches.len();
        match region.index().checked_sub(self.input.graph.len()) {
            None => Region::Block(BlockId::new(region.index())),
            Some(index) if index < loops => Region::Loop(LoopId::new(index)),
            Some(index) if index < 2 * loops => Region::Latch(LoopId::new(index - loops)),
            Some(_) => Region::Exit,
        }
    }

    pub fn order(&self) -> &[RegionId] {
        &self.order
    }

    /// The first block of a block or loop. Siblings sorted by it are in topological order.
    pub fn first_block(&self, region: RegionId) -> Option<BlockId> {
        match self.get(region) {
            Region::Block(block) => Some(block),
            Region::Loop(id) => Some(self.input.nest.loops[id].entries[0]),
            Region::Latch(_) | Region::Exit => None,
        }
    }

    pub fn latch(&self, id: LoopId) -> Option<BlockId> {
        self.latches[id]
    }

    pub fn set_latches(&mut self, latches: IndexVec<LoopId, Option<BlockId>>) {
        self.latches = latches;
        let mut order = std::mem::take(&mut self.order);
        order.retain(
            |&region| !matches!(self.get(region), Region::Block(block) if self.of_block(block) != region),
        );
        self.order = order;
    }

    /// The region of a block. A continue target that is not its loop's header counts as that loop's latch.
    pub fn of_block(&self, block: BlockId) -> RegionId {
        let nest = &self.input.nest;
        let latch_of = nest.innermost[block].filter(|&id| self.latches[id] == Some(block));
        self.id(latch_of.filter(|_| nest.headed[block].is_none()).map_or(Region::Block(block), Region::Latch))
    }

    /// The block with all back edges of a natural loop, if there is just one.
    pub fn only_back_edge(&self, id: LoopId) -> Option<BlockId> {
        let header = self.input.nest.loops[id].header()?;
        let mut sources = self.input.graph.latches(self.input.dominators, header);
        sources.next().filter(|&first| sources.all(|other| other == first))
    }

    /// The region that an edge leads to. That is the latch for a back edge, and the loop as a whole for an edge
    /// that enters one.
    pub fn edge_target(&self, from: BlockId, to: BlockId) -> RegionId {
        let Input { dominators, nest, .. } = self.input;
        match (nest.headed[to], nest.dispatched[to]) {
            (Some(id), _) if dominators.contains(to, from) => self.id(Region::Latch(id)),
            (_, Some(id)) if to <= from => self.id(Region::Latch(id)),
            (_, Some(id)) if dominators.find_in(&nest.loops[id].entries, from).is_none() => {
                self.id(Region::Loop(id))
            }
            _ => self.entered_at(to),
        }
    }

    /// The block, or the natural loop that it heads.
    pub fn entered_at(&self, block: BlockId) -> RegionId {
        self.input.nest.headed[block].map_or_else(|| self.of_block(block), |id| self.id(Region::Loop(id)))
    }

    /// The source of each edge into each region.
    pub fn sources(&self) -> Lists<RegionId, RegionId> {
        let graph = self.input.graph;
        let mut edges = Vec::with_capacity(2 * graph.len());
        for from in graph.ids() {
            let source = self.of_block(from);
            edges.extend(graph.successors(from).iter().map(|&to| (self.edge_target(from, to), source)));
            if graph.successors(from).is_empty() && self.input.options.rules.single_exit {
                edges.push((self.id(Region::Exit), source));
            }
        }
        Lists::new(self.count(), edges)
    }

    /// The dominator tree, with each loop put in above its entries.
    pub fn dominators(&self) -> IndexVec<RegionId, Option<RegionId>> {
        let Input { graph, dominators, nest, .. } = self.input;
        let mut parents = index_vec![None; self.count()];
        for block in graph.ids() {
            let mut parent = dominators.parent(block).map(|parent| self.id(Region::Block(parent)));
            for id in [nest.dispatched[block], nest.headed[block]].into_iter().flatten() {
                let region = self.id(Region::Loop(id));
                parents[region] = parent.replace(region);
                parents[self.id(Region::Latch(id))] = parent;
            }
            parents[self.id(Region::Block(block))] = parent;
        }
        parents[self.id(Region::Exit)] = Some(RegionId::new(0));
        parents
    }
}
