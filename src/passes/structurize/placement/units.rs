//! Numbers the things that are placed, and says which of them each edge leads to.

use index_vec::{IndexVec, define_index_type, index_vec};

use crate::ir::{BlockId, Lists};
use crate::passes::structure::Form;
use crate::passes::structurize::Input;
use crate::passes::structurize::nest::LoopId;

define_index_type! {
    pub struct UnitId = u32;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Block(BlockId),
    /// A loop seen from outside.
    Loop(LoopId),
    /// Where a loop's iterations end.
    Latch(LoopId),
    /// The one return of `form=strict`.
    Exit,
}

pub struct Units<'a> {
    input: &'a Input<'a>,
    /// The units in use: blocks and loops in topological order, then latches and the exit.
    order: Vec<UnitId>,
    /// The block that is each loop's continue target, if one of the input's can be.
    latches: IndexVec<LoopId, Option<BlockId>>,
}

impl<'a> Units<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        let nest = &input.nest;
        let mut units = Self { input, order: Vec::new(), latches: index_vec![None; nest.loops.len()] };
        let starting_at = |block: BlockId| {
            let cycle = nest.dispatched[block].filter(|&id| nest.loops[id].entries[0] == block);
            [cycle.map(Unit::Loop), nest.headed[block].map(Unit::Loop), Some(Unit::Block(block))]
        };
        let exit = (input.options.form == Form::Strict).then_some(Unit::Exit);
        let all =
            input.cfg.ids().flat_map(starting_at).flatten().chain(nest.loops.indices().map(Unit::Latch));
        units.order = all.chain(exit).map(|unit| units.id(unit)).collect();
        units
    }

    pub fn count(&self) -> usize {
        self.id(Unit::Exit).index() + 1
    }

    pub fn id(&self, unit: Unit) -> UnitId {
        let (blocks, loops) = (self.input.cfg.len(), self.latches.len());
        UnitId::new(match unit {
            Unit::Block(block) => block.index(),
            Unit::Loop(id) => blocks + id.index(),
            Unit::Latch(id) => blocks + loops + id.index(),
            Unit::Exit => blocks + 2 * loops,
        })
    }

    pub fn get(&self, unit: UnitId) -> Unit {
        let loops = self.latches.len();
        match unit.index().checked_sub(self.input.cfg.len()) {
            None => Unit::Block(BlockId::new(unit.index())),
            Some(index) if index < loops => Unit::Loop(LoopId::new(index)),
            Some(index) if index < 2 * loops => Unit::Latch(LoopId::new(index - loops)),
            Some(_) => Unit::Exit,
        }
    }

    pub fn order(&self) -> &[UnitId] {
        &self.order
    }

    /// The first block of a block or loop. Siblings sorted by it are in topological order.
    pub fn first_block(&self, unit: UnitId) -> Option<BlockId> {
        match self.get(unit) {
            Unit::Block(block) => Some(block),
            Unit::Loop(id) => Some(self.input.nest.loops[id].entries[0]),
            Unit::Latch(_) | Unit::Exit => None,
        }
    }

    pub fn latch(&self, id: LoopId) -> Option<BlockId> {
        self.latches[id]
    }

    pub fn set_latches(&mut self, latches: IndexVec<LoopId, Option<BlockId>>) {
        self.latches = latches;
        let mut order = std::mem::take(&mut self.order);
        order.retain(|&unit| !matches!(self.get(unit), Unit::Block(block) if self.of_block(block) != unit));
        self.order = order;
    }

    /// The unit that stands for a block: its loop's latch if it is that, and not the header too.
    pub fn of_block(&self, block: BlockId) -> UnitId {
        let nest = &self.input.nest;
        let latch_of = nest.innermost[block].filter(|&id| self.latches[id] == Some(block));
        self.id(latch_of.filter(|_| nest.headed[block].is_none()).map_or(Unit::Block(block), Unit::Latch))
    }

    /// The block with all back edges of a natural loop, if there is just one.
    pub fn only_back_edge(&self, id: LoopId) -> Option<BlockId> {
        let header = self.input.nest.loops[id].header()?;
        let retreating = self.input.cfg.retreating(header).iter().copied();
        let mut sources = retreating.filter(|&from| self.input.dominators.contains(header, from));
        sources.next().filter(|&first| sources.all(|other| other == first))
    }

    /// The unit at which the edge next meets code, or at which it is dispatched.
    pub fn destination(&self, from: BlockId, to: BlockId) -> UnitId {
        let Input { dominators, nest, .. } = self.input;
        match (nest.headed[to], nest.dispatched[to]) {
            (Some(id), _) if dominators.contains(to, from) => self.id(Unit::Latch(id)),
            (_, Some(id)) if to <= from => self.id(Unit::Latch(id)),
            (_, Some(id)) if dominators.find_in(&nest.loops[id].entries, from).is_none() => {
                self.id(Unit::Loop(id))
            }
            _ => self.entered_at(to),
        }
    }

    /// The block, or the natural loop that it heads.
    pub fn entered_at(&self, block: BlockId) -> UnitId {
        self.input.nest.headed[block].map_or_else(|| self.of_block(block), |id| self.id(Unit::Loop(id)))
    }

    /// The source of each edge into each unit.
    pub fn sources(&self) -> Lists<UnitId, UnitId> {
        let cfg = self.input.cfg;
        let mut edges = Vec::with_capacity(2 * cfg.len());
        for from in cfg.ids() {
            let source = self.of_block(from);
            edges.extend(cfg.successors(from).iter().map(|&to| (self.destination(from, to), source)));
            if cfg.successors(from).is_empty() && self.input.options.form == Form::Strict {
                edges.push((self.id(Unit::Exit), source));
            }
        }
        Lists::new(self.count(), edges)
    }

    /// The dominator tree, with each loop put in above its entries.
    pub fn dominators(&self) -> IndexVec<UnitId, Option<UnitId>> {
        let Input { cfg, dominators, nest, .. } = self.input;
        let mut parents = index_vec![None; self.count()];
        for block in cfg.ids() {
            let mut parent = dominators.parent(block).map(|parent| self.id(Unit::Block(parent)));
            for id in [nest.dispatched[block], nest.headed[block]].into_iter().flatten() {
                let unit = self.id(Unit::Loop(id));
                parents[unit] = parent.replace(unit);
                parents[self.id(Unit::Latch(id))] = parent;
            }
            parents[self.id(Unit::Block(block))] = parent;
        }
        parents[self.id(Unit::Exit)] = Some(UnitId::new(0));
        parents
    }
}
