//! The stored format: `!gpu.*` metadata on terminators, and the merge intrinsics of `form=spv`.

use rustc_hash::FxHashMap;

use crate::ir::{Block, Editor, Error, Function, Inst, Metadata, MetadataKind, Module, Result, Value};
use crate::target::hints::{Hint, LoopHint};
use crate::target::triple;

const SELECTION_INTRINSIC: &str = "llvm.spv.selection.merge";
const LOOP_INTRINSIC: &str = "llvm.spv.loop.merge";
const SELECTION_WORDS: [&str; 3] = ["none", "flatten", "dont_flatten"];
const LOOP_WORDS: [&str; 3] = ["none", "unroll", "dont_unroll"];
/// SPIR-V's loop control that is followed by a count.
const PARTIAL_COUNT: u32 = 0x100;

/// What a header declares. `B` names a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Merge<B> {
    pub block: B,
    /// Present for a loop.
    pub continue_target: Option<B>,
    pub hint: Hint,
    /// Only for a loop without a hint.
    pub unroll_count: Option<u32>,
}

impl<B> Merge<B> {
    pub fn map<T>(self, mut name: impl FnMut(B) -> T) -> Merge<T> {
        let Self { block, continue_target, hint, unroll_count } = self;
        Merge { block: name(block), continue_target: continue_target.map(name), hint, unroll_count }
    }

    pub fn is_loop(&self) -> bool {
        self.continue_target.is_some()
    }

    pub fn hint_word(&self) -> &'static str {
        (if self.is_loop() { LOOP_WORDS } else { SELECTION_WORDS })[self.hint as usize]
    }
}

pub struct Annotations {
    module: Module,
    selection: MetadataKind,
    looping: MetadataKind,
    unroll_count: MetadataKind,
    label: MetadataKind,
    added: MetadataKind,
    unreachable: MetadataKind,
}

impl Annotations {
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
    #[cfg(feature = "llvm22")]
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

    pub fn mark_unreachable(&self, editor: &Editor, branch: Inst) {
        editor.set_metadata(branch, self.unreachable, Some(self.module.metadata_node(&[])));
    }

    /// The hint that a selection's header already declares, if it has one.
    pub fn branch_hint(&self, terminator: Inst) -> Option<Hint> {
        read_hint(terminator.metadata(self.selection)?, SELECTION_WORDS).filter(|&hint| hint != Hint::None)
    }

    /// The same for a loop's header.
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
                return Err(Error::at(terminator, format!("label {label} is on two blocks")));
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
                return Err(Error::at(terminator, "one block declares a selection and a loop"));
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
        let continue_target = is_loop.then(|| named_block(1)).transpose()?;
        let unroll_count = self.loop_hint(terminator).and_then(|declared| declared.unroll_count);
        Ok(Some(Merge { block: named_block(0)?, continue_target, hint, unroll_count }))
    }

    pub fn erase(&self, editor: &Editor, block: Block) {
        for kind in [self.selection, self.looping, self.unroll_count, self.label] {
            editor.set_metadata(block.terminator(), kind, None);
        }
        if let Some(call) = merge_call(block) {
            editor.remove(call);
        }
    }

    /// Declares `headers`, and numbers the blocks that they name in order of first mention.
    pub fn write(&self, editor: &Editor, headers: &[(Block, Merge<Block>)]) {
        let module = self.module;
        let mut labels: FxHashMap<Block, Metadata> = FxHashMap::default();
        for &(header, merge) in headers {
            let labelled = merge.map(|block| {
                let next = labels.len() as u32;
                *labels.entry(block).or_insert_with(|| {
                    let label = module.metadata_i32(next);
                    editor.set_metadata(block.terminator(), self.label, Some(module.metadata_node(&[label])));
                    label
                })
            });
            let word = module.metadata_text(merge.hint_word());
            let (kind, node) = match labelled.continue_target {
                Some(continue_target) => {
                    (self.looping, module.metadata_node(&[labelled.block, continue_target, word]))
                }
                None => (self.selection, module.metadata_node(&[labelled.block, word])),
            };
            editor.set_metadata(header.terminator(), kind, Some(node));
            // A node of its own, so that readers who know of no count find the merge as they expect it.
            if let Some(count) = merge.unroll_count {
                let node = module.metadata_node(&[module.metadata_i32(count)]);
                editor.set_metadata(header.terminator(), self.unroll_count, Some(node));
            }
        }
    }

    pub fn mark_added(&self, editor: &Editor, blocks: impl Iterator<Item = Block>) {
        let mark = self.module.metadata_node(&[]);
        blocks.for_each(|block| editor.set_metadata(block.terminator(), self.added, Some(mark)));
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
fn control_number(hint: Hint, of_loop: bool) -> u32 {
    if of_loop { hint as u32 } else { hint.branch_number() }
}

pub fn read_merge_call(call: Inst) -> Option<Merge<Block>> {
    let is_loop = call.callee()?.name() == LOOP_INTRINSIC;
    let continue_target = if is_loop { Some(call.argument(1)?.addressed_block()?) } else { None };
    let (control, unroll_count) = match call.integer_argument(1 + usize::from(is_loop))? {
        control if is_loop && control == PARTIAL_COUNT.into() => (0, Some(call.integer_argument(3)? as u32)),
        control => (control, None),
    };
    let hint = Hint::ALL.into_iter().find(|&hint| u64::from(control_number(hint, is_loop)) == control)?;
    Some(Merge { block: call.argument(0)?.addressed_block()?, continue_target, hint, unroll_count })
}

impl Merge<Block> {
    /// What of it the module's version of SPIR-V can say.
    pub fn for_spirv(self, module: Module) -> Self {
        Self { unroll_count: self.unroll_count.filter(|_| !triple::is_before_spirv_1_4(module)), ..self }
    }

    /// Declares the merge in the way of LLVM's SPIR-V back end.
    pub fn write_call(self, editor: &Editor, header: Block) {
        let module = editor.module();
        let blocks = std::iter::once(self.block).chain(self.continue_target);
        let mut arguments: Vec<Value> = blocks.map(|block| editor.block_address(block)).collect();
        match self.for_spirv(module).unroll_count {
            Some(count) => arguments.extend([PARTIAL_COUNT, count].map(|number| module.i32(number))),
            None => arguments.push(module.i32(control_number(self.hint, self.is_loop()))),
        }
        let intrinsic = match self.is_loop() {
            true => editor.intrinsic(LOOP_INTRINSIC, &[]),
            false => editor.intrinsic(SELECTION_INTRINSIC, &[arguments[0].ty()]),
        };
        editor.before(header.terminator()).call(intrinsic, &arguments);
    }
}
