//! How structured control flow is stored: `!gpu.*` metadata on terminators, and the merge intrinsics of `form=spv`.

use rustc_hash::FxHashMap;

use gpu_structurize::{Merge, Rules};

use crate::dialects::hints::{Hint, LoopHint, branch_number};
use crate::dialects::triple;
use crate::ir::{Block, Error, Function, Inst, Metadata, MetadataKind, Module, Result, bail};

pub const SELECTION_INTRINSIC: &str = "llvm.spv.selection.merge";
pub const LOOP_INTRINSIC: &str = "llvm.spv.loop.merge";
const SELECTION_WORDS: [&str; 3] = ["none", "flatten", "dont_flatten"];
const LOOP_WORDS: [&str; 3] = ["none", "unroll", "dont_unroll"];
/// SPIR-V's loop control that is followed by a count.
pub const PARTIAL_COUNT: u32 = 0x100;

/// Who reads the structure next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    /// A toolchain's own emitter.
    #[default]
    Metadata,
    /// Stock `llc`, which structurizes again.
    Strict,
    /// `llc -start-after=spirv-structurizer`.
    Spv,
}

impl Form {
    /// The rules for the graph.
    pub fn rules(self) -> Rules {
        match self {
            Self::Metadata => Rules::SPIRV,
            Self::Strict => Rules::STRICT,
            Self::Spv => Rules::REACHABLE,
        }
    }

    /// Whether LLVM's SPIR-V back end reads it, which drops traps.
    pub fn is_for_llc(self) -> bool {
        self != Self::Metadata
    }

    /// Whether headers also call the merge intrinsics. `llc` then skips the pass that lowers lifetime markers.
    pub fn calls_intrinsics(self) -> bool {
        self == Self::Spv
    }
}

/// Reads the metadata. [`crate::utils::structure`] writes it.
pub struct Annotations {
    module: Module,
    pub selection: MetadataKind,
    pub looping: MetadataKind,
    pub unroll_count: MetadataKind,
    pub label: MetadataKind,
    pub added: MetadataKind,
    pub unreachable: MetadataKind,
}

impl Annotations {
    pub fn kinds(&self) -> [MetadataKind; 6] {
        [self.selection, self.looping, self.unroll_count, self.label, self.added, self.unreachable]
    }

    pub fn new(module: Module) -> Self {
        let [selection, looping, unroll_count, label, added, unreachable] = [
            "gpu.selection.merge",
            "gpu.loop.merge",
            "gpu.loop.unroll.count",
            "gpu.label",
            "gpu.added",
            "gpu.unreachable",
        ]
        .map(|name| module.metadata_kind(name));
        Self { module, selection, looping, unroll_count, label, added, unreachable }
    }

    pub fn supports_intrinsics(&self) -> bool {
        self.module.knows_intrinsic(SELECTION_INTRINSIC) && self.module.knows_intrinsic(LOOP_INTRINSIC)
    }

    /// Whether any function of the module is in `form=spv`.
    pub fn calls_intrinsics(&self) -> bool {
        let is_merge = |function: &Function| {
            [SELECTION_INTRINSIC, LOOP_INTRINSIC].iter().any(|name| function.name_starts_with(name))
        };
        self.module.functions().filter(is_merge).any(|intrinsic| intrinsic.value().is_used())
    }

    /// Whether the block carries any part of a structure.
    pub fn are_on(&self, block: Block) -> bool {
        let terminator = block.terminator();
        [self.selection, self.looping, self.label].iter().any(|&kind| terminator.metadata(kind).is_some())
            || merge_call(block).is_some()
    }

    pub fn is_added(&self, block: Block) -> bool {
        block.terminator().metadata(self.added).is_some()
    }

    /// Whether the block ended in `unreachable` before `form=strict` led it to the one return.
    pub fn was_unreachable(&self, block: Block) -> bool {
        block.terminator().metadata(self.unreachable).is_some()
    }

    /// The hint that a selection's header already declares, if it has one.
    pub fn branch_hint(&self, terminator: Inst) -> Option<Hint> {
        read_hint(terminator.metadata(self.selection)?, SELECTION_WORDS).filter(|&hint| hint != Hint::None)
    }

    /// The hint that a loop's header has stored.
    pub fn loop_hint(&self, terminator: Inst) -> Option<LoopHint> {
        let hint = read_hint(terminator.metadata(self.looping)?, LOOP_WORDS)?;
        let count = terminator.metadata(self.unroll_count).and_then(|node| node.get(0)?.as_integer());
        let unroll_count = count.and_then(|count| count.try_into().ok()).filter(|_| hint == Hint::None);
        Some(LoopHint { hint, unroll_count }).filter(|&declared| declared != LoopHint::default())
    }

    /// Every header of the function, in layout order.
    pub fn read(&self, function: Function) -> Result<Vec<(Block, Merge<Block>)>> {
        let mut labelled = FxHashMap::default();
        for block in function.blocks() {
            let terminator = block.terminator();
            let Some(node) = terminator.metadata(self.label) else { continue };
            let label = node.get(0).and_then(Metadata::as_integer).filter(|_| node.size() == 1);
            let label = label.ok_or_else(|| Error::at(terminator, "!gpu.label is not one integer"))?;
            if labelled.insert(label, block).is_some() {
                bail!(terminator, "label {label} is on two blocks");
            }
        }
        let mut headers = Vec::new();
        for block in function.blocks() {
            headers.extend(self.read_header(block.terminator(), &labelled)?.map(|merge| (block, merge)));
        }
        Ok(headers)
    }

    fn read_header(
        &self,
        terminator: Inst,
        labelled: &FxHashMap<u64, Block>,
    ) -> Result<Option<Merge<Block>>> {
        let (node, is_loop) = match (terminator.metadata(self.selection), terminator.metadata(self.looping)) {
            (None, None) => return Ok(None),
            (Some(node), None) => (node, false),
            (None, Some(node)) => (node, true),
            (Some(_), Some(_)) => {
                bail!(terminator, "one block declares a selection and a loop");
            }
        };
        let (name, words) = if is_loop { ("loop", LOOP_WORDS) } else { ("selection", SELECTION_WORDS) };
        let malformed = || Error::at(terminator, format!("!gpu.{name}.merge is malformed"));
        let named_block = |index| {
            let label = node.get(index).and_then(Metadata::as_integer).ok_or_else(malformed)?;
            labelled
                .get(&label)
                .copied()
                .ok_or_else(|| Error::at(terminator, format!("no block has label {label}")))
        };
        let hint = read_hint(node, words)
            .filter(|_| node.size() == 2 + usize::from(is_loop))
            .ok_or_else(malformed)?;
        let continue_target = if is_loop { Some(named_block(1)?) } else { None };
        let unroll_count = self.loop_hint(terminator).and_then(|declared| declared.unroll_count);
        Ok(Some(Merge { block: named_block(0)?, continue_target, hint, unroll_count }))
    }
}

fn read_hint(node: Metadata, words: [&str; 3]) -> Option<Hint> {
    let word = node.get(node.size().checked_sub(1)?)?;
    words.iter().position(|known| word.is_text(known)).map(|index| Hint::ALL[index])
}

/// The merge intrinsic right before a block's terminator.
pub fn merge_call(block: Block) -> Option<Inst> {
    let call = block.terminator().previous()?;
    let is_merge = |name: &[u8]| {
        [SELECTION_INTRINSIC, LOOP_INTRINSIC].iter().any(|base| name.starts_with(base.as_bytes()))
    };
    call.callee()?.value().with_name(is_merge).then_some(call)
}

/// `llc` takes SPIR-V's own numbers for a loop, but HLSL's for a selection.
pub fn control_number(hint: Hint, of_loop: bool) -> u32 {
    if of_loop { hint as u32 } else { branch_number(hint) }
}

pub fn read_merge_call(call: Inst) -> Option<Merge<Block>> {
    let is_loop = call.callee()?.name() == LOOP_INTRINSIC;
    let continue_target = if is_loop { Some(call.argument(1)?.addressed_block()?) } else { None };
    let (control, unroll_count) = match call.integer_argument(1 + usize::from(is_loop))? {
        control if is_loop && control == u64::from(PARTIAL_COUNT) => {
            (0, Some(call.integer_argument(3)? as u32))
        }
        control => (control, None),
    };
    let hint = Hint::ALL.into_iter().find(|&hint| u64::from(control_number(hint, is_loop)) == control)?;
    Some(Merge { block: call.argument(0)?.addressed_block()?, continue_target, hint, unroll_count })
}

/// How the metadata spells a declaration's hint.
pub fn hint_word<B>(merge: &Merge<B>) -> &'static str {
    (if merge.is_loop() { LOOP_WORDS } else { SELECTION_WORDS })[merge.hint as usize]
}

/// The declaration without what the module's version of SPIR-V cannot say.
pub fn for_spirv(merge: Merge<Block>, module: Module) -> Merge<Block> {
    Merge { unroll_count: merge.unroll_count.filter(|_| !triple::is_before_spirv(module, 4)), ..merge }
}
