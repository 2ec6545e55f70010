//! Which blocks each loop construct must hold.
//!
//! It starts from the caller's natural loops and grows them in two ways:
//!
//! - Siblings in the dominator tree that reach each other are an irreducible cycle. They become the
//!   entries of one loop with a dispatching header. That header takes their place under their common
//!   dominator, so every block still dominates what it did.
//! - A loop holds each use of a convergence token that it defines, and all paths there.

use index_vec::{IndexVec, define_index_type};

use crate::graph::Graph;
use crate::graph::{BlockId, Lists, Tree};
use crate::{Error, Function};

define_index_type! {
    /// A loop construct.
    pub struct LoopId = u32;
}

/// A natural loop, or an irreducible cycle that becomes a loop.
#[derive(Debug)]
pub struct Loop {
    /// In rising order. A natural loop has one: its header.
    pub entries: smallvec::SmallVec<[BlockId; 2]>,
    /// The loop directly around it.
    pub parent: Option<LoopId>,
    /// How many levels were absorbed into it; a lower bound on the depth of its nest.
    height: usize,
    /// Equal to `LoopNest::absorptions` while `absorb` grows a loop inside this one.
    around_in: usize,
}

impl Loop {
    /// The header of a natural loop. `None` for an irreducible one.
    pub fn header(&self) -> Option<BlockId> {
        (self.entries.len() == 1).then(|| self.entries[0])
    }
}

/// The forest of loop constructs, and the blocks that each must hold.
#[derive(Debug)]
pub struct LoopNest {
    /// The natural loops in the order of their headers, then the irreducible ones.
    pub loops: IndexVec<LoopId, Loop>,
    /// The innermost loop that must hold the block.
    pub innermost: IndexVec<BlockId, Option<LoopId>>,
    /// The natural loop whose header the block is.
    pub headed: IndexVec<BlockId, Option<LoopId>>,
    /// The irreducible loop of which the block is an entry.
    pub dispatched: IndexVec<BlockId, Option<LoopId>>,
    /// Counts the calls of `absorb`, so that marks from earlier calls need no clearing.
    absorptions: usize,
    max_depth: usize,
}

impl LoopNest {
    pub(crate) fn new(function: Function, max_depth: usize) -> Result<Self, Error> {
        let Function { graph, dominators, loops: natural, token_uses, .. } = function;
        if natural.depth() > max_depth {
            return Err(Error::LoopsTooDeep { limit: max_depth });
        }
        let none = graph.table(None);
        let mut nest = Self {
            loops: IndexVec::new(),
            innermost: none.clone(),
            headed: none.clone(),
            dispatched: none,
            absorptions: 0,
            max_depth,
        };
        for block in graph.ids() {
            nest.innermost[block] = natural.enclosing(block).and_then(|header| nest.headed[header]);
            if natural.is_header(block) {
                nest.headed[block] = Some(nest.add(&[block], nest.innermost[block]));
                nest.innermost[block] = nest.headed[block];
            }
        }
        // Inner loops first, so that an outer one absorbs each as a whole.
        for entries in irreducible_cycles(graph, dominators).iter().rev() {
            let id = nest.add(entries, natural.enclosing(entries[0]).and_then(|header| nest.headed[header]));
            entries.iter().for_each(|&entry| nest.dispatched[entry] = Some(id));
            let is_inside = |block| dominators.find_in(entries, block).is_some();
            nest.absorb(graph, id, entries.to_vec(), is_inside, |_| &[])?;
        }
        let token_users = Lists::new(graph.len(), token_uses.iter().copied());
        for block in graph.ids().rev().filter(|&block| !token_users[block].is_empty()) {
            if let Some(id) = nest.innermost[block] {
                nest.absorb(graph, id, token_users[block].to_vec(), |_| true, |block| &token_users[block])?;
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

    /// Adds the blocks in `work` to the loop `growing`, and then their predecessors, until the walk meets blocks
    /// that the loop already holds. Another loop on the way becomes its child. The walk stays in the blocks
    /// that `may_enter` allows, and with each block it also adds that block's `dependents`.
    fn absorb<'a>(
        &mut self,
        graph: &Graph,
        growing: LoopId,
        mut work: Vec<BlockId>,
        may_enter: impl Fn(BlockId) -> bool,
        dependents: impl Fn(BlockId) -> &'a [BlockId],
    ) -> Result<(), Error> {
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
                    work.extend(self.loops[id].entries.iter().flat_map(|&entry| graph.predecessors(entry)));
                }
                None => {
                    self.innermost[block] = Some(growing);
                    work.extend(graph.predecessors(block).iter().chain(dependents(block)));
                }
            }
        }
        if self.loops[growing].height >= self.max_depth {
            return Err(Error::LoopsTooDeep { limit: self.max_depth });
        }
        Ok(())
    }
}

/// The entries of each irreducible cycle, ordered by their first block. They are the strongly connected
/// components among siblings in the dominator tree, where an edge from a subtree counts as one from its root.
///
/// This is the second half of Kosaraju's algorithm; the ids' reverse postorder is the first. LLVM's
/// `CycleInfo` finds these cycles too, but in time proportional to blocks times nested cycles.
fn irreducible_cycles(graph: &Graph, dominators: &Tree<BlockId>) -> Vec<Vec<BlockId>> {
    let mut taken = graph.table(false);
    let mut cycles = Vec::new();
    for first in graph.ids() {
        if taken[first] || graph.retreating(first).iter().all(|&from| dominators.contains(first, from)) {
            continue;
        }
        let siblings = dominators.children(dominators.parent(first).expect("the entry is on no cycle"));
        let mut entries = vec![first];
        let mut next = 0;
        while let Some(&entry) = entries.get(next) {
            next += 1;
            for sibling in
                graph.predecessors(entry).iter().filter_map(|&from| dominators.find_in(siblings, from))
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

#[cfg(all(test, feature = "petgraph"))]
mod tests {
    use super::*;
    use crate::testing::Shape;

    #[test]
    fn a_cycle_with_two_entries_becomes_one_loop() {
        let shape = Shape::new(&[&[1, 2][..], &[2], &[1, 3], &[]]);
        let nest = LoopNest::new(shape.function(), 10).unwrap();
        assert_eq!(nest.loops.len(), 1);
        assert_eq!(nest.loops[0].entries[..], [shape.id(2), shape.id(1)]);
        assert_eq!(nest.innermost[shape.id(3)], None);
    }

    #[test]
    fn a_loop_grows_over_the_uses_of_its_token() {
        let mut shape = Shape::new(&[&[1][..], &[1, 2], &[3], &[4], &[]]);
        shape.token_uses.push((shape.id(1), shape.id(3)));
        let nest = LoopNest::new(shape.function(), 10).unwrap();
        let inside = [0, 1, 2, 3, 4].map(|block| nest.innermost[shape.id(block)].is_some());
        assert_eq!(inside, [false, true, true, true, false]);
    }
}
