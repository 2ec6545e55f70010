//! What the source asked for a branch or a loop.

use crate::ir::{Inst, Metadata, MetadataKind, Module};

/// SPIR-V's selection and loop controls, which share their numbers.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Hint {
    #[default]
    None = 0,
    /// Flatten the branch, or unroll the loop.
    Remove = 1,
    /// Do not.
    Keep = 2,
}

/// The numbers in `!dx.controlflow.hints` and `!hlsl.controlflow.hint`.
const BRANCH_HINTS: &[(u64, Hint)] = &[(1, Hint::Keep), (2, Hint::Remove)];

/// The properties in `!llvm.loop`. SPIR-V's `Unroll` means in full, which a count does not ask for.
const LOOP_HINTS: &[(&str, Hint)] = &[
    ("llvm.loop.unroll.disable", Hint::Keep),
    ("llvm.loop.unroll.count", Hint::Keep),
    ("llvm.loop.unroll.full", Hint::Remove),
    ("llvm.loop.unroll.enable", Hint::Remove),
];

pub struct Hints {
    branch_kinds: [MetadataKind; 2],
    pub loop_kind: MetadataKind,
}

impl Hints {
    pub fn new(module: Module) -> Self {
        Self {
            branch_kinds: ["dx.controlflow.hints", "hlsl.controlflow.hint"]
                .map(|name| module.metadata_kind(name)),
            loop_kind: module.metadata_kind("llvm.loop"),
        }
    }

    pub fn of_branch(&self, terminator: Inst) -> Option<Hint> {
        let nodes = self.branch_kinds.iter().filter_map(|&kind| terminator.metadata(kind));
        let mut numbers = nodes.flat_map(Metadata::operands).filter_map(Metadata::as_integer);
        numbers.find_map(|number| BRANCH_HINTS.iter().find(|row| row.0 == number)).map(|row| row.1)
    }

    pub fn of_back_edge(&self, terminator: Inst) -> Option<Hint> {
        let mut names =
            terminator.metadata(self.loop_kind)?.operands().filter_map(|property| property.get(0));
        names.find_map(|name| LOOP_HINTS.iter().find(|row| name.is_text(row.0))).map(|row| row.1)
    }
}
