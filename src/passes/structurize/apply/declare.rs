//! Declares each header's merge and hint.

use index_vec::IndexVec;

use super::Site;
use crate::ir::{Block, BlockId};
use crate::passes::structure::{Annotations, Form, Merge};
use crate::passes::structurize::Input;
use crate::passes::structurize::nest::LoopId;
use crate::passes::structurize::plan::{LoopHeader, NodeId, Plan};
use crate::target::hints::{Hint, Hints, LoopHint};

/// The blocks whose `!llvm.loop` is about this loop. One with back edges to two loops speaks for the inner.
fn speakers(input: &Input, id: LoopId) -> impl Iterator<Item = BlockId> {
    let Input { cfg, dominators, nest, .. } = input;
    nest.loops[id].header().into_iter().flat_map(move |header| {
        cfg.retreating(header).iter().copied().filter(move |&from| {
            cfg.successors(from).iter().copied().filter(|&to| dominators.contains(to, from)).max()
                == Some(header)
        })
    })
}

/// What the input asks for each loop.
pub fn loop_hints(input: &Input, annotations: &Annotations) -> IndexVec<LoopId, Option<LoopHint>> {
    let (cfg, hints) = (input.cfg, Hints::new(input.session.module()));
    let hint = |id: LoopId| {
        let declared = annotations.loop_hint(cfg.terminator(input.nest.loops[id].header()?));
        declared.or_else(|| speakers(input, id).find_map(|block| hints.of_back_edge(cfg.terminator(block))))
    };
    input.nest.loops.indices().map(hint).collect()
}

impl Site<'_> {
    pub(super) fn declare(&self, annotations: &Annotations, loop_hints: &IndexVec<LoopId, Option<LoopHint>>) {
        let (options, hints) = (self.input.options, Hints::new(self.editor.module()));
        let mut headers: Vec<(Block, Merge<Block>)> = Vec::new();
        let mut declare =
            |header, merge: Merge<NodeId>| headers.push((header, merge.map(|node| self.blocks[node].top)));
        for &id in &self.plan.order {
            let node = &self.plan.nodes[id];
            if let Some(header) = node.heads {
                let LoopHint { hint, unroll_count } =
                    options.loops.map(LoopHint::from).or(loop_hints[header.id]).unwrap_or_default();
                declare(
                    self.blocks[id].top,
                    Merge {
                        block: header.merge,
                        continue_target: Some(header.continue_target),
                        hint,
                        unroll_count,
                    },
                );
                self.move_loop_properties(header, &hints);
            }
            if let Some(block) = node.merge {
                let asked = self.plan.block_of(id).and_then(|block| self.input.survey.branch_hints[block]);
                let hint = options.branch.or(asked).unwrap_or_default();
                declare(
                    self.blocks[id].bottom,
                    Merge { block, continue_target: None, hint, unroll_count: None },
                );
            }
        }
        annotations.write(&self.editor, &headers);
        for (header, merge) in headers {
            match (options.form, merge.continue_target) {
                (Form::Spv, _) => merge.write_call(&self.editor, header),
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
        for block in speakers(self.input, header.id) {
            let old = self.blocks[Plan::node_of(block)].bottom.terminator();
            if let Some(properties) = old.metadata(hints.loop_kind) {
                self.editor.set_metadata(
                    latch,
                    hints.loop_kind,
                    latch.metadata(hints.loop_kind).or(Some(properties)),
                );
                self.editor.set_metadata(old, hints.loop_kind, None);
            }
        }
    }
}
