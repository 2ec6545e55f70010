//! How handles flow through slots, phis and selects.
//!
//! Slots are put in SSA form as in Cytron et al., but on the side: LLVM's own utilities would insert
//! phis of handles before we know whether they can be removed again.

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::slots::{Access, CellId, HandleSites, SlotId};
use crate::ir::{BlockId, Cfg, Inst, Kind, Lists, Opcode, Tree, Value};
use crate::target::handles::{self, Creation};

define_index_type! {
    pub struct NodeId = u32;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Undefined,
    /// A handle from anywhere else.
    Leaf(Value),
    /// A call that derives a handle from its input.
    Derived(Inst),
    /// A load, which gives its input.
    Load(Inst),
    /// A phi or a select in the IR.
    Merge(Inst),
    /// The phi that a cell needs. It has an input for each predecessor.
    Join(BlockId),
    /// The first input if the run-time offset of this access is that number, else the second.
    Choice(Inst, u64),
    /// Any of its inputs, which are all that is stored in a slot that is a [`Table`](super::slots::Table).
    Table,
}

pub struct Node {
    pub shape: Shape,
    pub inputs: SmallVec<[NodeId; 2]>,
}

pub struct Web {
    pub nodes: IndexVec<NodeId, Node>,
    ids: FxHashMap<Value, NodeId>,
}

impl Web {
    pub const UNDEFINED: NodeId = NodeId::from_raw_unchecked(0);

    pub fn new(cfg: &Cfg, dominators: &Tree<BlockId>, sites: &HandleSites) -> Self {
        let undefined = Node { shape: Shape::Undefined, inputs: SmallVec::new() };
        let mut web = Self { nodes: index_vec![undefined], ids: FxHashMap::default() };
        let mut events = Vec::with_capacity(sites.events.len());
        for &inst in &sites.events {
            let (opcode, access) = (inst.opcode(), sites.accesses.get(&inst));
            let shape = match opcode {
                Opcode::Phi | Opcode::Select => Some(Shape::Merge(inst)),
                Opcode::Load if access.is_some() => Some(Shape::Load(inst)),
                _ => None,
            };
            // In dead code they keep no input, and so are undefined.
            let node = shape.map(|shape| web.push(shape, SmallVec::new()));
            web.ids.extend(node.map(|node| (inst.value(), node)));
            events.extend(
                access.and_then(|access| Some((cfg.id(inst.block())?, Event { inst, opcode, access, node }))),
            );
        }
        for &merge in sites.merges.iter().filter(|merge| cfg.id(merge.block()).is_some()) {
            let inputs = if merge.is_phi() {
                merge
                    .incoming()
                    .map(|(value, from)| cfg.id(from).map_or(Self::UNDEFINED, |_| web.node_of(value)))
                    .collect()
            } else {
                merge.operands().skip(1).map(|value| web.node_of(value)).collect()
            };
            web.nodes[web.ids[&merge.value()]].inputs = inputs;
        }
        let mut tables: FxHashMap<SlotId, NodeId> = FxHashMap::default();
        for (_, event) in events.extract_if(.., |(_, event)| sites.slots[event.access.slot].table.is_some()) {
            let table =
                *tables.entry(event.access.slot).or_insert_with(|| web.push(Shape::Table, SmallVec::new()));
            if let Some(load) = event.node {
                web.nodes[load].inputs.push(table);
            } else if event.opcode == Opcode::Store {
                let stored = web.node_of(event.inst.operand(0));
                web.nodes[table].inputs.push(stored);
            }
        }
        let events = Lists::new(cfg.len(), events);
        let joins = web.place_joins(cfg, dominators, sites.cell_count, &events);
        web.rename(cfg, dominators, sites.cell_count, &events, &joins);
        web
    }

    pub fn find(&self, value: Value) -> Option<NodeId> {
        self.ids.get(&value).copied()
    }

    fn push(&mut self, shape: Shape, inputs: SmallVec<[NodeId; 2]>) -> NodeId {
        self.nodes.push(Node { shape, inputs })
    }

    fn node_of(&mut self, mut value: Value) -> NodeId {
        let mut derived: SmallVec<[Inst; 2]> = SmallVec::new();
        let mut node = loop {
            if let Some(node) =
                self.find(value).or((value.kind() == Kind::Undefined).then_some(Self::UNDEFINED))
            {
                break node;
            }
            let Some((call, Creation::Derived { inner })) =
                value.as_inst().and_then(|inst| Some((inst, handles::creation(inst)?)))
            else {
                let leaf = self.push(Shape::Leaf(value), SmallVec::new());
                self.ids.insert(value, leaf);
                break leaf;
            };
            derived.push(call);
            value = call.operand(inner);
        };
        for call in derived.into_iter().rev() {
            node = self.push(Shape::Derived(call), smallvec![node]);
            self.ids.insert(call.value(), node);
        }
        node
    }

    /// A join for each cell in the iterated dominance frontier of its stores, where a load may see it.
    fn place_joins(
        &mut self,
        cfg: &Cfg,
        dominators: &Tree<BlockId>,
        cell_count: usize,
        events: &Events,
    ) -> Lists<BlockId, (CellId, NodeId)> {
        // A cell that is only read after one dominating store, or after a store in the same block, needs none.
        let mut writers: IndexVec<CellId, SmallVec<[BlockId; 2]>> = index_vec![SmallVec::new(); cell_count];
        let mut readers = writers.clone();
        for (block, event) in
            cfg.ids().flat_map(|block| events[block].iter().map(move |event| (block, event)))
        {
            for &(cell, _) in &event.access.cells {
                let is_written_here = writers[cell].last() == Some(&block);
                if !is_written_here && event.reads() {
                    readers[cell].push(block);
                }
                if !is_written_here && event.opcode != Opcode::Load {
                    writers[cell].push(block);
                }
            }
        }
        let needs_joins = |&cell: &CellId| match writers[cell][..] {
            [only] => {
                readers[cell].iter().any(|&reader| reader == only || !dominators.contains(only, reader))
            }
            _ => !readers[cell].is_empty(),
        };
        let frontiers = std::cell::LazyCell::new(|| frontiers(cfg, dominators));
        let mut joins = Vec::new();
        let (mut last_reached, mut last_joined) = (cfg.table(None), cfg.table(None));
        for cell in writers.indices().filter(needs_joins) {
            // Pairs of a block in the frontier, and one whose value flows there.
            let (mut work, mut flows) = (writers[cell].to_vec(), Vec::new());
            while let Some(block) = work.pop() {
                for &to in &frontiers[block] {
                    flows.push((to, block));
                    work.extend((last_reached[to].replace(cell) != Some(cell)).then_some(to));
                }
            }
            flows.sort_unstable();
            let mut positions: Vec<u32> =
                readers[cell].iter().map(|&reader| dominators.position(reader)).collect();
            positions.sort_unstable();
            let dominates_reader = |&block: &BlockId| {
                let span = dominators.span(block);
                positions
                    .get(positions.partition_point(|&at| at < span.start))
                    .is_some_and(|&at| at < span.end)
            };
            work.extend(flows.iter().map(|&(to, _)| to).filter(dominates_reader));
            while let Some(to) = work.pop() {
                if last_reached[to] == Some(cell) && last_joined[to].replace(cell) != Some(cell) {
                    let inputs = smallvec![Self::UNDEFINED; cfg.predecessors(to).len()];
                    joins.push((to, (cell, self.push(Shape::Join(to), inputs))));
                    let flowing = flows[flows.partition_point(|flow| flow.0 < to)..].iter();
                    work.extend(flowing.take_while(|flow| flow.0 == to).map(|flow| flow.1));
                }
            }
        }
        Lists::new(cfg.len(), joins)
    }

    fn rename(
        &mut self,
        cfg: &Cfg,
        dominators: &Tree<BlockId>,
        cell_count: usize,
        events: &Events,
        joins: &Lists<BlockId, (CellId, NodeId)>,
    ) {
        let mut current: IndexVec<CellId, NodeId> = index_vec![Self::UNDEFINED; cell_count];
        let mut undo: Vec<(BlockId, CellId, NodeId)> = Vec::new();
        for &block in dominators.preorder() {
            while let Some((_, cell, old)) = undo.pop_if(|entry| !dominators.contains(entry.0, block)) {
                current[cell] = old;
            }
            let mut set = |current: &mut IndexVec<CellId, NodeId>, cell, node| {
                undo.push((block, cell, std::mem::replace(&mut current[cell], node)))
            };
            joins[block].iter().for_each(|&(cell, join)| set(&mut current, cell, join));
            for event in &events[block] {
                let (inst, cells) = (event.inst, &event.access.cells);
                if let Some(load) = event.node {
                    let ((last, _), others) = cells.split_last().expect("an access reaches a cell");
                    let choose = |rest, &(cell, offset): &(CellId, u64)| {
                        self.push(Shape::Choice(inst, offset), smallvec![current[cell], rest])
                    };
                    let input = others.iter().rev().fold(current[*last], choose);
                    self.nodes[load].inputs = smallvec![input];
                    continue;
                }
                let stored = if event.opcode == Opcode::Store {
                    self.node_of(inst.operand(0))
                } else {
                    Self::UNDEFINED
                };
                for &(cell, offset) in cells {
                    let node = if event.reads() {
                        self.push(Shape::Choice(inst, offset), smallvec![stored, current[cell]])
                    } else {
                        stored
                    };
                    set(&mut current, cell, node);
                }
            }
            for &to in cfg.successors(block).iter().filter(|&&to| !joins[to].is_empty()) {
                let sources = cfg.predecessors(to);
                let edges = sources.partition_point(|&from| from < block)
                    ..sources.partition_point(|&from| from <= block);
                joins[to]
                    .iter()
                    .for_each(|&(cell, join)| self.nodes[join].inputs[edges.clone()].fill(current[cell]));
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Event<'s> {
    inst: Inst,
    opcode: Opcode,
    access: &'s Access,
    /// That of a load.
    node: Option<NodeId>,
}

type Events<'s> = Lists<BlockId, Event<'s>>;

impl Event<'_> {
    /// A store by a run-time index keeps what the other cells held.
    fn reads(&self) -> bool {
        self.opcode == Opcode::Load || (self.opcode == Opcode::Store && self.access.cells.len() > 1)
    }
}

/// As in Cooper, Harvey and Kennedy. LLVM's iterated frontiers walk a whole subtree for each cell.
fn frontiers(cfg: &Cfg, dominators: &Tree<BlockId>) -> Lists<BlockId, BlockId> {
    let (mut pairs, mut last_added) = (Vec::new(), cfg.table(None));
    for join in cfg.ids().filter(|&block| cfg.predecessors(block).len() > 1) {
        for &from in cfg.predecessors(join) {
            let is_new = |&block: &BlockId| {
                Some(block) != dominators.parent(join) && last_added[block].replace(join) != Some(join)
            };
            pairs.extend(dominators.ancestors(from).take_while(is_new).map(|block| (block, join)));
        }
    }
    Lists::new(cfg.len(), pairs)
}
