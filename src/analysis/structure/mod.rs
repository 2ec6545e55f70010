//! The structured control flow that a function declares: its constructs, whether they are valid, and their
//! printers. Nothing here knows how `gpu-structurize` works.

mod dot;
mod print;
mod validity;

use std::ops::Deref;

use gpu_structurize::check::{self, Constructs, Id, Violation};
use gpu_structurize::{Limits, Terminator};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

pub use dot::draw;
pub use print::print;

use crate::dialects::structure::Annotations;
use crate::ir::{Block, Error, Function, Inst, Opcode, Result, Session};

/// The [`Constructs`] that a function's metadata declares, and the IR's block for each of their blocks.
pub struct StoredStructure<'s> {
    session: &'s Session,
    function: Function,
    blocks: IndexVec<Id, Block>,
    ids: FxHashMap<Block, Id>,
    constructs: Constructs,
}

impl Deref for StoredStructure<'_> {
    type Target = Constructs;

    fn deref(&self) -> &Constructs {
        &self.constructs
    }
}

impl<'s> StoredStructure<'s> {
    /// Fails if the metadata is malformed, or nests too deep.
    pub fn read(session: &'s Session, function: Function) -> Result<Self> {
        let blocks: IndexVec<Id, Block> = function.blocks().collect();
        let ids: FxHashMap<Block, Id> = blocks.iter_enumerated().map(|(id, &block)| (block, id)).collect();
        let mut merges: IndexVec<Id, _> = index_vec![None; blocks.len()];
        for (header, merge) in Annotations::new(session.module()).read(function)? {
            merges[ids[&header]] = Some(merge.map(|block| ids[&block]));
        }
        let described = blocks.iter().zip(merges).map(|(block, merge)| check::Block {
            // `validate` refuses the other terminators, and the printers need only their edges.
            terminator: terminator_kind(block.terminator()).unwrap_or(Terminator::Branch),
            successors: block.terminator().successors().map(|to| ids[&to]).collect(),
            merge,
        });
        let constructs = Constructs::new(described, Limits::SPIRV)
            .map_err(|violation| to_error(session, &blocks, violation))?;
        Ok(Self { session, function, blocks, ids, constructs })
    }
}

/// `None` for a terminator that has no structured form.
pub fn terminator_kind(terminator: Inst) -> Option<Terminator> {
    match terminator.opcode() {
        _ if terminator.is_branch() => Some(Terminator::Branch),
        Opcode::Switch => Some(Terminator::Switch),
        Opcode::Return => Some(Terminator::Return),
        Opcode::Unreachable => Some(Terminator::Unreachable),
        _ => None,
    }
}

fn to_error(session: &Session, blocks: &IndexVec<Id, Block>, violation: Violation) -> Error {
    Error::at(blocks[violation.block].terminator(), violation.describe(|id| session.name_of(blocks[id])))
}
