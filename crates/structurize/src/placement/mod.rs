//! Decides in which construct each block goes.
//!
//! The result is a tree of [`Region`]s: blocks, whole loops, and the latches of loops. Every edge goes forwards
//! in its preorder, if a back edge is taken to end at its loop's latch. A region's *position* is its index in
//! that preorder.
//!
//! A region's parent is its immediate dominator, with three exceptions:
//!
//! - What comes after a loop is a child of the loop as a whole ([`exits`]).
//! - A loop's latch is its child, after the body.
//! - Where the nest would be too deep, long chains are cut into siblings ([`chains`]).
//!
//! Each child of a loop or of a switch lies either inside that construct or after its merge ([`cases`]).

mod cases;
mod chains;
mod exits;
mod regions;
mod siblings;

use index_vec::{IndexVec, index_vec};

pub use regions::{Region, RegionId, Regions};

use crate::graph::{BlockId, Lists, Tree};
use crate::nest::LoopId;
use crate::{Convergence, Hint, Input, Terminator};

/// What to prefer where there is a choice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Add as few blocks as possible.
    FewBlocks,
    /// Add guards so that constructs nest less deep. It is tried only if the other nests too deep.
    ShallowNest,
}

pub struct Placement<'a> {
    pub regions: Regions<'a>,
    pub tree: Tree<RegionId>,
    /// Whether a child of a loop or a switch follows its merge, and is not inside it.
    pub after_merge: IndexVec<RegionId, bool>,
    /// The innermost loop that each region is placed in.
    pub enclosing: IndexVec<RegionId, Option<LoopId>>,
    /// The source of each edge into a region.
    pub sources: Lists<RegionId, RegionId>,
    /// How many edges leave each loop. All 0 unless a rule depends on it.
    pub exit_counts: IndexVec<LoopId, usize>,
}

/// A placement under construction.
struct Draft<'a> {
    input: &'a Input<'a>,
    regions: Regions<'a>,
    parents: IndexVec<RegionId, Option<RegionId>>,
    after_merge: IndexVec<RegionId, bool>,
    enclosing: IndexVec<RegionId, Option<LoopId>>,
    sources: Lists<RegionId, RegionId>,
}

impl<'a> Placement<'a> {
    pub fn new(input: &'a Input<'a>, strategy: Strategy) -> Self {
        let regions = Regions::new(input);
        let mut draft = Draft {
            input,
            parents: regions.dominators(),
            after_merge: index_vec![false; regions.count()],
            enclosing: index_vec![None; regions.count()],
            sources: regions.sources(),
            regions,
        };
        draft.after_merge[draft.regions.id(Region::Exit)] = true;
        exits::place(&mut draft, strategy);
        draft.find_enclosing_loops();
        let exit_counts = draft.count_exits();
        draft.choose_latches(&exit_counts);
        if strategy == Strategy::ShallowNest {
            chains::cut(&mut draft);
        }
        cases::place(&mut draft);
        let tree = draft.tree();
        debug_assert!(
            draft.edges().all(|(from, to)| tree.position(from) < tree.position(to) || draft.is_latch(from)),
            "every edge goes forwards"
        );
        let Draft { regions, after_merge, enclosing, sources, .. } = draft;
        Self { regions, tree, after_merge, enclosing, sources, exit_counts }
    }
}

impl Draft<'_> {
    /// Siblings are in topological order, except that a latch follows the body and precedes what is after
    /// the merge.
    fn tree(&self) -> Tree<RegionId> {
        let order = self.regions.order();
        let on_side = |after_merge| {
            order.iter().copied().filter(move |&region| self.after_merge[region] == after_merge)
        };
        Tree::ordered(self.parents.clone(), &on_side(false).chain(on_side(true)).collect::<Vec<_>>())
    }

    fn is_latch(&self, region: RegionId) -> bool {
        matches!(self.regions.get(region), Region::Latch(_))
    }

    /// The count of regions in a subtree.
    fn size(tree: &Tree<RegionId>, region: RegionId) -> usize {
        tree.span(region).len()
    }

    /// Whether each subtree holds a convergent operation.
    fn convergent(&self, tree: &Tree<RegionId>) -> IndexVec<RegionId, bool> {
        let mut convergent = index_vec![false; self.regions.count()];
        for block in self.input.graph.ids() {
            convergent[self.regions.of_block(block)] = self.input.blocks[block].is_convergent();
        }
        tree.accumulate(&mut convergent, |a, b| a | b);
        convergent
    }

    fn find_enclosing_loops(&mut self) {
        for &region in self.regions.order() {
            self.enclosing[region] = self.parents[region].and_then(|parent| match self.regions.get(parent) {
                Region::Loop(id) if !self.after_merge[region] => Some(id),
                _ => self.enclosing[parent],
            });
        }
    }

    /// The loops that an edge leaves, innermost first.
    fn loops_left(&self, from: RegionId, to: RegionId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.enclosing[from], |&id| self.enclosing[self.regions.id(Region::Loop(id))])
            .take_while(move |&id| Some(id) != self.enclosing[to])
    }

    fn edges(&self) -> impl Iterator<Item = (RegionId, RegionId)> {
        self.regions.order().iter().flat_map(|&to| self.sources[to].iter().map(move |&from| (from, to)))
    }

    fn count_exits(&self) -> IndexVec<LoopId, usize> {
        let mut counts = index_vec![0; self.input.nest.loops.len()];
        let rules = self.input.options.rules;
        if !rules.single_exit && !rules.reachable_merges {
            return counts;
        }
        self.edges().flat_map(|(from, to)| self.loops_left(from, to)).for_each(|id| counts[id] += 1);
        if rules.single_exit {
            // An endless loop gets an edge to the return that no lane takes. It leaves the outer loops too.
            for &region in self.regions.order().iter().rev() {
                if matches!(self.regions.get(region), Region::Loop(id) if counts[id] == 0) {
                    self.loops_left(region, self.regions.id(Region::Exit)).for_each(|id| counts[id] += 1);
                }
            }
        }
        counts
    }

    /// Lets the block with a loop's only back edge be its continue target, where it can.
    fn choose_latches(&mut self, exit_counts: &IndexVec<LoopId, usize>) {
        let Input { graph, dominators, blocks, nest, options, .. } = self.input;
        if options.rules.single_exit || nest.loops.is_empty() {
            return;
        }
        let can_continue = |id: LoopId, block: BlockId| {
            let region = self.regions.of_block(block);
            let stays = |&to: &BlockId| {
                let to = self.regions.edge_target(block, to);
                to != self.regions.id(Region::Latch(id)) && self.enclosing[to] == Some(id)
            };
            let hinted_join =
                dominators.parent(block).is_some_and(|parent| blocks[parent].branch_hint != Hint::None)
                    && graph.predecessors(block).len() > 1
                    && nest.headed[block].is_none();
            self.enclosing[region] == Some(id)
                && blocks[block].terminator == Terminator::Branch
                && !graph.successors(block).iter().any(stays)
                // Translators to other shading languages may copy a continue construct.
                && blocks[block].convergence != Convergence::Barrier
                // The hinted selection needs this block as its merge.
                && !hinted_join
                // An endless loop needs an added latch, which can have an edge to its merge.
                && (!options.rules.reachable_merges || exit_counts[id] > 0)
        };
        let latches = (nest.loops.indices())
            .map(|id| self.regions.only_back_edge(id).filter(|&block| can_continue(id, block)))
            .collect();
        self.regions.set_latches(latches);
        self.sources = self.regions.sources();
    }
}
