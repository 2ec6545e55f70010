//! Writes the declarations of structured control flow, in the format of [`crate::dialects::structure`].

use gpu_structurize::Merge;
use rustc_hash::FxHashMap;

use crate::dialects::structure::{
    Annotations, LOOP_INTRINSIC, PARTIAL_COUNT, SELECTION_INTRINSIC, control_number, for_spirv, hint_word,
    merge_call,
};
use crate::ir::{Block, Editor, Inst, Metadata, MetadataKind, Value};

/// Notes on a terminator that the structurizer added its block, or that it replaces an `unreachable`, by `kind`.
pub fn mark(editor: &Editor, terminator: Inst, kind: MetadataKind) {
    editor.set_metadata(terminator, kind, Some(editor.module().metadata_node(&[])));
}

/// Removes all that a block declares, and its label.
pub fn erase(editor: &Editor, kinds: &Annotations, block: Block) {
    for kind in [kinds.selection, kinds.looping, kinds.unroll_count, kinds.label] {
        editor.set_metadata(block.terminator(), kind, None);
    }
    if let Some(call) = merge_call(block) {
        editor.remove(call);
    }
}

/// Declares `headers`, and numbers the blocks that they name in order of first mention.
pub fn write(editor: &Editor, kinds: &Annotations, headers: &[(Block, Merge<Block>)]) {
    let module = editor.module();
    let mut labels: FxHashMap<Block, Metadata> = FxHashMap::default();
    for &(header, merge) in headers {
        let labelled = merge.map(|block| {
            let next = labels.len() as u32;
            *labels.entry(block).or_insert_with(|| {
                let label = module.metadata_i32(next);
                editor.set_metadata(block.terminator(), kinds.label, Some(module.metadata_node(&[label])));
                label
            })
        });
        let word = module.metadata_text(hint_word(&merge));
        let (kind, node) = match labelled.continue_target {
            Some(continue_target) => {
                (kinds.looping, module.metadata_node(&[labelled.block, continue_target, word]))
            }
            None => (kinds.selection, module.metadata_node(&[labelled.block, word])),
        };
        editor.set_metadata(header.terminator(), kind, Some(node));
        // A node of its own, so that readers who know of no count find the merge as they expect it.
        if let Some(count) = merge.unroll_count {
            let node = module.metadata_node(&[module.metadata_i32(count)]);
            editor.set_metadata(header.terminator(), kinds.unroll_count, Some(node));
        }
    }
}

/// Declares a merge in the way of LLVM's SPIR-V back end.
pub fn write_call(editor: &Editor, header: Block, merge: Merge<Block>) {
    let module = editor.module();
    let blocks = std::iter::once(merge.block).chain(merge.continue_target);
    let mut arguments: Vec<Value> = blocks.map(|block| editor.block_address(block)).collect();
    match for_spirv(merge, module).unroll_count {
        Some(count) => arguments.extend([PARTIAL_COUNT, count].map(|number| module.i32(number))),
        None => arguments.push(module.i32(control_number(merge.hint, merge.is_loop()))),
    }
    let intrinsic = if merge.is_loop() {
        editor.intrinsic(LOOP_INTRINSIC, &[])
    } else {
        editor.intrinsic(SELECTION_INTRINSIC, &[arguments[0].ty()])
    };
    editor.before(header.terminator()).call(intrinsic, &arguments);
}
