//! Decides where each block goes: a tree of *units*, whose preorder every edge follows forwards.
//!
//! A unit's parent is its immediate dominator, with three exceptions:
//!
//! - What comes after a loop is a child of the loop as a whole ([`exits`]).
//! - A loop's latch is its child, after the body; back edges count as edges to the latch.
//! - Where the nest would be too deep, long chains are cut into siblings ([`chains`]).
//!
//! A loop's or a switch's children lie either inside it, or `behind` its merge ([`cases`]).

mod cases;
mod chains;
mod exits;
mod siblings;
mod units;

use index_vec::{IndexVec, index_vec};

pub use units::{Unit, UnitId, Units};

use super::Input;
use super::nest::LoopId;
use crate::ir::{BlockId, Lists, Opcode, Tree};
use crate::passes::structure::Form;
use crate::target::convergence::is_barrier;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    FewBlocks,
    ShallowNest,
}

pub struct Placement<'a> {
    pub units: Units<'a>,
    pub tree: Tree<UnitId>,
    pub behind: IndexVec<UnitId, bool>,
    /// The innermost loop that each unit is placed in.
    pub enclosing: IndexVec<UnitId, Option<LoopId>>,
    /// The source of each edge into a unit.
    pub sources: Lists<UnitId, UnitId>,
    /// How many edges leave each loop. Counted only for the forms that care.
    pub exit_counts: IndexVec<LoopId, usize>,
}

/// A placement under construction.
struct Draft<'a> {
    input: &'a Input<'a>,
    units: Units<'a>,
    parents: IndexVec<UnitId, Option<UnitId>>,
    behind: IndexVec<UnitId, bool>,
    enclosing: IndexVec<UnitId, Option<LoopId>>,
    sources: Lists<UnitId, UnitId>,
}

impl<'a> Placement<'a> {
    pub fn new(input: &'a Input<'a>, aim: Aim) -> Self {
        let units = Units::new(input);
        let mut draft = Draft {
            input,
            parents: units.dominators(),
            behind: index_vec![false; units.count()],
            enclosing: index_vec![None; units.count()],
            sources: units.sources(),
            units,
        };
        draft.behind[draft.units.id(Unit::Exit)] = true;
        exits::place(&mut draft, aim);
        draft.find_enclosing_loops();
        let exit_counts = draft.count_exits();
        draft.choose_latches(&exit_counts);
        if aim == Aim::ShallowNest {
            chains::cut(&mut draft);
        }
        cases::place(&mut draft);
        let tree = draft.tree();
        let Draft { units, behind, enclosing, sources, .. } = draft;
        Self { units, tree, behind, enclosing, sources, exit_counts }
    }
}

impl Draft<'_> {
    /// Siblings are in topological order, except that a latch follows the body and precedes what is behind.
    fn tree(&self) -> Tree<UnitId> {
        let order = self.units.order();
        let on_side = |behind| order.iter().copied().filter(move |&unit| self.behind[unit] == behind);
        Tree::ordered(self.parents.clone(), &on_side(false).chain(on_side(true)).collect::<Vec<_>>())
    }

    /// The count of units in each subtree stands for its weight.
    fn size(tree: &Tree<UnitId>, unit: UnitId) -> usize {
        tree.span(unit).len()
    }

    /// Whether each subtree holds a convergent call.
    fn convergent(&self, tree: &Tree<UnitId>) -> IndexVec<UnitId, bool> {
        let mut convergent = index_vec![false; self.units.count()];
        for block in self.input.cfg.ids() {
            convergent[self.units.of_block(block)] = !self.input.survey.convergent[block].is_empty();
        }
        tree.accumulate(&mut convergent, |a, b| a | b);
        convergent
    }

    fn find_enclosing_loops(&mut self) {
        for &unit in self.units.order() {
            self.enclosing[unit] = self.parents[unit].and_then(|parent| match self.units.get(parent) {
                Unit::Loop(id) if !self.behind[unit] => Some(id),
                _ => self.enclosing[parent],
            });
        }
    }

    /// The loops that an edge leaves, innermost first.
    fn loops_left(&self, from: UnitId, to: UnitId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.enclosing[from], |&id| self.enclosing[self.units.id(Unit::Loop(id))])
            .take_while(move |&id| Some(id) != self.enclosing[to])
    }

    fn edges(&self) -> impl Iterator<Item = (UnitId, UnitId)> {
        self.units.order().iter().flat_map(|&to| self.sources[to].iter().map(move |&from| (from, to)))
    }

    fn count_exits(&self) -> IndexVec<LoopId, usize> {
        let mut counts = index_vec![0; self.input.nest.loops.len()];
        if self.input.options.form == Form::Metadata {
            return counts;
        }
        self.edges().flat_map(|(from, to)| self.loops_left(from, to)).for_each(|id| counts[id] += 1);
        if self.input.options.form == Form::Strict {
            // An endless loop gets an edge to the return that no lane takes. It leaves the outer loops too.
            for &unit in self.units.order().iter().rev() {
                if matches!(self.units.get(unit), Unit::Loop(id) if counts[id] == 0) {
                    self.loops_left(unit, self.units.id(Unit::Exit)).for_each(|id| counts[id] += 1);
                }
            }
        }
        counts
    }

    /// Lets the block with a loop's only back edge be its continue target, where it can.
    fn choose_latches(&mut self, exit_counts: &IndexVec<LoopId, usize>) {
        let Input { cfg, dominators, survey, nest, options, .. } = self.input;
        if options.form == Form::Strict || nest.loops.is_empty() {
            return;
        }
        let can_continue = |id: LoopId, block: BlockId| {
            let unit = self.units.of_block(block);
            let stays = |&to: &BlockId| {
                let to = self.units.destination(block, to);
                to != self.units.id(Unit::Latch(id)) && self.enclosing[to] == Some(id)
            };
            let hinted_join =
                dominators.parent(block).is_some_and(|parent| survey.branch_hints[parent].is_some())
                    && cfg.predecessors(block).len() > 1
                    && nest.headed[block].is_none();
            self.enclosing[unit] == Some(id)
                && cfg.terminator(block).opcode() == Opcode::Br
                && !cfg.successors(block).iter().any(stays)
                // Translators to other shading languages may copy a continue construct.
                && !survey.convergent[block].iter().any(|&call| is_barrier(call))
                // The hinted selection needs this block as its merge.
                && !hinted_join
                // An endless loop needs a latch of ours, for an edge to its merge.
                && (options.form == Form::Metadata || exit_counts[id] > 0)
        };
        let latches = (nest.loops.indices())
            .map(|id| self.units.only_back_edge(id).filter(|&block| can_continue(id, block)))
            .collect();
        self.units.set_latches(latches);
        self.sources = self.units.sources();
    }
}
