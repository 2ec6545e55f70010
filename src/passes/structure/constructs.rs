//! Finds each block's construct from structural dominance, as section 2.11 of SPIR-V defines it.

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::FxHashMap;

use super::{Annotations, Merge};
use crate::ir::{
    Block, Error, Function, Inst, Lists, MAX_NESTING, Opcode, Result, Session, Tree, reverse_postorder,
};

define_index_type! {
    /// A block's place in the function's layout.
    pub struct Id = u32;
}

/// The innermost construct around a block. Each goes by its header.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Scope {
    #[default]
    Function,
    Selection(Id),
    Case {
        switch: Id,
        entry: Id,
    },
    Loop(Id),
    Continue(Id),
}

/// Where a block lies. A header lies outside its own construct.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub scope: Scope,
    pub innermost_loop: Option<Id>,
    /// The switch that a branch from here may leave: the innermost, unless a loop is nearer.
    pub innermost_switch: Option<Id>,
    pub depth: usize,
}

pub struct Constructs<'s> {
    pub session: &'s Session,
    pub function: Function,
    pub blocks: IndexVec<Id, Block>,
    pub ids: FxHashMap<Block, Id>,
    pub successors: Lists<Id, Id>,
    /// In rising order, each once.
    pub predecessors: Lists<Id, Id>,
    pub merges: IndexVec<Id, Option<Merge<Id>>>,
    /// Structural dominators, over the structurally reachable blocks.
    pub dominators: Tree<Id>,
    /// `None` for a block that is not structurally reachable.
    places: IndexVec<Id, Option<Place>>,
}

impl<'s> Constructs<'s> {
    pub fn read(session: &'s Session, function: Function) -> Result<Self> {
        let blocks: IndexVec<Id, Block> = function.blocks().collect();
        let ids: FxHashMap<Block, Id> = blocks.iter_enumerated().map(|(id, &block)| (block, id)).collect();
        let mut merges = index_vec![None; blocks.len()];
        for (header, merge) in Annotations::new(session.module()).read(function)? {
            merges[ids[&header]] = Some(merge.map(|block| ids[&block]));
        }
        let mut edges = Vec::new();
        for (from, block) in blocks.iter_enumerated() {
            edges.extend(block.terminator().successors().map(|to| (from, ids[&to])));
        }
        let mut reversed: Vec<(Id, Id)> = edges.iter().map(|&(from, to)| (to, from)).collect();
        reversed.sort_unstable();
        reversed.dedup();
        let mut constructs = Self {
            session,
            function,
            dominators: structural_dominators(&edges, &merges),
            successors: Lists::new(blocks.len(), edges),
            predecessors: Lists::new(blocks.len(), reversed),
            places: index_vec![None; blocks.len()],
            blocks,
            ids,
            merges,
        };
        for index in 0..constructs.dominators.preorder().len() {
            let block = constructs.dominators.preorder()[index];
            let place =
                constructs.dominators.parent(block).map(|parent| constructs.place_under(parent, block));
            if place.is_some_and(|place| place.depth > MAX_NESTING) {
                return Err(constructs.fault(block, format!("is more than {MAX_NESTING} constructs deep")));
            }
            constructs.places[block] = Some(place.unwrap_or_default());
        }
        Ok(constructs)
    }

    /// Where `block` lies if `parent` is its immediate dominator.
    pub fn place_under(&self, parent: Id, block: Id) -> Place {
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
        self.blocks.indices().filter(|&block| self.is_reachable(block))
    }

    pub fn is_reachable(&self, block: Id) -> bool {
        self.places[block].is_some()
    }

    pub fn place(&self, block: Id) -> Place {
        self.places[block].unwrap_or_default()
    }

    pub fn merge_of(&self, header: Id) -> Option<Id> {
        self.merges[header].map(|merge| merge.block)
    }

    pub fn continue_of(&self, header: Id) -> Option<Id> {
        self.merges[header]?.continue_target
    }

    pub fn terminator(&self, block: Id) -> Inst {
        self.blocks[block].terminator()
    }

    pub fn is_switch(&self, block: Id) -> bool {
        self.terminator(block).opcode() == Opcode::Switch
    }

    pub fn is_back_edge(&self, from: Id, to: Id) -> bool {
        self.dominators.contains(to, from)
    }

    pub fn name(&self, block: Id) -> String {
        self.session.name_of(self.blocks[block])
    }

    /// An error whose message starts with the block's name.
    pub fn fault(&self, block: Id, message: impl AsRef<str>) -> Error {
        Error::at(self.terminator(block), format!("{} {}", self.name(block), message.as_ref()))
    }
}

/// Dominators over real edges and those from headers to their merges and continue targets,
/// by the iterative algorithm of Cooper, Harvey and Kennedy.
fn structural_dominators(real: &[(Id, Id)], merges: &IndexVec<Id, Option<Merge<Id>>>) -> Tree<Id> {
    let declared = merges.iter_enumerated().filter_map(|(header, merge)| Some((header, (*merge)?)));
    let declared = declared.flat_map(|(header, merge)| {
        [Some(merge.block), merge.continue_target].into_iter().flatten().map(move |to| (header, to))
    });
    let successors = Lists::new(merges.len(), real.iter().copied().chain(declared));
    let order = reverse_postorder(merges.len(), Id::new(0), |block| successors[block].iter().copied());
    let mut rank: IndexVec<Id, usize> = index_vec![0; merges.len()];
    order.iter().enumerate().for_each(|(index, &block)| rank[block] = index);
    // Latest first: the common dominator then only climbs, however many predecessors there are.
    let reversed = order.iter().rev().flat_map(|&from| successors[from].iter().map(move |&to| (to, from)));
    let predecessors = Lists::new(merges.len(), reversed);

    let mut parents: IndexVec<Id, Option<Id>> = index_vec![None; merges.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &order[1..] {
            let known =
                predecessors[block].iter().copied().filter(|&from| from == 0 || parents[from].is_some());
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    let later = if rank[a] > rank[b] { &mut a } else { &mut b };
                    *later = parents[*later].expect("only the entry lacks a dominator");
                }
                a
            });
            changed |= std::mem::replace(&mut parents[block], common) != common;
        }
    }
    let mut reachable = order;
    reachable.sort_unstable();
    Tree::ordered(parents, &reachable)
}
