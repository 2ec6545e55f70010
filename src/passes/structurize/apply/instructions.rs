//! Makes the planned phis, selects and copies, and gives them their users.

use gpu_structurize::plan::NodeId;
use gpu_structurize::values::{AddedId, Operand, Operation};
use index_vec::IndexVec;

use super::{Rewriter, start_of};
use crate::ir::{Inst, IntPredicate, Value};
use crate::passes::structurize::values::inst;
use crate::utils::tidy::remove_lifetime_markers;

/// The IR's value for each added instruction that is used.
pub struct NewValues(IndexVec<AddedId, Option<Value>>);

impl NewValues {
    pub fn get(&self, operand: Operand<Value>) -> Value {
        match operand {
            Operand::Input(value) => value,
            Operand::Added(added) => self.0[added].expect("operands are made before their users"),
        }
    }

    fn inst(&self, added: AddedId) -> Inst {
        self.get(Operand::Added(added)).as_inst().expect("phis do not fold")
    }
}

impl Rewriter<'_> {
    /// Phis stay empty for now, since they may use later instructions.
    pub(super) fn add_instructions(&self) -> NewValues {
        let editor = &self.editor;
        let mut made = NewValues(IndexVec::with_capacity(self.values.added.len()));
        // A node's copies are consecutive, and keep their order.
        let mut start: Option<(NodeId, Inst)> = None;
        for added in &self.values.added {
            let blocks = self.blocks[added.node];
            let name = if added.is_selector { c"goal" } else { c"carried" };
            let operand = |index: usize| made.get(added.operands[index]);
            let at_end = || editor.before(blocks.bottom.terminator());
            let value = added.is_used.then(|| match added.operation {
                Operation::Phi => editor.add_phi(blocks.top, added.ty, added.operands.len(), name).value(),
                Operation::Select => at_end().select(operand(0), operand(1), operand(2), name),
                Operation::Equal => at_end().compare(IntPredicate::EQ, operand(0), operand(1), c"is.case"),
                Operation::Copy(original) => {
                    start = start.filter(|&(node, _)| node == added.node);
                    let copy = editor
                        .before(start.get_or_insert_with(|| (added.node, start_of(blocks.top))).1)
                        .copy(inst(original));
                    (0..added.operands.len())
                        .for_each(|index| editor.set_operand(copy, index, operand(index)));
                    copy.value()
                }
            });
            made.0.push(value);
        }
        made
    }

    pub(super) fn patch_uses(&self, made: &NewValues) {
        for patch in &self.values.patches {
            self.editor.set_operand(patch.usage.user, patch.usage.operand, made.get(patch.new));
        }
    }

    /// Removes the lifetime markers that would need a phi, and moves the hoisted stack slots to the entry.
    pub(super) fn settle_slots(&self) {
        let function = self.editor.function();
        let users = self.values.unmarked.iter().flat_map(|slot| slot.user_insts());
        remove_lifetime_markers(self.input.session, function, users);
        let at = self.editor.before(start_of(function.entry()));
        for slot in self.values.hoisted.iter().copied().map(inst) {
            let copy = at.unnamed_copy(slot);
            self.editor.take_name(copy, slot);
            self.editor.replace(slot, copy.value());
        }
    }

    pub(super) fn rewrite_phis(&self, made: &NewValues) {
        let fill = |phi: Inst, node: NodeId, operands: &[Operand<Value>]| {
            let blocks = self.plan.incoming[node].iter().map(|edge| self.blocks[edge.from].bottom);
            self.editor.set_incoming(phi, operands.iter().map(|&operand| made.get(operand)).zip(blocks));
        };
        for (id, added) in self.values.added.iter_enumerated() {
            if added.is_used && added.operation == Operation::Phi {
                fill(made.inst(id), added.node, &added.operands);
            }
        }
        for (phi, node, operands) in &self.values.rewritten {
            fill(inst(*phi), *node, operands);
        }
        // Only debug records still use these.
        self.values.aliases.iter().for_each(|&(phi, value)| self.editor.replace(inst(phi), value));
        for &(phi, added) in &self.values.moved {
            let phi = inst(phi);
            let moved = made.inst(added);
            if !phi.value().with_name(<[u8]>::is_empty) {
                self.editor.take_name(moved, phi);
            }
            self.editor.copy_metadata(moved, phi);
            self.editor.replace(phi, moved.value());
        }
    }
}
