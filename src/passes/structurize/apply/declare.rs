//! Declares each header's merge and hint.

use gpu_structurize::Merge;
use gpu_structurize::plan::{LoopHeader, NodeId, Plan};

use super::Rewriter;
use crate::dialects::hints::{Hint, Hints};
use crate::dialects::structure::{Annotations, Form};
use crate::ir::Block;
use crate::passes::structurize::describe::own_latches;
use crate::utils::structure::{write, write_call};

impl Rewriter<'_> {
    pub(super) fn declare(&self, annotations: &Annotations) {
        let options = self.input.options;
        let hints = Hints::new(self.editor.module());
        let mut headers: Vec<(Block, Merge<Block>)> = Vec::new();
        let in_ir = |merge: Merge<NodeId>| merge.map(|node| self.blocks[node].top);
        for &id in &self.plan.order {
            headers.extend(self.structure.loop_merge(id).map(|merge| (self.blocks[id].top, in_ir(merge))));
            headers.extend(
                self.structure.selection_merge(id).map(|merge| (self.blocks[id].bottom, in_ir(merge))),
            );
            if let Some(header) = self.plan.nodes[id].loop_header {
                self.move_loop_properties(header, &hints);
            }
        }
        write(&self.editor, annotations, &headers);
        for (header, merge) in headers {
            match (options.form, merge.continue_target) {
                (Form::Spv, _) => write_call(&self.editor, header, merge),
                (Form::Strict, Some(latch)) => {
                    hints.set_back_edge(&self.editor, latch.terminator(), merge.hint)
                }
                (Form::Strict, None) if merge.hint != Hint::None => {
                    hints.set_branch(&self.editor, header.terminator(), merge.hint)
                }
                _ => {}
            }
        }
    }

    /// LLVM reads `!llvm.loop` from the back edge, which an added latch now has.
    fn move_loop_properties(&self, header: LoopHeader, hints: &Hints) {
        if self.plan.block_of(header.continue_target).is_some() {
            return;
        }
        let latch = self.blocks[header.continue_target].bottom.terminator();
        let Some(natural) = self.structure.loop_nest().loops[header.id].header() else { return };
        for block in own_latches(self.input.cfg, &self.input.dominators, natural) {
            let old = self.blocks[Plan::node_of(block)].bottom.terminator();
            if let Some(properties) = old.metadata(hints.loop_kind) {
                let kept = latch.metadata(hints.loop_kind).unwrap_or(properties);
                self.editor.set_metadata(latch, hints.loop_kind, Some(kept));
                self.editor.set_metadata(old, hints.loop_kind, None);
            }
        }
    }
}
