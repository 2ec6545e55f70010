//! Mends the SPIR-V binary where no IR makes LLVM 22's back end say the right thing.
//!
//! Each row of [`MENDS`] answers one fault of LLVM. A module that has none of them is never parsed.

mod stand_ins;

use rspirv::binary::{Assemble, Disassemble};
use rspirv::dr::{self, Builder, Instruction, Operand};
use rspirv::spirv::{Capability, MemorySemantics, Op, Word};

use crate::ir::{Inst, Module};
use crate::target::convergence;
use crate::target::handles::{self, Creation};
use crate::target::pattern::{self, Pattern::Named};
use crate::target::vulkan::{self, DIMENSIONS_STAND_IN, NON_UNIFORM_STAND_IN};

struct Mend {
    /// Whether this call in the IR leads to the fault.
    is_needed_by: fn(Inst) -> bool,
    apply: fn(&mut Builder),
}

const MENDS: [Mend; 5] = [
    Mend { is_needed_by: convergence::is_barrier, apply: order_barriers },
    Mend { is_needed_by: |call| vulkan::has_extended_format(call.ty()), apply: allow_formats },
    Mend { is_needed_by: indexes_unbounded_array, apply: unbound_arrays },
    Mend {
        is_needed_by: |call| pattern::matches(&[Named(DIMENSIONS_STAND_IN)], call),
        apply: stand_ins::query_dimensions,
    },
    Mend {
        is_needed_by: |call| pattern::matches(&[Named(NON_UNIFORM_STAND_IN)], call),
        apply: stand_ins::mark_non_uniform,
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
    require_descriptor_indexing(spirv, Capability::RuntimeDescriptorArray);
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

/// For the capabilities that came into SPIR-V 1.5 from that extension.
fn require_descriptor_indexing(spirv: &mut Builder, capability: Capability) {
    require(spirv, capability);
    if spirv.version() < Some((1, 5)) {
        extend(spirv, "SPV_EXT_descriptor_indexing");
    }
}

fn extend(spirv: &mut Builder, extension: &str) {
    if !spirv.module_ref().extensions.iter().any(|inst| inst.operands[0].unwrap_literal_string() == extension)
    {
        spirv.extension(extension);
    }
}
