//! Keeps run-time indices in bounds.

use crate::ir::{Editor, Inst, Opcode};

/// Keeps the index that is this operand below `count`.
pub fn clamp_index(editor: &Editor, user: Inst, operand: usize, count: u64) {
    let build = editor.before(user);
    let index = user.operand(operand);
    // Clamp the 32-bit index, not clang's extension of it: a 64-bit `umin` needs the Int64 capability.
    let narrow = if matches!(index.opcode(), Some(Opcode::ZExt | Opcode::SExt)) {
        index.first_operand()
    } else {
        index
    };
    let word = if narrow.ty().bits() < Some(32) { index } else { narrow };
    let last = word.ty().constant(count - 1);
    let clamped = if count == 1 { last } else { build.intrinsic("llvm.umin", &[word, last]) };
    editor.set_operand(user, operand, build.resize(clamped, index.ty(), false));
}
