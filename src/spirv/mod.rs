//! Mends the SPIR-V binary where no IR makes LLVM 22's back end say the right thing.
//!
//! Each row of [`MENDS`] answers one fault of LLVM. A module that has none of them is never parsed.

use rspirv::binary::{Assemble, Disassemble};
use rspirv::dr::{self, Builder, Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, MemorySemantics, Op, Word};

use crate::ir::{Inst, Module};
use crate::target::convergence;
use crate::target::handles::{self, Creation};
use crate::target::pattern::{self, Pattern};
use crate::target::vulkan::{self, DIMENSIONS_STAND_IN};

struct Mend {
    /// Whether this call in the IR leads to the fault.
    is_needed_by: fn(Inst) -> bool,
    apply: fn(&mut Builder),
}

const MENDS: [Mend; 4] = [
    Mend { is_needed_by: |call| vulkan::has_extended_format(call.ty()), apply: allow_formats },
    Mend { is_needed_by: convergence::is_barrier, apply: order_barriers },
    Mend { is_needed_by: indexes_unbounded_array, apply: unbound_arrays },
    Mend {
        is_needed_by: |call| pattern::matches(&[Pattern::Named(DIMENSIONS_STAND_IN)], call),
        apply: query_dimensions,
    },
];

/// The mends that one module needs.
pub struct Mends(Vec<fn(&mut Builder)>);

impl Mends {
    pub fn of(module: Module) -> Option<Self> {
        let calls: Vec<Inst> = module
            .functions()
            .filter(|function| !function.is_defined())
            .flat_map(|function| function.calls())
            .collect();
        let needed = MENDS.iter().filter(|mend| calls.iter().any(|&call| (mend.is_needed_by)(call)));
        Some(Self(needed.map(|mend| mend.apply).collect())).filter(|mends| !mends.0.is_empty())
    }

    /// The mended binary, or its disassembly.
    pub fn apply(&self, binary: &[u8], as_text: bool) -> Result<Vec<u8>, String> {
        let mut spirv = Builder::new_from_module(dr::load_bytes(binary).map_err(|error| error.to_string())?);
        self.0.iter().for_each(|mend| mend(&mut spirv));
        Ok(match spirv.module() {
            module if as_text => (module.disassemble() + "\n").into_bytes(),
            module => module.assemble().into_iter().flat_map(u32::to_le_bytes).collect(),
        })
    }
}

/// LLVM picks an image format such as `Rg32ui` for an `RWBuffer<uint2>`, but does not declare what that needs.
fn allow_formats(spirv: &mut Builder) {
    let operands = spirv.module_ref().types_global_values.iter().flat_map(|inst| &inst.operands);
    let formats = operands.filter(|operand| matches!(operand, Operand::ImageFormat(_)));
    for capability in formats.flat_map(Operand::required_capabilities).collect::<Vec<_>>() {
        require(spirv, capability);
        if capability == Capability::Int64ImageEXT {
            extend(spirv, "SPV_EXT_shader_image_int64");
        }
    }
}

/// LLVM gives a group barrier the semantics `SequentiallyConsistent`, which Vulkan forbids (VUID 10866), and
/// no class of memory, so that it orders nothing. HLSL's barrier orders `groupshared` memory.
fn order_barriers(spirv: &mut Builder) {
    let wrong = [Operand::LiteralBit32(MemorySemantics::SEQUENTIALLY_CONSISTENT.bits())];
    let wrong = declared(spirv, |inst| inst.class.opcode == Op::Constant && inst.operands == wrong);
    let word = spirv.type_int(32, 0);
    let right = spirv
        .constant_bit32(word, (MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY).bits());
    for barrier in
        spirv.module_mut().all_inst_iter_mut().filter(|inst| inst.class.opcode == Op::ControlBarrier)
    {
        if barrier.operands[2].id_ref_any().is_some_and(|semantics| wrong.contains(&semantics)) {
            barrier.operands[2] = Operand::IdMemorySemantics(right);
        }
    }
}

/// The size of the array comes just before the index.
fn indexes_unbounded_array(call: Inst) -> bool {
    matches!(handles::creation(call), Some(Creation::Indexed { index, .. }) if call.integer_argument(index - 1) == Some(u32::MAX.into()))
}

/// LLVM declares `Buffer<T> all[]` as an array of 4,294,967,295, which drivers take at its word.
fn unbound_arrays(spirv: &mut Builder) {
    let lengths = declared(spirv, |inst| {
        inst.class.opcode == Op::Constant && inst.operands == [Operand::LiteralBit32(u32::MAX)]
    });
    for array in &mut spirv.module_mut().types_global_values {
        if array.class.opcode == Op::TypeArray && lengths.contains(&array.operands[1].unwrap_id_ref()) {
            *array = Instruction::new(
                Op::TypeRuntimeArray,
                None,
                array.result_id,
                vec![array.operands[0].clone()],
            );
        }
    }
    require(spirv, Capability::RuntimeDescriptorArray);
    if spirv.version() < Some((1, 5)) {
        extend(spirv, "SPV_EXT_descriptor_indexing");
    }
}

/// LLVM has no instruction for `GetDimensions`. Each call of the stand-in becomes a query of its handle.
fn query_dimensions(spirv: &mut Builder) {
    let images = declared(spirv, |inst| inst.class.opcode == Op::TypeImage);
    let module = spirv.module_mut();
    let is_linkage = |inst: &Instruction| {
        inst.operands.get(1) == Some(&Operand::Decoration(Decoration::LinkageAttributes))
    };
    let names_stand_in = |inst: &&Instruction| {
        is_linkage(inst) && inst.operands[2].unwrap_literal_string().starts_with(DIMENSIONS_STAND_IN)
    };
    let stand_ins: Vec<Word> = module
        .annotations
        .iter()
        .filter(names_stand_in)
        .map(|inst| inst.operands[0].unwrap_id_ref())
        .collect();

    let removed: Vec<dr::Function> = module
        .functions
        .extract_if(.., |function| function.def_id().is_some_and(|id| stand_ins.contains(&id)))
        .collect();
    let takes_image =
        |function: &dr::Function| function.parameters[0].result_type.is_some_and(|ty| images.contains(&ty));
    for call in module.all_inst_iter_mut().filter(|inst| inst.class.opcode == Op::FunctionCall) {
        let Some(callee) = removed.iter().find(|function| function.def_id() == call.operands[0].id_ref_any())
        else {
            continue;
        };
        let handle = call.operands[1].clone();
        *call = match takes_image(callee) {
            true => Instruction::new(Op::ImageQuerySize, call.result_type, call.result_id, vec![handle]),
            false => Instruction::new(
                Op::ArrayLength,
                call.result_type,
                call.result_id,
                vec![handle, Operand::LiteralBit32(0)],
            ),
        };
    }

    let gone: Vec<Word> =
        removed.iter().flat_map(dr::Function::all_inst_iter).filter_map(|inst| inst.result_id).collect();
    let is_kept =
        |inst: &Instruction| !inst.operands[0].id_ref_any().is_some_and(|target| gone.contains(&target));
    module.annotations.retain(is_kept);
    module.debug_names.retain(is_kept);
    if !module.annotations.iter().any(is_linkage) {
        module.capabilities.retain(|inst| inst.operands != [Operand::Capability(Capability::Linkage)]);
    }
    if removed.iter().any(takes_image) {
        require(spirv, Capability::ImageQuery);
    }
}

/// The ids of the types and constants that pass the test.
fn declared(spirv: &Builder, test: impl Fn(&Instruction) -> bool) -> Vec<Word> {
    spirv
        .module_ref()
        .types_global_values
        .iter()
        .filter(|inst| test(inst))
        .filter_map(|inst| inst.result_id)
        .collect()
}

fn require(spirv: &mut Builder, capability: Capability) {
    if !spirv.module_ref().capabilities.iter().any(|inst| inst.operands == [Operand::Capability(capability)])
    {
        spirv.capability(capability);
    }
}

fn extend(spirv: &mut Builder, extension: &str) {
    if !spirv.module_ref().extensions.iter().any(|inst| inst.operands[0].unwrap_literal_string() == extension)
    {
        spirv.extension(extension);
    }
}
