//! Spells a module for an older version of SPIR-V. For Vulkan, LLVM writes only 1.5 and 1.6.
//!
//! The plugin keeps the instructions of later versions out of the IR. What is left are these hints and classes.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, ImageOperands, LoopControl, Op, StorageClass};
use rustc_hash::FxHashSet;

use super::editor::{Editor, has_decoration, id_at};

pub fn lower(spirv: &mut Editor, minor: u8) {
    if minor >= spirv.version() {
        return;
    }
    spirv.module.header.iter_mut().for_each(|header| header.set_version(1, minor));
    if minor < 4 {
        drop_hints(spirv);
    }
    if minor < 3 {
        use_buffer_blocks(spirv);
    }
}

/// Counts for unrolling, the signs of texels, and `NonWritable` on a constant table all came with SPIR-V 1.4.
fn drop_hints(spirv: &mut Editor) {
    for inst in spirv.module.all_inst_iter_mut() {
        if let (Op::LoopMerge, Some(Operand::LoopControl(control))) =
            (inst.class.opcode, inst.operands.get_mut(2))
        {
            *control &= LoopControl::UNROLL | LoopControl::DONT_UNROLL;
            inst.operands.truncate(3);
        }
        for operand in &mut inst.operands {
            if let Operand::ImageOperands(mask) = operand {
                mask.remove(ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND);
            }
        }
    }
    let mut annotations = std::mem::take(&mut spirv.module.annotations);
    annotations.retain(|inst| {
        let is_private = matches!(spirv.variable(id_at(inst, 0)), None | Some((StorageClass::Private, _)));
        !(inst.class.opcode == Op::Decorate && has_decoration(inst, Decoration::NonWritable) && is_private)
    });
    spirv.module.annotations = annotations;
}

/// Before SPIR-V 1.3, the class `StorageBuffer` needs an extension. A `BufferBlock` in the class `Uniform` needs none.
fn use_buffer_blocks(spirv: &mut Editor) {
    let storage = Operand::StorageClass(StorageClass::StorageBuffer);
    let mut blocks = FxHashSet::default();
    for mut inst in std::mem::take(&mut spirv.module.types_global_values) {
        if let Some((StorageClass::StorageBuffer, held)) = spirv.variable(inst.result_id.unwrap_or(0)) {
            blocks.insert(if spirv.is_array(held) { spirv.inner(held) } else { held });
        }
        if inst.operands.first() == Some(&storage) {
            inst.operands[0] = Operand::StorageClass(StorageClass::Uniform);
        }
        spirv.push_global(inst);
    }
    for inst in &mut spirv.module.annotations {
        if has_decoration(inst, Decoration::Block) && blocks.contains(&id_at(inst, 0)) {
            inst.operands[1] = Operand::Decoration(Decoration::BufferBlock);
        }
    }
}
