//! Keeps the labels of switches apart from the lengths of arrays.

use rustc_hash::FxHashSet;

use crate::ir::{Inst, Opcode, Session};
use crate::utils::control_flow;

/// No array has a length of more than this many bits.
const LENGTH_BITS: u32 = 28;

pub fn flip_labels(session: &Session, switch: Inst) {
    let Some(flip) = bits_to_flip(switch) else { return };
    let editor = session.edit_at(switch);
    let flipped = |value| editor.before(switch).binary(Opcode::Xor, value, editor.module().i32(flip));
    control_flow::copy_switch(&editor, switch, flipped);
    editor.remove(switch);
}

/// The case labels of a switch on an `i32`; none for any other.
fn labels(inst: Inst) -> impl Iterator<Item = u64> {
    let is_word = inst.condition().ty().integer_width() == Some(32);
    (0..if is_word { inst.successors().len() - 1 } else { 0 })
        .filter_map(move |case| inst.case_label(case).as_integer())
}

/// A label that equals the length of some array type may be written as that constant's type, or not at all.
/// Flipping high bits of the selector and of each label avoids all small numbers.
/// `None` if there is no need to.
fn bits_to_flip(inst: Inst) -> Option<u32> {
    labels(inst).next()?;
    // High bits that no label has. Flipping those leaves no label with all of them zero. The fewer, the larger the labels.
    let unused_prefix = |shift: u32| {
        let used: FxHashSet<u64> = labels(inst).map(|label| label >> shift).collect();
        (0..1 << (32 - shift)).find(|prefix| !used.contains(prefix)).map(|prefix| (prefix << shift) as u32)
    };
    (0..=LENGTH_BITS).rev().find_map(unused_prefix).filter(|&flip| flip != 0)
}
