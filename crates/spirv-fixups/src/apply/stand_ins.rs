//! Turns each call of a [stand-in](STAND_IN) into the instruction that it names.

use rspirv::dr::{Function, Instruction, Operand};
use rspirv::spirv::{Decoration, Op, SourceLanguage, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::editor::{Editor, has_decoration, id, id_at, is_atomic, literal};
use super::{images, kernels, types};
use crate::{Descriptor, Fixups, GLSL_OPCODES, STAND_IN};

const GLSL: &str = "GLSL.std.450";

/// Gives the indices that are marked as non-uniform.
pub fn replace(spirv: &mut Editor, fixups: &Fixups) -> Result<Vec<Word>> {
    let imports = spirv.module.annotations.iter().filter(|inst| {
        has_decoration(inst, Decoration::LinkageAttributes)
            && inst.operands[2].unwrap_literal_string().starts_with(STAND_IN)
    });
    let stand_ins: FxHashSet<Word> = imports.map(|inst| id_at(inst, 0)).collect();
    if stand_ins.is_empty() {
        return Ok(Vec::new());
    }
    spirv.module.functions.retain(|function: &Function| !stand_ins.contains(&function.def_id().unwrap_or(0)));
    let files: Vec<Word> = fixups.files.iter().map(|file| add_file(spirv, file)).collect();

    let (mut definitions, mut non_uniform, mut variables) =
        (spirv.definitions(), Vec::new(), FxHashMap::default());
    let mut comparisons = FxHashMap::default();
    spirv.rewrite(|code, mut call| {
        if call.class.opcode == Op::AtomicExchange
            && let Some(values) = comparisons.remove(&id_at(&call, 3))
        {
            let relaxed = Operand::IdMemorySemantics(code.spirv.constant(0));
            let operands =
                [&call.operands[..3], &[relaxed]].concat().into_iter().chain::<Vec<Operand>>(values);
            call = Instruction::new(
                Op::AtomicCompareExchange,
                call.result_type,
                call.result_id,
                operands.collect(),
            );
        }
        if call.class.opcode != Op::FunctionCall || !stand_ins.contains(&id_at(&call, 0)) {
            code.push(call);
            return Ok(());
        }
        let mut inst = decode(code.spirv, &call).ok_or("a stand-in names no instruction")?;
        match inst.class.opcode {
            Op::CopyObject => non_uniform.extend(inst.result_id),
            Op::SpecConstant => {
                let constant =
                    kernels::specialization_constant(code.spirv, inst.operands[0].unwrap_literal_bit32());
                inst = Instruction::new(Op::CopyObject, inst.result_type, inst.result_id, vec![id(constant)]);
            }
            // It has only its two values. The exchange that takes its result has the pointer.
            Op::AtomicCompareExchange if inst.operands.len() == 2 => {
                comparisons.insert(inst.result_id.unwrap_or(0), inst.operands);
                return Ok(());
            }
            Op::Variable => {
                let (number, handle) =
                    (inst.operands[0].unwrap_literal_bit32(), inst.result_type.unwrap_or(0));
                let descriptor =
                    fixups.descriptors.get(number as usize).ok_or("a handle names no descriptor")?;
                let mut pointer =
                    *variables.entry(number).or_insert_with(|| variable(code.spirv, descriptor, handle));
                if descriptor.count.is_some() {
                    let ty = code.spirv.pointer(StorageClass::UniformConstant, handle);
                    pointer = code.compute(Op::AccessChain, ty, vec![id(pointer), inst.operands[1].clone()]);
                }
                inst = Instruction::new(Op::Load, inst.result_type, inst.result_id, vec![id(pointer)]);
                definitions.extend(inst.result_id.map(|result| (result, inst.clone())));
            }
            Op::Line => {
                let file = files.get(inst.operands[0].unwrap_literal_bit32() as usize);
                inst.operands[0] = id(*file.ok_or("a line names no file")?);
            }
            opcode if is_atomic(opcode) => images::point_to_texel(code, &definitions, &mut inst),
            _ => images::combine_sampler(code, &definitions, &mut inst),
        }
        code.push(inst);
        Ok(())
    })?;
    // Reading the module again tells each literal's kind, which the later steps ask for.
    *spirv = Editor::read(&spirv.bytes())?;
    Ok(non_uniform)
}

fn decode(spirv: &mut Editor, call: &Instruction) -> Option<Instruction> {
    let (opcode, literals) = (spirv.number(id_at(call, 1))?, spirv.number(id_at(call, 2))?);
    let mut operands = call.operands[3..].to_vec();
    for (_, operand) in (0..u32::BITS).zip(&mut operands).filter(|(bit, _)| literals >> bit & 1 != 0) {
        *operand = literal(spirv.number(operand.id_ref_any()?)?);
    }
    if let Some(number) = opcode.checked_sub(GLSL_OPCODES) {
        operands.splice(0..0, [id(import_glsl(spirv)), Operand::LiteralExtInstInteger(number)]);
        return Some(Instruction::new(Op::ExtInst, call.result_type, call.result_id, operands));
    }
    // A call has a result even if that is `void`.
    let has_result = spirv.opcode(call.result_type?) != Op::TypeVoid;
    let [ty, result] = [call.result_type, call.result_id].map(|id| id.filter(|_| has_result));
    Some(Instruction::new(Op::from_u32(opcode)?, ty, result, operands))
}

fn variable(spirv: &mut Editor, descriptor: &Descriptor, handle: Word) -> Word {
    if let Some(known) = spirv.variable_named(&descriptor.symbol, StorageClass::UniformConstant) {
        return known;
    }
    let held = descriptor.count.map_or(handle, |count| types::array(spirv, handle, count));
    let pointer = spirv.pointer(StorageClass::UniformConstant, held);
    let variable = spirv.add_global(
        Op::Variable,
        Some(pointer),
        vec![Operand::StorageClass(StorageClass::UniformConstant)],
    );
    spirv.set_name(variable, &descriptor.symbol);
    spirv.decorate(variable, Decoration::DescriptorSet, &[descriptor.set]);
    spirv.decorate(variable, Decoration::Binding, &[descriptor.binding]);
    variable
}

fn import_glsl(spirv: &mut Editor) -> Word {
    let name = vec![Operand::LiteralString(GLSL.to_owned())];
    let known = spirv.module.ext_inst_imports.iter().find(|inst| inst.operands == name);
    known.and_then(|inst| inst.result_id).unwrap_or_else(|| {
        let set = spirv.new_id();
        spirv.module.ext_inst_imports.push(Instruction::new(Op::ExtInstImport, None, Some(set), name));
        set
    })
}

fn add_file(spirv: &mut Editor, path: &str) -> Word {
    let file = spirv.new_id();
    let name = Instruction::new(Op::String, None, Some(file), vec![Operand::LiteralString(path.to_owned())]);
    let source = vec![Operand::SourceLanguage(SourceLanguage::HLSL), literal(600), id(file)];
    spirv.module.debug_string_source.extend([name, Instruction::new(Op::Source, None, None, source)]);
    file
}
