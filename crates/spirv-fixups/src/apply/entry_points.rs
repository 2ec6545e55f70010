//! Gives each entry point the variables that it uses, and the execution modes that its code needs.

use rspirv::dr::{Function, Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::editor::{Editor, has_decoration, id, id_at};
use super::unused::reachable;

pub fn complete(spirv: &mut Editor, modes: &[(String, u32)]) -> Result {
    let decorated = spirv.module.annotations.iter().filter(|inst| has_decoration(inst, Decoration::Flat));
    let mut flat: FxHashSet<Word> = decorated.map(|inst| id_at(inst, 0)).collect();
    for mut entry in std::mem::take(&mut spirv.module.entry_points) {
        let (model, function) = (entry.operands[0].unwrap_execution_model(), id_at(&entry, 1));
        let (variables, opcodes) = survey(spirv, function);
        entry.operands.truncate(3);
        for variable in variables {
            let (class, ty) = spirv.variable(variable).expect("it is a variable");
            if spirv.version() >= 4 || matches!(class, StorageClass::Input | StorageClass::Output) {
                entry.operands.push(id(variable));
            }
            // A pixel shader's integers and doubles cannot be interpolated, and must say so (VUID 04744).
            let is_pixel_input = model == ExecutionModel::Fragment && class == StorageClass::Input;
            if is_pixel_input && !can_interpolate(spirv, ty) && flat.insert(variable) {
                spirv.decorate(variable, Decoration::Flat, &[]);
            }
        }

        let asked = modes.iter().filter(|(name, _)| name == entry.operands[2].unwrap_literal_string());
        let mut modes: Vec<ExecutionMode> =
            asked.filter_map(|&(_, mode)| ExecutionMode::from_u32(mode)).collect();
        if opcodes.contains(&Op::BeginInvocationInterlockEXT) {
            spirv.require(Capability::FragmentShaderPixelInterlockEXT);
            modes.push(ExecutionMode::PixelInterlockOrderedEXT);
        }
        if model == ExecutionModel::GLCompute && opcodes.iter().copied().any(needs_quads) {
            modes.push(derivative_group(spirv, function)?);
        }
        for mode in modes {
            let operands = vec![id(function), Operand::ExecutionMode(mode)];
            spirv.module.execution_modes.push(Instruction::new(Op::ExecutionMode, None, None, operands));
        }
        spirv.module.entry_points.push(entry);
    }
    Ok(())
}

/// The global variables and the opcodes that a function and its callees use.
fn survey(spirv: &Editor, entry: Word) -> (Vec<Word>, FxHashSet<Op>) {
    let functions: FxHashMap<Word, &Function> =
        spirv.module.functions.iter().filter_map(|function| Some((function.def_id()?, function))).collect();
    let body = |id: Word| functions.get(&id).into_iter().flat_map(|function| function.all_inst_iter());
    let used = reachable(vec![entry], body);
    let mut variables: Vec<Word> = used.iter().copied().filter(|&id| spirv.variable(id).is_some()).collect();
    variables.sort_unstable();
    (variables, used.iter().flat_map(|&id| body(id)).map(|inst| inst.class.opcode).collect())
}

fn can_interpolate(spirv: &Editor, mut ty: Word) -> bool {
    while matches!(spirv.opcode(ty), Op::TypeArray | Op::TypeMatrix | Op::TypeVector) {
        ty = spirv.inner(ty);
    }
    spirv.global(ty).is_none_or(|scalar| {
        scalar.class.opcode != Op::TypeInt && scalar.operands.first() != Some(&Operand::LiteralBit32(64))
    })
}

fn needs_quads(opcode: Op) -> bool {
    (Op::DPdx as u32..=Op::FwidthCoarse as u32).contains(&(opcode as u32))
        || matches!(opcode, Op::ImageSampleImplicitLod | Op::ImageSampleDrefImplicitLod | Op::ImageQueryLod)
}

/// In a group of one row, each four lanes are a quad. In any other, each square of two by two is.
fn derivative_group(spirv: &Editor, entry: Word) -> Result<ExecutionMode> {
    use Operand::LiteralBit32 as Number;
    let size = spirv.module.execution_modes.iter().find(|inst| {
        id_at(inst, 0) == entry && inst.operands[1] == Operand::ExecutionMode(ExecutionMode::LocalSize)
    });
    match size.map(|inst| &inst.operands[2..]) {
        Some([Number(x), Number(1), Number(1)]) if x % 4 == 0 => Ok(ExecutionMode::DerivativeGroupLinearKHR),
        Some([Number(x), Number(y), _]) if x % 2 == 0 && y % 2 == 0 => Ok(ExecutionMode::DerivativeGroupQuadsKHR),
        _ => Err("a derivative or a sample in a compute shader needs quads; give the group one row of a multiple of 4 \
                  threads or an even width and height, or use SampleLevel"
            .to_owned()),
    }
}
