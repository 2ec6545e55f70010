//! Gives image instructions what LLVM has no type for: sampled images, pointers to texels, and signed channels.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{ImageOperands, Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::Result;
use super::editor::{Code, Editor, atomic_values, id, id_at, is_atomic, literal};
use super::types;
use crate::Scalar;

type Definitions = FxHashMap<Word, Instruction>;

fn type_of(definitions: &Definitions, value: Word) -> Word {
    definitions.get(&value).and_then(|inst| inst.result_type).unwrap_or(0)
}

/// If an instruction starts with an image and a sampler, gives it the sampled image of the two in their place.
pub fn combine_sampler(code: &mut Code, definitions: &Definitions, inst: &mut Instruction) {
    if code.spirv.opcode(type_of(definitions, id_at(inst, 1))) == Op::TypeSampler {
        let image = type_of(definitions, id_at(inst, 0));
        let ty = code.spirv.shared_global(Op::TypeSampledImage, None, vec![id(image)]);
        let combined = code.compute(Op::SampledImage, ty, inst.operands[..2].to_vec());
        inst.operands.splice(..2, [id(combined)]);
    }
}

/// If an atomic starts with an image and a coordinate, gives it the pointer to that texel in their place.
pub fn point_to_texel(code: &mut Code, definitions: &Definitions, atomic: &mut Instruction) {
    let Some(load) = definitions.get(&id_at(atomic, 0)).filter(|inst| inst.class.opcode == Op::Load) else {
        return;
    };
    let ty = code.spirv.pointer(StorageClass::Image, atomic.result_type.unwrap_or(0));
    let sample = id(code.spirv.constant(0));
    let operands = vec![load.operands[0].clone(), atomic.operands[1].clone(), sample];
    let pointer = code.compute(Op::ImageTexelPointer, ty, operands);
    atomic.operands.splice(..2, [id(pointer)]);
}

/// Has each instruction agree with the type that its image has now.
pub fn complete(spirv: &mut Editor) -> Result {
    let definitions = spirv.definitions();
    let image_of = |spirv: &Editor, inst: &Instruction| match definitions.get(&id_at(inst, 0)) {
        Some(combined) if combined.class.opcode == Op::SampledImage => {
            type_of(&definitions, id_at(combined, 0))
        }
        Some(value) if inst.class.opcode != Op::ImageTexelPointer => value.result_type.unwrap_or(0),
        pointer => {
            spirv.inner(pointer.or(spirv.global(id_at(inst, 0))).and_then(|it| it.result_type).unwrap_or(0))
        }
    };
    spirv.rewrite(|code, mut inst| {
        let opcode = inst.class.opcode;
        if opcode == Op::SampledImage {
            let image = id(image_of(code.spirv, &inst));
            inst.result_type = Some(code.spirv.shared_global(Op::TypeSampledImage, None, vec![image]));
        } else if opcode == Op::ImageTexelPointer {
            let channel = code.spirv.inner(image_of(code.spirv, &inst));
            inst.result_type = Some(code.spirv.pointer(StorageClass::Image, channel));
        } else if let Some(pointer) = definitions.get(&id_at(&inst, 0))
            && pointer.class.opcode == Op::ImageTexelPointer
            && is_atomic(opcode)
        {
            let channel = code.spirv.inner(image_of(code.spirv, pointer));
            if inst.result_type != Some(channel) {
                let values = atomic_values(&inst);
                code.push_as(inst, channel, values);
                return Ok(());
            }
        } else if (Op::ImageSparseSampleImplicitLod as u32..=Op::ImageSparseFetch as u32)
            .contains(&(opcode as u32))
        {
            correct_offset(code.spirv, &mut inst)?;
            let channel = code.spirv.inner(image_of(code.spirv, &inst));
            inst = residency(code, inst, channel);
        } else if (Op::ImageSampleImplicitLod as u32..=Op::ImageWrite as u32).contains(&(opcode as u32)) {
            correct_offset(code.spirv, &mut inst)?;
            let channel = code.spirv.inner(image_of(code.spirv, &inst));
            let written = id_at(&inst, 2);
            let constant = || code.spirv.global(written)?.result_type;
            let texel = inst.result_type.or_else(constant).unwrap_or_else(|| type_of(&definitions, written));
            let wanted = match code.spirv.global(texel).filter(|ty| ty.class.opcode == Op::TypeVector) {
                Some(vector) => {
                    let operands = vec![id(channel), vector.operands[1].clone()];
                    code.spirv.shared_global(Op::TypeVector, None, operands)
                }
                None => channel,
            };
            if wanted != texel {
                code.push_as(inst, wanted, if opcode == Op::ImageWrite { 2..3 } else { 0..0 });
                return Ok(());
            }
        }
        code.push(inst);
        Ok(())
    })
}

/// Appends a sparse instruction, which gives a code and a texel, and returns the test of that code.
fn residency(code: &mut Code, sparse: Instruction, channel: Word) -> Instruction {
    let word = types::scalar(code.spirv, Scalar::Unsigned(32));
    let texel = code.spirv.shared_global(Op::TypeVector, None, vec![id(channel), literal(4)]);
    let both = code.spirv.add_global(Op::TypeStruct, None, vec![id(word), id(texel)]);
    let both = code.compute(sparse.class.opcode, both, sparse.operands);
    let status = code.compute(Op::CompositeExtract, word, vec![id(both), literal(0)]);
    Instruction::new(Op::ImageSparseTexelsResident, sparse.result_type, sparse.result_id, vec![id(status)])
}

/// Only a gather may have an offset that is computed.
fn correct_offset(spirv: &Editor, inst: &mut Instruction) -> Result {
    let is_mask = |operand: &Operand| matches!(operand, Operand::ImageOperands(_));
    let Some(position) = inst.operands.iter().position(is_mask) else { return Ok(()) };
    let mut mask = inst.operands[position].unwrap_image_operands();
    if !mask.contains(ImageOperands::CONST_OFFSET) {
        return Ok(());
    }
    // Only the least level of detail follows the offset.
    let offset = inst.operands.len() - 1 - usize::from(mask.contains(ImageOperands::MIN_LOD));
    match spirv.opcode(id_at(inst, offset)) {
        Op::Constant | Op::ConstantComposite | Op::ConstantNull => return Ok(()),
        _ if matches!(inst.class.opcode, Op::ImageGather | Op::ImageDrefGather) => {}
        _ => {
            return Err(
                "the offset of a sample is no constant; add it to the coordinate, or use Gather".to_owned()
            );
        }
    }
    mask.toggle(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET);
    inst.operands[position] = Operand::ImageOperands(mask);
    Ok(())
}
