//! Which blocks each loop construct must hold.
//!
//! It starts from LLVM's natural loops and grows them in two ways:
//!
//! - Siblings in the dominator tree that reach each other are an irreducible cycle. They become the
//!   entries of one loop with a dispatching header. That header takes their place under their common
//!   dominator, so every block still dominates what it did.
//! - A loop holds each use of a convergence token that it defines, and all paths there.

use index_vec::{IndexVec, define_index_type};

use super::survey::Survey;
use crate::ir::{BlockId, Cfg, Error, MAX_NESTING, NaturalLoops, Result, Tree};

define_index_type! {
    pub struct LoopId = u32;
}

pub struct Loop {
    /// In rising order. A natural loop has one: its header.
    pub entries: smallvec::SmallVec<[BlockId; 2]>,
    pub parent: Option<LoopId>,
    /// How many levels were absorbed into it; a lower bound on the depth of its nest.
    height: usize,
    /// The last call of `absorb` for which it was around the growing loop.
    around_in: usize,
}

impl Loop {
    pub fn header(&self) -> Option<BlockId> {
        (self.entries.len() == 1).then(|| self.entries[0])
    }
}

pub struct LoopNest {
    pub loops: IndexVec<LoopId, Loop>,
    pub innermost: IndexVec<BlockId, Option<LoopId>>,
    /// The natural loop whose header the block is.
    pub headed: IndexVec<BlockId, Option<LoopId>>,
    /// The irreducible loop of which the block is an entry.
    pub dispatched: IndexVec<BlockId, Option<LoopId>>,
    absorptions: usize,
}

impl LoopNest {
    pub fn new(
        cfg: &Cfg,
        dominators: &Tree<BlockId>,
        natural: &NaturalLoops,
        survey: &Survey,
    ) -> Result<Self> {
        let none = cfg.table(None);
        let mut nest = Self {
            loops: IndexVec::new(),
            innermost: none.clone(),
            headed: none.clone(),
            dispatched: none,
            absorptions: 0,
        };
        for block in cfg.ids() {
            nest.innermost[block] = natural.enclosing(block).and_then(|header| nest.headed[header]);
            if natural.is_header(block) {
                nest.headed[block] = Some(nest.add(&[block], nest.innermost[block]));
                nest.innermost[block] = nest.headed[block];
            }
        }
        // Inner loops first, so that an outer one absorbs each as a whole.
        for entries in irreducible_cycles(cfg, dominators).iter().rev() {
            let id = nest.add(entries, natural.enclosing(entries[0]).and_then(|header| nest.headed[header]));
            entries.iter().for_each(|&entry| nest.dispatched[entry] = Some(id));
            let is_inside = |block| dominators.find_in(entries, block).is_some();
            nest.absorb(cfg, id, entries.to_vec(), is_inside, |_| &[])?;
        }
        for block in cfg.ids().rev().filter(|&block| !survey.token_users[block].is_empty()) {
            if let Some(id) = nest.innermost[block] {
                nest.absorb(
                    cfg,
                    id,
                    survey.token_users[block].to_vec(),
                    |_| true,
                    |block| &survey.token_users[block],
                )?;
            }
        }
        Ok(nest)
    }

    fn add(&mut self, entries: &[BlockId], parent: Option<LoopId>) -> LoopId {
        self.loops.push(Loop { entries: entries.into(), parent, height: 0, around_in: 0 })
    }

    /// The loops around a block, innermost first.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost[block], |&id| self.loops[id].parent)
    }

    /// Grows a loop backwards from `work` until it meets itself. A block brings its `dependents` along.
    fn absorb<'a>(
        &mut self,
        cfg: &Cfg,
        growing: LoopId,
        mut work: Vec<BlockId>,
        may_enter: impl Fn(BlockId) -> bool,
        dependents: impl Fn(BlockId) -> &'a [BlockId],
    ) -> Result {
        self.absorptions += 1;
        let mut outer = self.loops[growing].parent;
        while let Some(id) = outer {
            self.loops[id].around_in = self.absorptions;
            outer = self.loops[id].parent;
        }
        while let Some(block) = work.pop() {
            if !may_enter(block) {
                continue;
            }
            match self.around(block).take_while(|&id| self.loops[id].around_in != self.absorptions).last() {
                Some(id) if id == growing => {}
                Some(id) => {
                    self.loops[id].parent = Some(growing);
                    self.loops[growing].height = self.loops[growing].height.max(self.loops[id].height + 1);
                    work.extend(self.loops[id].entries.iter().flat_map(|&entry| cfg.predecessors(entry)));
                }
                None => {
                    self.innermost[block] = Some(growing);
                    work.extend(cfg.predecessors(block).iter().chain(dependents(block)));
                }
            }
        }
        if self.loops[growing].height >= MAX_NESTING {
            return Err(Error::at(cfg.function(), format!("loops nest more than {MAX_NESTING} deep")));
        }
        Ok(())
    }
}

/// The strongly connected sets of siblings, each standing for its subtree, ordered by their first block.
///
/// This is the second half of Kosaraju's algorithm; the ids' reverse postorder is the first. LLVM's
/// `CycleInfo` finds these cycles too, but in time proportional to blocks times nested cycles.
fn irreducible_cycles(cfg: &Cfg, dominators: &Tree<BlockId>) -> Vec<Vec<BlockId>> {
    let mut taken = cfg.table(false);
    let mut cycles = Vec::new();
    for first in cfg.ids() {
        if taken[first] || cfg.retreating(first).iter().all(|&from| dominators.contains(first, from)) {
            continue;
        }
        let siblings = dominators.children(dominators.parent(first).expect("the entry is on no cycle"));
        let mut entries = vec![first];
        let mut next = 0;
        while let Some(&entry) = entries.get(next) {
            next += 1;
            for sibling in
                cfg.predecessors(entry).iter().filter_map(|&from| dominators.find_in(siblings, from))
            {
                if sibling > first && !std::mem::replace(&mut taken[sibling], true) {
                    entries.push(sibling);
                }
            }
        }
        entries.sort_unstable();
        cycles.push(entries);
    }
    cycles
}
