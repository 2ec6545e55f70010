//! Makes the planned phis, selects and copies, and gives them their users.

use index_vec::IndexVec;

use super::{Site, start_of};
use crate::ir::{Inst, IntPredicate, Value};
use crate::passes::structurize::plan::NodeId;
use crate::passes::structurize::values::{Source, StepId, StepKind};
use crate::utils::tidy::remove_lifetime_markers;

/// What each used step became.
pub struct Made(IndexVec<StepId, Option<Value>>);

impl Made {
    pub fn get(&self, source: Source) -> Value {
        match source {
            Source::Ir(value) => value,
            Source::Step(step) => self.0[step].expect("steps are made before their users"),
        }
    }

    fn inst(&self, step: StepId) -> Inst {
        self.get(Source::Step(step)).as_inst().expect("phis do not fold")
    }
}

impl Site<'_> {
    /// Phis stay empty for now, since they may use later steps.
    pub(super) fn make_steps(&self) -> Made {
        let editor = &self.editor;
        let mut made = Made(IndexVec::with_capacity(self.values.steps.len()));
        // A node's copies are consecutive steps, and keep their order.
        let mut start: Option<(NodeId, Inst)> = None;
        for step in &self.values.steps {
            let (blocks, name) =
                (self.blocks[step.node], if step.is_selector { c"goal" } else { c"carried" });
            let operand = |index: usize| made.get(step.operands[index]);
            let value = step.is_used.then(|| match step.kind {
                StepKind::Phi => editor.add_phi(blocks.top, step.ty, step.operands.len(), name).value(),
                StepKind::Select => {
                    editor.before(blocks.bottom.terminator()).select(operand(0), operand(1), operand(2), name)
                }
                StepKind::Equal => editor.before(blocks.bottom.terminator()).compare(
                    IntPredicate::EQ,
                    operand(0),
                    operand(1),
                    c"is.case",
                ),
                StepKind::Copy(original) => {
                    start = start.filter(|&(node, _)| node == step.node);
                    let copy = editor
                        .before(start.get_or_insert_with(|| (step.node, start_of(blocks.top))).1)
                        .copy(original);
                    (0..step.operands.len())
                        .for_each(|index| editor.set_operand(copy, index, operand(index)));
                    copy.value()
                }
            });
            made.0.push(value);
        }
        made
    }

    pub(super) fn patch_uses(&self, made: &Made) {
        for &(usage, source) in &self.values.patches {
            self.editor.set_operand(usage.user, usage.operand, made.get(source));
        }
    }

    pub(super) fn settle_slots(&self) {
        let function = self.editor.function();
        let users = self.values.unmarked.iter().flat_map(|slot| slot.uses()).map(|usage| usage.user);
        remove_lifetime_markers(self.input.session, function, users);
        let at = self.editor.before(start_of(function.entry()));
        for &slot in &self.values.hoisted {
            let copy = at.unnamed_copy(slot);
            self.editor.take_name(copy, slot);
            self.editor.replace(slot, copy.value());
        }
    }

    pub(super) fn rewrite_phis(&self, made: &Made) {
        let fill = |phi: Inst, node: NodeId, operands: &[Source]| {
            let blocks = self.plan.incoming[node].iter().map(|edge| self.blocks[edge.from].bottom);
            self.editor.set_incoming(phi, operands.iter().map(|&source| made.get(source)).zip(blocks));
        };
        for (id, step) in
            self.values.steps.iter_enumerated().filter(|(_, step)| step.is_used && step.kind == StepKind::Phi)
        {
            fill(made.inst(id), step.node, &step.operands);
        }
        for (phi, node, operands) in &self.values.rewritten {
            fill(*phi, *node, operands);
        }
        // Only debug records still use these.
        self.values.aliases.iter().for_each(|&(phi, value)| self.editor.replace(phi, value));
        for &(phi, step) in &self.values.moved {
            let heir = made.inst(step);
            if !phi.value().with_name(<[u8]>::is_empty) {
                self.editor.take_name(heir, phi);
            }
            self.editor.copy_metadata(heir, phi);
            self.editor.replace(phi, heir.value());
        }
    }
}
