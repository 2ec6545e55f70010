//! The mends for intrinsics that the back end cannot be given. `gpu-prepare-back-end` has renamed each, so it
//! comes out as a call of an imported function, and here that call becomes the real instruction.

use rspirv::dr::{Builder, Function, Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, Dim, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::require_descriptor_indexing;
use crate::target::vulkan::{DIMENSIONS_STAND_IN, NON_UNIFORM_STAND_IN};

/// LLVM has no instruction for `GetDimensions`, and crashes.
pub fn query_dimensions(spirv: &mut Builder) {
    replace_calls(spirv, DIMENSIONS_STAND_IN, |buffer| {
        (Op::ArrayLength, vec![buffer[0].clone(), Operand::LiteralBit32(0)])
    });
}

/// LLVM decorates all that is computed from a `NonUniformResourceIndex`, and never ends if that is in a loop.
/// Vulkan needs the decoration on each pointer and image, and a capability for each kind of array.
pub fn mark_non_uniform(spirv: &mut Builder) {
    let mut work = replace_calls(spirv, NON_UNIFORM_STAND_IN, |index| (Op::CopyObject, index.to_vec()));
    let module = spirv.module_ref();
    let globals: FxHashMap<Word, &Instruction> =
        module.types_global_values.iter().filter_map(|inst| Some((inst.result_id?, inst))).collect();
    let mut users: FxHashMap<Word, Vec<&Instruction>> = FxHashMap::default();
    for user in module.functions.iter().flat_map(Function::all_inst_iter) {
        user.operands
            .iter()
            .filter_map(Operand::id_ref_any)
            .for_each(|id| users.entry(id).or_default().push(user));
    }

    let (mut seen, mut marked, mut capabilities) =
        (FxHashSet::default(), work.clone(), vec![Capability::ShaderNonUniform]);
    while let Some(id) = work.pop() {
        for user in users.get(&id).into_iter().flatten() {
            let Some((result, ty)) =
                user.result_id.zip(user.result_type).filter(|&(result, _)| seen.insert(result))
            else {
                continue;
            };
            if matches!(globals[&ty].class.opcode, Op::TypePointer | Op::TypeImage) {
                marked.push(result);
                capabilities.extend(
                    user.operands[0].id_ref_any().and_then(|base| indexing_capability(&globals, base)),
                );
            } else if matches!(user.class.opcode, Op::Load | Op::ImageRead | Op::ImageFetch) {
                // What a resource holds is no index into the array of resources.
                continue;
            }
            work.push(result);
        }
    }
    marked.into_iter().for_each(|id| spirv.decorate(id, Decoration::NonUniform, []));
    capabilities.into_iter().for_each(|capability| require_descriptor_indexing(spirv, capability));
}

/// What a non-uniform index into this variable needs, if it is an array of resources.
fn indexing_capability(globals: &FxHashMap<Word, &Instruction>, variable: Word) -> Option<Capability> {
    let inner =
        |ty: &Instruction, operand: usize| globals.get(&ty.operands.get(operand)?.id_ref_any()?).copied();
    let pointer = globals[&globals.get(&variable)?.result_type?];
    let array =
        inner(pointer, 1).filter(|ty| matches!(ty.class.opcode, Op::TypeArray | Op::TypeRuntimeArray))?;
    Some(match (&pointer.operands[0], &inner(array, 0)?.operands[..]) {
        (Operand::StorageClass(StorageClass::StorageBuffer), _) => {
            Capability::StorageBufferArrayNonUniformIndexing
        }
        (Operand::StorageClass(StorageClass::Uniform), _) => Capability::UniformBufferArrayNonUniformIndexing,
        // An image that is `Sampled 1` is only read.
        (_, [_, Operand::Dim(dimensions), _, _, _, Operand::LiteralBit32(sampled), ..]) => {
            match (dimensions, sampled) {
                (Dim::DimBuffer, 1) => Capability::UniformTexelBufferArrayNonUniformIndexing,
                (Dim::DimBuffer, _) => Capability::StorageTexelBufferArrayNonUniformIndexing,
                (_, 1) => Capability::SampledImageArrayNonUniformIndexing,
                _ => Capability::StorageImageArrayNonUniformIndexing,
            }
        }
        _ => return None,
    })
}

/// Removes the imported functions whose names start so, and gives the results of their calls. Each call becomes
/// what `real` makes of its arguments.
pub fn replace_calls(
    spirv: &mut Builder,
    name: &str,
    real: fn(&[Operand]) -> (Op, Vec<Operand>),
) -> Vec<Word> {
    let module = spirv.module_mut();
    let is_linkage = |inst: &Instruction| {
        inst.operands.get(1) == Some(&Operand::Decoration(Decoration::LinkageAttributes))
    };
    let has_name =
        |inst: &&Instruction| is_linkage(inst) && inst.operands[2].unwrap_literal_string().starts_with(name);
    let ids: Vec<_> =
        module.annotations.iter().filter(has_name).map(|inst| inst.operands[0].id_ref_any()).collect();
    let removed: Vec<Function> =
        module.functions.extract_if(.., |function| ids.contains(&function.def_id())).collect();

    let mut results = Vec::new();
    for call in module.all_inst_iter_mut().filter(|inst| inst.class.opcode == Op::FunctionCall) {
        if ids.contains(&call.operands[0].id_ref_any()) {
            let (opcode, operands) = real(&call.operands[1..]);
            // A call has a result even if that is `void`.
            let has_result = !operands.is_empty();
            let [ty, id] = [call.result_type, call.result_id].map(|id| id.filter(|_| has_result));
            *call = Instruction::new(opcode, ty, id, operands);
            results.extend(call.result_id);
        }
    }

    let gone: Vec<Word> =
        removed.iter().flat_map(Function::all_inst_iter).filter_map(|inst| inst.result_id).collect();
    let is_kept =
        |inst: &Instruction| !inst.operands[0].id_ref_any().is_some_and(|target| gone.contains(&target));
    module.annotations.retain(is_kept);
    module.debug_names.retain(is_kept);
    if !module.annotations.iter().any(is_linkage) {
        module.capabilities.retain(|inst| inst.operands != [Operand::Capability(Capability::Linkage)]);
    }
    results
}
