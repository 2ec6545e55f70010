//! What the source asked for a branch or a loop.

pub use gpu_structurize::{Hint, LoopHint};

use crate::ir::{Editor, Inst, Metadata, MetadataKind, Module};

const HLSL_BRANCH_HINT: &str = "hlsl.controlflow.hint";

/// The numbers in `!dx.controlflow.hints` and `!hlsl.controlflow.hint`.
const BRANCH_HINTS: &[(u64, Hint)] = &[(1, Hint::DontFlattenOrUnroll), (2, Hint::FlattenOrUnroll)];

/// The properties in `!llvm.loop`. SPIR-V's `Unroll` means in full.
const LOOP_HINTS: &[(&str, Hint)] = &[
    ("llvm.loop.unroll.disable", Hint::DontFlattenOrUnroll),
    ("llvm.loop.unroll.full", Hint::FlattenOrUnroll),
    ("llvm.loop.unroll.enable", Hint::FlattenOrUnroll),
];
const UNROLL_COUNT: &str = "llvm.loop.unroll.count";

/// The number by which HLSL's metadata, and so `llvm.spv.selection.merge`, asks this of a branch.
pub fn branch_number(hint: Hint) -> u32 {
    BRANCH_HINTS.iter().find(|row| row.1 == hint).map_or(0, |row| row.0 as u32)
}

pub struct Hints {
    branch_kinds: [MetadataKind; 2],
    pub loop_kind: MetadataKind,
}

impl Hints {
    pub fn new(module: Module) -> Self {
        Self {
            branch_kinds: [HLSL_BRANCH_HINT, "dx.controlflow.hints"].map(|name| module.metadata_kind(name)),
            loop_kind: module.metadata_kind("llvm.loop"),
        }
    }

    pub fn of_branch(&self, terminator: Inst) -> Option<Hint> {
        let nodes = self.branch_kinds.iter().filter_map(|&kind| terminator.metadata(kind));
        let mut numbers = nodes.flat_map(Metadata::operands).filter_map(Metadata::as_integer);
        numbers.find_map(|number| BRANCH_HINTS.iter().find(|row| row.0 == number)).map(|row| row.1)
    }

    pub fn of_back_edge(&self, terminator: Inst) -> Option<LoopHint> {
        let properties = terminator.metadata(self.loop_kind)?;
        let find = |name| {
            properties.operands().find(|property| property.get(0).is_some_and(|first| first.is_text(name)))
        };
        let hint = LOOP_HINTS.iter().find(|row| find(row.0).is_some()).map(|row| row.1);
        let count = find(UNROLL_COUNT).and_then(|count| u32::try_from(count.get(1)?.as_integer()?).ok());
        match (hint, count) {
            (Some(Hint::DontFlattenOrUnroll), _) | (_, Some(1)) => Some(Hint::DontFlattenOrUnroll.into()),
            (_, Some(2..)) => Some(LoopHint { hint: Hint::None, unroll_count: count }),
            _ => hint.map(LoopHint::from),
        }
    }

    /// Writes the hint in the one way that `llc` reads.
    pub fn set_branch(&self, editor: &Editor, terminator: Inst, hint: Hint) {
        let module = editor.module();
        let node = module.metadata_node(&[
            module.metadata_text(HLSL_BRANCH_HINT),
            module.metadata_i32(branch_number(hint)),
        ]);
        editor.set_metadata(terminator, self.branch_kinds[0], Some(node));
    }

    pub fn set_back_edge(&self, editor: &Editor, terminator: Inst, hint: Hint) {
        if let Some(row) = LOOP_HINTS
            .iter()
            .find(|row| row.1 == hint)
            .filter(|_| self.of_back_edge(terminator) != Some(hint.into()))
        {
            editor.set_loop_property(terminator, "llvm.loop.unroll.", row.0);
        }
    }
}
