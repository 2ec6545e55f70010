//! Gives each switch its own labels back. The plugin flips their high bits for the back end, which loses small ones.

use rspirv::dr::Operand;
use rspirv::spirv::Op;

use super::editor::{Editor, id, id_at};

/// A switch on `x ^ c` becomes one on `x`. The `xor` stays, for its other users or for `unused` to remove.
pub fn restore_labels(spirv: &mut Editor) {
    let flips = spirv
        .code()
        .filter(|inst| inst.class.opcode == Op::BitwiseXor)
        .filter_map(|xor| Some((xor.result_id?, (id_at(xor, 0), spirv.number(id_at(xor, 1))?))));
    let flips: rustc_hash::FxHashMap<_, _> = flips.collect();
    let blocks = spirv.module.functions.iter_mut().flat_map(|function| &mut function.blocks);
    for switch in blocks.filter_map(|block| block.instructions.last_mut()) {
        let has_words = switch.operands.iter().all(|operand| !matches!(operand, Operand::LiteralBit64(_)));
        if switch.class.opcode == Op::Switch
            && has_words
            && let Some(&(selector, flip)) = flips.get(&id_at(switch, 0))
        {
            switch.operands[0] = id(selector);
            for operand in &mut switch.operands {
                if let Operand::LiteralBit32(label) = operand {
                    *label ^= flip;
                }
            }
        }
    }
}
