//! Finds each block's construct from structural dominance, as section 2.11 of SPIR-V defines it.

use index_vec::{IndexVec, define_index_type, index_vec};
use smallvec::SmallVec;

use super::{Problem, Result};
use crate::graph::{Lists, Tree, iterative};
use crate::{Limits, Merge, Terminator};

define_index_type! {
    /// A block's place in the function's layout.
    pub struct Id = u32;
}

/// One block of the function to check.
#[derive(Clone, Debug)]
pub struct Block {
    /// How it ends.
    pub terminator: Terminator,
    /// In the terminator's order.
    pub successors: SmallVec<[Id; 2]>,
    /// What it declares, if it is a header.
    pub merge: Option<Merge<Id>>,
}

/// The innermost construct around a block, named by its header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub enum Scope {
    /// Outside all constructs.
    #[default]
    Function,
    /// The arms of a conditional branch.
    Selection(Id),
    /// One case of a switch.
    Case {
        /// The header.
        switch: Id,
        /// The first block of the case.
        entry: Id,
    },
    /// The body of a loop.
    Loop(Id),
    /// The continue construct of a loop.
    Continue(Id),
}

/// Where a block lies. A header lies outside its own construct.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// The innermost construct.
    pub scope: Scope,
    /// The loop that a branch from here may leave or continue.
    pub innermost_loop: Option<Id>,
    /// The switch that a branch from here may leave: the innermost, unless a loop is nearer.
    pub innermost_switch: Option<Id>,
    /// The count of constructs around it.
    pub depth: usize,
}

/// A function's blocks and declarations, and the construct that each block lies in.
#[derive(Debug)]
pub struct Constructs {
    /// How each block ends.
    pub terminators: IndexVec<Id, Terminator>,
    /// In the terminator's order.
    pub successors: Lists<Id, Id>,
    /// In rising order, each once.
    pub predecessors: Lists<Id, Id>,
    /// What each header declares.
    pub merges: IndexVec<Id, Option<Merge<Id>>>,
    /// Structural dominators: a header counts as a predecessor of its merge and its continue target.
    pub(super) dominators: Tree<Id>,
    pub(super) limits: Limits,
    /// `None` for a block that is not structurally reachable.
    places: IndexVec<Id, Option<Place>>,
}

impl Constructs {
    /// Takes the blocks in layout order, entry first. It fails if there is none, if one names a block past the last, or
    /// if they nest too deep.
    pub fn new(blocks: impl IntoIterator<Item = Block>, limits: Limits) -> Result<Self> {
        let (mut terminators, mut merges, mut edges) = (IndexVec::new(), IndexVec::new(), Vec::new());
        for block in blocks {
            let from: Id = terminators.push(block.terminator);
            merges.push(block.merge);
            edges.extend(block.successors.into_iter().map(|to| (from, to)));
        }
        let declared = merges.iter_enumerated().filter_map(|(header, merge): (Id, &Option<Merge<Id>>)| {
            merge.map(|merge| (header, merge.continue_target.unwrap_or(header).max(merge.block)))
        });
        let stray = edges.iter().copied().chain(declared).find(|&(_, to)| to >= merges.len());
        if let Some((from, to)) = stray.or(merges.is_empty().then_some((Id::new(0), Id::new(0)))) {
            return Err(Problem::UnknownBlock(to).at(from));
        }
        let mut reversed: Vec<(Id, Id)> = edges.iter().map(|&(from, to)| (to, from)).collect();
        reversed.sort_unstable();
        reversed.dedup();
        let mut constructs = Self {
            dominators: structural_dominators(&edges, &merges),
            successors: Lists::new(merges.len(), edges),
            predecessors: Lists::new(merges.len(), reversed),
            places: index_vec![None; merges.len()],
            terminators,
            merges,
            limits,
        };
        for index in 0..constructs.dominators.preorder().len() {
            let block = constructs.dominators.preorder()[index];
            let place =
                constructs.dominators.parent(block).map(|parent| constructs.place_under(parent, block));
            if place.is_some_and(|place| place.depth > limits.nesting) {
                return Err(Problem::TooDeep(limits.nesting).at(block));
            }
            constructs.places[block] = Some(place.unwrap_or_default());
        }
        Ok(constructs)
    }

    /// Where `block` lies if `parent` is its immediate dominator.
    pub(super) fn place_under(&self, parent: Id, block: Id) -> Place {
        let outer = self.place(parent);
        let Some(merge) = self.merges[parent].filter(|merge| merge.block != block) else { return outer };
        let inner = Place { depth: outer.depth + 1, ..outer };
        if let Some(continue_target) = merge.continue_target {
            let continues = continue_target == block || continue_target == parent;
            let scope = if continues { Scope::Continue(parent) } else { Scope::Loop(parent) };
            Place { scope, innermost_loop: Some(parent), innermost_switch: None, ..inner }
        } else if self.is_switch(parent) {
            Place {
                scope: Scope::Case { switch: parent, entry: block },
                innermost_switch: Some(parent),
                ..inner
            }
        } else {
            Place { scope: Scope::Selection(parent), ..inner }
        }
    }

    /// The structurally reachable blocks, in layout order.
    pub fn reachable(&self) -> impl Iterator<Item = Id> {
        self.merges.indices().filter(|&block| self.is_reachable(block))
    }

    /// Whether the entry reaches the block along edges and declarations.
    pub fn is_reachable(&self, block: Id) -> bool {
        self.places[block].is_some()
    }

    /// Where the block lies.
    pub fn place(&self, block: Id) -> Place {
        self.places[block].unwrap_or_default()
    }

    /// The merge that a header declares.
    pub fn merge_of(&self, header: Id) -> Option<Id> {
        self.merges[header].map(|merge| merge.block)
    }

    /// The continue target that a loop header declares.
    pub fn continue_of(&self, header: Id) -> Option<Id> {
        self.merges[header]?.continue_target
    }

    /// Whether the block ends in a switch.
    pub fn is_switch(&self, block: Id) -> bool {
        self.terminators[block] == Terminator::Switch
    }

    /// Whether the edge's target dominates its source.
    pub fn is_back_edge(&self, from: Id, to: Id) -> bool {
        self.dominators.contains(to, from)
    }
}

/// Dominators over real edges and those from headers to their merges and continue targets.
fn structural_dominators(real: &[(Id, Id)], merges: &IndexVec<Id, Option<Merge<Id>>>) -> Tree<Id> {
    let declared = merges.iter_enumerated().filter_map(|(header, merge)| Some((header, (*merge)?)));
    let declared = declared.flat_map(|(header, merge)| {
        [Some(merge.block), merge.continue_target].into_iter().flatten().map(move |to| (header, to))
    });
    let successors = Lists::new(merges.len(), real.iter().copied().chain(declared));
    iterative::dominators(merges.len(), &successors)
}
