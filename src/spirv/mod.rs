//! Mends the SPIR-V binary where no IR makes LLVM 22's back end say the right thing.
//!
//! Each row of [`MENDS`] answers one fault of LLVM, and so does [`interlock`]. A module that has none of them is never parsed.

mod interlock;
mod stand_ins;

use rspirv::binary::{Assemble, Disassemble};
use rspirv::dr::{self, Builder, Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, ExecutionModel, MemorySemantics, Op, StorageClass, Word};
use rustc_hash::FxHashSet;

use crate::ir::{Inst, Module, Value};
use crate::target::handles::{self, Creation};
use crate::target::pattern::{self, Pattern::Named};
use crate::target::vulkan::{self, DIMENSIONS_STAND_IN, NON_UNIFORM_STAND_IN};
use crate::target::{convergence, ordered};

struct Mend {
    cause: Cause,
    apply: fn(&mut Builder),
}

/// What in the IR leads to the fault.
enum Cause {
    Call(fn(Inst) -> bool),
    Global(fn(Value) -> bool),
}

const MENDS: [Mend; 6] = [
    Mend { cause: Cause::Call(convergence::is_barrier), apply: order_barriers },
    Mend { cause: Cause::Call(|call| vulkan::has_extended_format(call.ty())), apply: allow_formats },
    Mend { cause: Cause::Call(indexes_unbounded_array), apply: unbound_arrays },
    Mend {
        cause: Cause::Call(|call| pattern::matches(&[Named(DIMENSIONS_STAND_IN)], call)),
        apply: stand_ins::query_dimensions,
    },
    Mend {
        cause: Cause::Call(|call| pattern::matches(&[Named(NON_UNIFORM_STAND_IN)], call)),
        apply: stand_ins::mark_non_uniform,
    },
    Mend { cause: Cause::Global(is_input_without_interpolation), apply: flatten_inputs },
];

/// The mends that one module needs.
pub struct Mends {
    rows: Vec<fn(&mut Builder)>,
    /// If there is an interlock, the names of the resources that it orders.
    ordered: Option<FxHashSet<String>>,
}

impl Mends {
    pub fn of(module: Module) -> Option<Self> {
        let calls: Vec<Inst> = module
            .functions()
            .filter(|function| !function.is_defined())
            .flat_map(|function| function.calls())
            .collect();
        let needed = MENDS.iter().filter(|mend| match mend.cause {
            Cause::Call(is_cause) => calls.iter().copied().any(is_cause),
            Cause::Global(is_cause) => module.globals().any(is_cause),
        });
        let rows: Vec<_> = needed.map(|mend| mend.apply).collect();
        let locks = calls.iter().any(|&call| pattern::matches(&[Named(ordered::INTERLOCK_MARKERS[0])], call));
        let marked = calls.iter().filter(|call| call.has_attribute(ordered::ATTRIBUTE));
        let ordered =
            locks.then(|| marked.filter_map(|&creation| handles::resource_name(creation)).collect());
        (locks || !rows.is_empty()).then_some(Self { rows, ordered })
    }

    /// The mended binary, or its disassembly.
    pub fn apply(&self, binary: &[u8], as_text: bool) -> Result<Vec<u8>, String> {
        let mut spirv = Builder::new_from_module(dr::load_bytes(binary).map_err(|error| error.to_string())?);
        self.rows.iter().for_each(|mend| mend(&mut spirv));
        self.ordered.iter().for_each(|ordered| interlock::emit(&mut spirv, ordered));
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
        add_capability(spirv, capability);
        if capability == Capability::Int64ImageEXT {
            add_extension(spirv, "SPV_EXT_shader_image_int64");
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

/// Whether the call creates a handle from an array without a bound. Its size is the argument before the index.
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

fn is_input_without_interpolation(global: Value) -> bool {
    global.ty().address_space() == Some(vulkan::INPUT)
        && global
            .inner_type()
            .is_some_and(|ty| ty.holds(|ty| ty.integer_width().is_some() || ty.bits() == Some(64)))
}

/// A pixel shader's integers and doubles cannot be interpolated, and must say so (VUID 04744). LLVM's do not.
fn flatten_inputs(spirv: &mut Builder) {
    let module = spirv.module_ref();
    let mut flat = FxHashSet::default();
    for inst in &module.types_global_values {
        let is_flat = match inst.class.opcode {
            Op::TypeInt => true,
            Op::TypeFloat => inst.operands[0] == Operand::LiteralBit32(64),
            Op::TypeVector | Op::TypeArray => flat.contains(&inst.operands[0].id_ref_any()),
            Op::TypePointer => {
                inst.operands[0] == Operand::StorageClass(StorageClass::Input)
                    && flat.contains(&inst.operands[1].id_ref_any())
            }
            Op::Variable => flat.contains(&inst.result_type),
            _ => false,
        };
        flat.extend(is_flat.then_some(inst.result_id));
    }
    for decorated in module
        .annotations
        .iter()
        .filter(|inst| inst.operands.get(1) == Some(&Operand::Decoration(Decoration::Flat)))
    {
        flat.remove(&decorated.operands[0].id_ref_any());
    }
    let pixel_shaders = module
        .entry_points
        .iter()
        .filter(|entry| entry.operands[0] == Operand::ExecutionModel(ExecutionModel::Fragment));
    let interface = pixel_shaders.flat_map(|entry| &entry.operands).filter_map(Operand::id_ref_any);
    for input in interface.filter(|&id| flat.remove(&Some(id))).collect::<Vec<Word>>() {
        spirv.decorate(input, Decoration::Flat, []);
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

fn add_capability(spirv: &mut Builder, capability: Capability) {
    if !spirv.module_ref().capabilities.iter().any(|inst| inst.operands == [Operand::Capability(capability)])
    {
        spirv.capability(capability);
    }
}

/// For the capabilities that came into SPIR-V 1.5 from that extension.
fn require_descriptor_indexing(spirv: &mut Builder, capability: Capability) {
    add_capability(spirv, capability);
    if spirv.version() < Some((1, 5)) {
        add_extension(spirv, "SPV_EXT_descriptor_indexing");
    }
}

fn add_extension(spirv: &mut Builder, extension: &str) {
    if !spirv.module_ref().extensions.iter().any(|inst| inst.operands[0].unwrap_literal_string() == extension)
    {
        spirv.extension(extension);
    }
}
