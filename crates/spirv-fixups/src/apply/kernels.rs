//! Gives kernels what the host chooses when it makes a pipeline, and describes them as clspv does.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass, Word};

use super::Result;
use super::editor::{Editor, has_decoration, id, id_at, literal};
use super::types;
use crate::{Fixups, Kernel, Passed, SAMPLER_SET, Scalar, WORK_DIMENSIONS};

const REFLECTION: &str = "NonSemantic.ClspvReflection.5";

/// The instructions of [`REFLECTION`], beside those of [`crate::DescriptorKind`].
const KERNEL: u32 = 1;
const ARGUMENT_INFO: u32 = 2;
const ARGUMENT_POD_STORAGE_BUFFER: u32 = 5;
const ARGUMENT_WORKGROUP: u32 = 11;
const SPEC_CONSTANT_WORKGROUP_SIZE: u32 = 12;
const SPEC_CONSTANT_WORK_DIM: u32 = 14;
const LITERAL_SAMPLER: u32 = 23;
const PROPERTY_REQUIRED_WORKGROUP_SIZE: u32 = 24;

/// The specialization constant of 32 bits that has this id. Unless the host sets it, there are 3 dimensions, and each
/// size is 1.
pub fn specialization_constant(spirv: &mut Editor, number: u32) -> Word {
    let is_its_id =
        |inst: &&Instruction| has_decoration(inst, Decoration::SpecId) && inst.operands[2] == literal(number);
    if let Some(known) = spirv.module.annotations.iter().find(is_its_id) {
        return id_at(known, 0);
    }
    let word = types::scalar(spirv, Scalar::Unsigned(32));
    let constant = spirv.add_global(
        Op::SpecConstant,
        Some(word),
        vec![literal(if number == WORK_DIMENSIONS { 3 } else { 1 })],
    );
    spirv.decorate(constant, Decoration::SpecId, &[number]);
    constant
}

pub fn declare(spirv: &mut Editor, fixups: &Fixups) -> Result {
    if fixups.kernels.is_empty() {
        return Ok(());
    }
    let set = spirv.new_id();
    let text = |text: &str| vec![Operand::LiteralString(text.to_owned())];
    spirv.module.ext_inst_imports.push(Instruction::new(
        Op::ExtInstImport,
        None,
        Some(set),
        text(REFLECTION),
    ));
    let mut reflection = Reflection { spirv, set };
    let mut open = Vec::new();
    for kernel in &fixups.kernels {
        let is_named = |entry: &&Instruction| entry.operands[2].unwrap_literal_string() == kernel.name;
        let entry = reflection
            .spirv
            .module
            .entry_points
            .iter()
            .find(is_named)
            .ok_or("a kernel has no entry point")?;
        let function = id_at(entry, 1);
        reflection.describe(kernel, function);
        open.extend(kernel.size.is_none().then_some(function));
    }
    if !open.is_empty() {
        reflection.add(SPEC_CONSTANT_WORKGROUP_SIZE, None, &[0, 1, 2], None);
        open_sizes(reflection.spirv, &open, open.len() == fixups.kernels.len());
    }
    reflection.add(SPEC_CONSTANT_WORK_DIM, None, &[WORK_DIMENSIONS], None);
    for (binding, &flags) in (0..).zip(&fixups.samplers) {
        reflection.add(LITERAL_SAMPLER, None, &[SAMPLER_SET, binding, flags], None);
    }
    Ok(())
}

/// Lets the host choose the size of these entry points' workgroups. The built-in needs no feature of the device, but
/// holds for all entry points.
fn open_sizes(spirv: &mut Editor, functions: &[Word], are_all: bool) {
    let sizes: Vec<Operand> = (0..3).map(|number| id(specialization_constant(spirv, number))).collect();
    let is_size = |inst: &Instruction| {
        functions.contains(&id_at(inst, 0))
            && inst.operands[1] == Operand::ExecutionMode(ExecutionMode::LocalSize)
    };
    spirv.module.execution_modes.retain(|inst| !is_size(inst));
    if are_all {
        let word = types::scalar(spirv, Scalar::Unsigned(32));
        let vector = spirv.shared_global(Op::TypeVector, None, vec![id(word), literal(3)]);
        let size = spirv.add_global(Op::SpecConstantComposite, Some(vector), sizes);
        return spirv.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
    }
    for &function in functions {
        let operands =
            [&[id(function), Operand::ExecutionMode(ExecutionMode::LocalSizeId)], &sizes[..]].concat();
        spirv.module.execution_modes.push(Instruction::new(Op::ExecutionModeId, None, None, operands));
    }
}

/// Gives a workgroup's array the length that the host chooses. Chains into it keep their types.
fn open_length(spirv: &mut Editor, symbol: &str, constant: u32) {
    let Some(variable) = spirv.variable_named(symbol, StorageClass::Workgroup) else { return };
    let element = spirv.inner(spirv.variable(variable).expect("it is a variable").1);
    let length = specialization_constant(spirv, constant);
    let array = spirv.add_global(Op::TypeArray, None, vec![id(element), id(length)]);
    let result_type = Some(spirv.pointer(StorageClass::Workgroup, array));
    let declaration = spirv.take_global(variable);
    spirv.push_global(Instruction { result_type, ..declaration });
}

struct Reflection<'a> {
    spirv: &'a mut Editor,
    set: Word,
}

impl Reflection<'_> {
    fn describe(&mut self, kernel: &Kernel, function: Word) {
        let counts = [kernel.arguments.len() as u32, 0].map(|number| self.spirv.constant(number));
        let operands = vec![function, self.text(&kernel.name), counts[0], counts[1], self.text("")];
        let declaration = Some(self.push(KERNEL, operands));
        if let Some(size) = kernel.size {
            self.add(PROPERTY_REQUIRED_WORKGROUP_SIZE, declaration, &size, None);
        }
        for (ordinal, argument) in (0..).zip(&kernel.arguments) {
            let name = self.text(&argument.name);
            let info = Some(self.push(ARGUMENT_INFO, vec![name]));
            match argument.passed {
                Passed::Descriptor { kind, binding } => {
                    self.add(kind as u32, declaration, &[ordinal, 0, binding], info)
                }
                Passed::Value { binding, offset, size } => {
                    self.add(
                        ARGUMENT_POD_STORAGE_BUFFER,
                        declaration,
                        &[ordinal, 0, binding, offset, size],
                        info,
                    );
                }
                Passed::Workgroup { ref symbol, constant, element_size } => {
                    symbol.iter().for_each(|symbol| open_length(self.spirv, symbol, constant));
                    self.add(ARGUMENT_WORKGROUP, declaration, &[ordinal, constant, element_size], info);
                }
            }
        }
    }

    fn text(&mut self, text: &str) -> Word {
        let result = self.spirv.new_id();
        let operands = vec![Operand::LiteralString(text.to_owned())];
        self.spirv
            .module
            .debug_string_source
            .insert(0, Instruction::new(Op::String, None, Some(result), operands));
        result
    }

    fn add(&mut self, number: u32, kernel: Option<Word>, numbers: &[u32], info: Option<Word>) {
        let constants = numbers.iter().map(|&number| self.spirv.constant(number));
        let operands = kernel.into_iter().chain(constants).chain(info).collect();
        self.push(number, operands);
    }

    fn push(&mut self, number: u32, ids: Vec<Word>) -> Word {
        let void = self.spirv.shared_global(Op::TypeVoid, None, Vec::new());
        let result = self.spirv.new_id();
        let operands =
            [id(self.set), Operand::LiteralExtInstInteger(number)].into_iter().chain(ids.into_iter().map(id));
        self.spirv.reflection.push(Instruction::new(
            Op::ExtInst,
            Some(void),
            Some(result),
            operands.collect(),
        ));
        result
    }
}

/// Keeps the driver from assuming that no number is infinite, a NaN or a negative zero.
pub fn keep_special_values(spirv: &mut Editor) {
    let floats = spirv.module.types_global_values.iter().filter(|inst| inst.class.opcode == Op::TypeFloat);
    let mode = Operand::ExecutionMode(ExecutionMode::SignedZeroInfNanPreserve);
    for float in floats {
        for entry in &spirv.module.entry_points {
            let operands = vec![id(id_at(entry, 1)), mode.clone(), float.operands[0].clone()];
            spirv.module.execution_modes.push(Instruction::new(Op::ExecutionMode, None, None, operands));
        }
    }
}
