//! Builds the web of a function, with its slots in SSA form as in Cytron et al.
//!
//! That happens on the side: LLVM's own utilities would insert phis of handles before we know whether they can be
//! removed again.

use index_vec::{IndexVec, index_vec};
use smallvec::{SmallVec, smallvec};

use super::slots::{CellId, HandleSites, SlotAccess};
use crate::ir::{BlockId, Cfg, Inst, Lists, Opcode, Tree};
use crate::utils::handles::web::{Flow, NodeId, Web};

pub fn build_web(cfg: &Cfg, dominators: &Tree<BlockId>, sites: &HandleSites) -> Web {
    let is_load = |inst: &Inst| inst.opcode() == Opcode::Load;
    let mut web = Web::new(sites.accesses.keys().copied().filter(is_load).collect(), false);
    let mut events = Vec::with_capacity(sites.events.len());
    let mut tables: IndexVec<_, Vec<Inst>> = sites.slots.iter().map(|_| Vec::new()).collect();
    for &inst in &sites.events {
        let access = sites.accesses.get(&inst);
        let has_node = inst.is_merge() || (is_load(&inst) && access.is_some());
        let node = if has_node { Some(web.node_of(inst.value())) } else { None };
        // A load in dead code gets no input, and so is undefined.
        let (Some(access), Some(block)) = (access, cfg.id(inst.block())) else { continue };
        if sites.slots[access.slot].table.is_some() {
            tables[access.slot].push(inst);
        } else {
            events.push((block, Event { inst, opcode: inst.opcode(), access, node }));
        }
    }
    for accesses in tables.into_iter().filter(|accesses| !accesses.is_empty()) {
        let (loads, mut stores): (Vec<Inst>, Vec<Inst>) = accesses.into_iter().partition(is_load);
        stores.retain(|store| store.opcode() == Opcode::Store);
        web.add_memory(&loads, stores);
    }
    let events = Lists::new(cfg.len(), events);
    let joins = place_joins(&mut web, cfg, dominators, sites.cell_count, &events);
    rename(&mut web, cfg, dominators, sites.cell_count, &events, &joins);
    web.connect(|block| cfg.id(block).is_some());
    web
}

/// A join for each cell in the iterated dominance frontier of its stores, where a load may see it.
fn place_joins(
    web: &mut Web,
    cfg: &Cfg,
    dominators: &Tree<BlockId>,
    cell_count: usize,
    events: &Events,
) -> Lists<BlockId, (CellId, NodeId)> {
    // A cell that is only read after one dominating store, or after a store in the same block, needs none.
    let mut writers: IndexVec<CellId, SmallVec<[BlockId; 2]>> = index_vec![SmallVec::new(); cell_count];
    let mut readers = writers.clone();
    for (block, event) in cfg.ids().flat_map(|block| events[block].iter().map(move |event| (block, event))) {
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
        [only] => readers[cell].iter().any(|&reader| reader == only || !dominators.contains(only, reader)),
        _ => !readers[cell].is_empty(),
    };
    let frontiers = std::cell::LazyCell::new(|| frontiers(cfg, dominators));
    let mut joins = Vec::new();
    let mut last_reached = cfg.table(None);
    let mut last_joined = cfg.table(None);
    for cell in writers.indices().filter(needs_joins) {
        // Pairs of a block in the frontier, and one whose value flows there.
        let mut work = writers[cell].to_vec();
        let mut flows = Vec::new();
        while let Some(block) = work.pop() {
            for &to in &frontiers[block] {
                flows.push((to, block));
                if last_reached[to].replace(cell) != Some(cell) {
                    work.push(to);
                }
            }
        }
        flows.sort_unstable();
        let mut positions: Vec<u32> =
            readers[cell].iter().map(|&reader| dominators.position(reader)).collect();
        positions.sort_unstable();
        let dominates_reader = |&block: &BlockId| {
            let span = dominators.span(block);
            positions.get(positions.partition_point(|&at| at < span.start)).is_some_and(|&at| at < span.end)
        };
        work.extend(flows.iter().map(|&(to, _)| to).filter(dominates_reader));
        while let Some(to) = work.pop() {
            if last_reached[to] == Some(cell) && last_joined[to].replace(cell) != Some(cell) {
                joins.push((to, (cell, add_join(web, cfg, to))));
                let flowing = flows[flows.partition_point(|flow| flow.0 < to)..].iter();
                work.extend(flowing.take_while(|flow| flow.0 == to).map(|flow| flow.1));
            }
        }
    }
    Lists::new(cfg.len(), joins)
}

fn rename(
    web: &mut Web,
    cfg: &Cfg,
    dominators: &Tree<BlockId>,
    cell_count: usize,
    events: &Events,
    joins: &Lists<BlockId, (CellId, NodeId)>,
) {
    let mut current: IndexVec<CellId, NodeId> = index_vec![Web::UNDEFINED; cell_count];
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
            let inst = event.inst;
            let cells = &event.access.cells;
            if let Some(load) = event.node {
                let ((last, _), others) = cells.split_last().expect("an access reaches a cell");
                let choose = |rest, &(cell, offset): &(CellId, u64)| {
                    web.push(Flow::Indexed(inst, offset), smallvec![current[cell], rest])
                };
                let input = others.iter().rev().fold(current[*last], choose);
                web.nodes[load].inputs = smallvec![input];
                continue;
            }
            let stored =
                if event.opcode == Opcode::Store { web.node_of(inst.operand(0)) } else { Web::UNDEFINED };
            for &(cell, offset) in cells {
                let node = if event.reads() {
                    web.push(Flow::Indexed(inst, offset), smallvec![stored, current[cell]])
                } else {
                    stored
                };
                set(&mut current, cell, node);
            }
        }
        for &to in cfg.successors(block).iter().filter(|&&to| !joins[to].is_empty()) {
            let sources = cfg.predecessors(to);
            let edges =
                sources.partition_point(|&from| from < block)..sources.partition_point(|&from| from <= block);
            joins[to]
                .iter()
                .for_each(|&(cell, join)| web.nodes[join].inputs[edges.clone()].fill(current[cell]));
        }
    }
}

/// A join's inputs are those of the reachable predecessors, in their order, and then those of the dead ones.
fn add_join(web: &mut Web, cfg: &Cfg, block: BlockId) -> NodeId {
    let live = cfg.predecessors(block).iter().map(|&from| cfg.terminator(from));
    let dead =
        cfg.block(block).predecessors().filter(|&from| cfg.id(from).is_none()).map(|from| from.terminator());
    let carriers: Vec<Inst> = live.chain(dead).collect();
    let join = web.push(Flow::Join(cfg.block(block)), smallvec![Web::UNDEFINED; carriers.len()]);
    web.nodes[join].carriers = carriers;
    join
}

#[derive(Clone, Copy)]
struct Event<'s> {
    inst: Inst,
    opcode: Opcode,
    access: &'s SlotAccess,
    /// The node of a load.
    node: Option<NodeId>,
}

type Events<'s> = Lists<BlockId, Event<'s>>;

impl Event<'_> {
    /// A store by a run-time index keeps what the other cells held.
    fn reads(&self) -> bool {
        self.opcode == Opcode::Load || (self.opcode == Opcode::Store && self.access.cells.len() > 1)
    }
}

/// Dominance frontiers, as in Cooper, Harvey and Kennedy. LLVM's iterated frontiers walk a whole subtree for each cell.
fn frontiers(cfg: &Cfg, dominators: &Tree<BlockId>) -> Lists<BlockId, BlockId> {
    let mut pairs = Vec::new();
    let mut last_added = cfg.table(None);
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
