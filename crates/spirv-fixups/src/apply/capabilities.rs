//! Has the module ask for the capabilities and extensions that it needs, and for no others.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::Capability::{self, *};
use rspirv::spirv::{Decoration, Dim, ImageFormat, Op, StorageClass, Word};

use super::editor::{Editor, has_decoration, id_at, is_access_chain, is_atomic};
use super::unused::reachable;

/// The back end asks for these without need, or for what has gone since. They come back where they are needed.
#[rustfmt::skip]
const RECOMPUTED: &[Capability] = &[
    Int8, Int16, Int64, Float16, Float64, Linkage, StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat,
    StorageImageExtendedFormats, RuntimeDescriptorArray, Sampled1D, Image1D, SampledBuffer, ImageBuffer,
    UniformBufferArrayDynamicIndexing, SampledImageArrayDynamicIndexing, StorageBufferArrayDynamicIndexing,
    StorageImageArrayDynamicIndexing, UniformTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayDynamicIndexing,
];

/// Stands for the version of an extension that is in none.
const NEVER: u8 = u8::MAX;

/// Each extension, the minor version of SPIR-V that has it built in, and the capabilities that need it.
#[rustfmt::skip]
const EXTENSIONS: &[(&str, u8, &[Capability])] = &[
    ("SPV_KHR_shader_draw_parameters", 3, &[DrawParameters]),
    ("SPV_KHR_multiview", 3, &[MultiView]),
    ("SPV_KHR_device_group", 3, &[DeviceGroup]),
    ("SPV_KHR_16bit_storage", 3, &[
        StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16,
    ]),
    ("SPV_KHR_8bit_storage", 5, &[StorageBuffer8BitAccess]),
    ("SPV_EXT_descriptor_indexing", 5, &[
        ShaderNonUniform, RuntimeDescriptorArray, InputAttachmentArrayDynamicIndexing,
        UniformTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayDynamicIndexing,
    ]),
    ("SPV_EXT_demote_to_helper_invocation", 6, &[DemoteToHelperInvocation]),
    ("SPV_EXT_shader_viewport_index_layer", NEVER, &[ShaderViewportIndexLayerEXT]),
    ("SPV_EXT_shader_stencil_export", NEVER, &[StencilExportEXT]),
    ("SPV_EXT_fragment_fully_covered", NEVER, &[FragmentFullyCoveredEXT]),
    ("SPV_EXT_fragment_shader_interlock", NEVER, &[FragmentShaderPixelInterlockEXT]),
    ("SPV_EXT_shader_image_int64", NEVER, &[Int64ImageEXT]),
    ("SPV_KHR_fragment_shading_rate", NEVER, &[FragmentShadingRateKHR]),
    ("SPV_KHR_fragment_shader_barycentric", NEVER, &[FragmentBarycentricKHR]),
    ("SPV_KHR_post_depth_coverage", NEVER, &[SampleMaskPostDepthCoverage]),
    ("SPV_KHR_compute_shader_derivatives", NEVER, &[ComputeDerivativeGroupQuadsKHR, ComputeDerivativeGroupLinearKHR]),
];

/// The same for the decorations that only reflection reads.
const FOR_REFLECTION: &[(&str, u8, &[Decoration])] = &[
    (
        "SPV_GOOGLE_hlsl_functionality1",
        4,
        &[Decoration::UserSemantic, Decoration::CounterBuffer, Decoration::UserTypeGOOGLE],
    ),
    ("SPV_GOOGLE_user_type", NEVER, &[Decoration::UserTypeGOOGLE]),
];

/// What an index into an array of descriptors needs, if it is computed.
#[derive(Clone, Copy)]
pub struct Indexing {
    dynamic: Capability,
    pub non_uniform: Capability,
}

/// The operands of `OpTypeImage` that decide on capabilities.
struct Image {
    dimension: Dim,
    is_arrayed: bool,
    is_multisampled: bool,
    is_storage: bool,
    format: ImageFormat,
}

pub fn declare(spirv: &mut Editor) {
    spirv.module.capabilities.retain(|inst| !RECOMPUTED.contains(&inst.operands[0].unwrap_capability()));
    let mut needed: Vec<Capability> =
        spirv.module.types_global_values.iter().flat_map(|it| of_global(spirv, it)).collect();
    needed.extend(of_accesses(spirv));
    needed.into_iter().for_each(|capability| spirv.require(capability));

    // The grammar lists, for each instruction and operand, capabilities of which any one will do.
    let module = &spirv.module;
    let mut choices: Vec<Vec<Capability>> = Vec::new();
    for inst in spirv.code().chain(&module.execution_modes).chain(&module.annotations) {
        let of_operands = inst.operands.iter().map(Operand::required_capabilities);
        for choice in of_operands.chain([inst.class.capabilities.to_vec()]) {
            if !choice.is_empty() && !choices.contains(&choice) {
                choices.push(choice);
            }
        }
    }
    for choice in choices {
        // `Shader` implies `Matrix`.
        let is_met =
            choice.iter().any(|&capability| capability == Matrix || spirv.has_capability(capability));
        if let Some(&first) = choice.iter().find(|&&capability| capability != Kernel && !is_met) {
            spirv.require(first);
        }
    }

    for &(name, built_in, capabilities) in EXTENSIONS {
        let operands = vec![Operand::LiteralString(name.to_owned())];
        spirv.module.extensions.retain(|inst| inst.operands != operands);
        if spirv.version() < built_in
            && capabilities.iter().any(|&capability| spirv.has_capability(capability))
        {
            spirv.module.extensions.push(Instruction::new(Op::Extension, None, None, operands));
        }
    }
    if !spirv.reflection.is_empty() && spirv.version() < 6 {
        let operands = vec![Operand::LiteralString("SPV_KHR_non_semantic_info".to_owned())];
        spirv.module.extensions.push(Instruction::new(Op::Extension, None, None, operands));
    }
    for &(name, built_in, decorations) in FOR_REFLECTION {
        let is_used = |&decoration: &Decoration| {
            spirv.module.annotations.iter().any(|inst| has_decoration(inst, decoration))
        };
        if spirv.version() < built_in && decorations.iter().any(is_used) {
            let operands = vec![Operand::LiteralString(name.to_owned())];
            spirv.module.extensions.push(Instruction::new(Op::Extension, None, None, operands));
        }
    }
}

/// `None` unless the variable is an array of descriptors.
pub fn indexing(spirv: &Editor, variable: Word) -> Option<Indexing> {
    let (class, array) = spirv.variable(variable).filter(|&(_, ty)| spirv.is_array(ty))?;
    let descriptor = spirv.inner(array);
    let is_buffer_block = || {
        let mut annotations = spirv.module.annotations.iter();
        spirv.version() < 3
            && annotations
                .any(|inst| id_at(inst, 0) == descriptor && has_decoration(inst, Decoration::BufferBlock))
    };
    let image = Image::of(spirv, descriptor).map(|image| (image.dimension, image.is_storage));
    let (dynamic, non_uniform) = match (class, image) {
        (StorageClass::Uniform, _) if !is_buffer_block() => {
            (UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing)
        }
        (StorageClass::StorageBuffer | StorageClass::Uniform, _) => {
            (StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing)
        }
        (_, Some((Dim::DimSubpassData, _))) => {
            (InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing)
        }
        (_, Some((Dim::DimBuffer, false))) => {
            (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
        }
        (_, Some((Dim::DimBuffer, true))) => {
            (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
        }
        (_, Some((_, true))) => (StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing),
        (StorageClass::UniformConstant, _) => {
            (SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing)
        }
        _ => return None,
    };
    Some(Indexing { dynamic, non_uniform })
}

fn of_global(spirv: &Editor, global: &Instruction) -> Vec<Capability> {
    let id = global.result_id.unwrap_or(0);
    match (global.class.opcode, global.operands.first()) {
        (Op::TypeInt, Some(Operand::LiteralBit32(8))) => vec![Int8],
        (Op::TypeInt, Some(Operand::LiteralBit32(16))) => vec![Int16],
        (Op::TypeInt, Some(Operand::LiteralBit32(64))) => vec![Int64],
        (Op::TypeFloat, Some(Operand::LiteralBit32(16))) => vec![Float16],
        (Op::TypeFloat, Some(Operand::LiteralBit32(64))) => vec![Float64],
        (Op::TypeImage, _) => Image::of(spirv, id).map(Image::capabilities).unwrap_or_default(),
        (Op::Variable, _) => {
            let (class, ty) = spirv.variable(id).expect("it is a variable");
            let unbounded = (spirv.opcode(ty) == Op::TypeRuntimeArray).then_some(RuntimeDescriptorArray);
            let parts = reachable(vec![ty], |part| spirv.global(part));
            let holds = |bits: u32| {
                let numbers =
                    parts.iter().filter(|&&part| matches!(spirv.opcode(part), Op::TypeInt | Op::TypeFloat));
                numbers
                    .filter_map(|&part| spirv.global(part))
                    .any(|ty| ty.operands[0] == Operand::LiteralBit32(bits))
            };
            let bytes = (class == StorageClass::StorageBuffer && holds(8)).then_some(StorageBuffer8BitAccess);
            let narrow = match class {
                _ if !holds(16) => None,
                StorageClass::StorageBuffer => Some(StorageBuffer16BitAccess),
                StorageClass::Uniform => Some(UniformAndStorageBuffer16BitAccess),
                StorageClass::PushConstant => Some(StoragePushConstant16),
                StorageClass::Input | StorageClass::Output => Some(StorageInputOutput16),
                _ => None,
            };
            unbounded.into_iter().chain(bytes).chain(narrow).collect()
        }
        _ => Vec::new(),
    }
}

fn of_accesses(spirv: &Editor) -> Vec<Capability> {
    let definitions = spirv.definitions();
    let has_no_format = |access: &Instruction| {
        let image = definitions.get(&id_at(access, 0)).and_then(|image| Image::of(spirv, image.result_type?));
        image.is_some_and(|image| {
            image.format == ImageFormat::Unknown && image.dimension != Dim::DimSubpassData
        })
    };
    let needs = |inst: &Instruction| match inst.class.opcode {
        Op::ImageRead if has_no_format(inst) => Some(StorageImageReadWithoutFormat),
        Op::ImageWrite if has_no_format(inst) => Some(StorageImageWriteWithoutFormat),
        opcode if is_access_chain(opcode) && spirv.number(id_at(inst, 1)).is_none() => {
            Some(indexing(spirv, id_at(inst, 0))?.dynamic)
        }
        opcode if is_atomic(opcode) => (spirv.global(inst.result_type?)?.operands[0]
            == Operand::LiteralBit32(64))
        .then_some(Int64Atomics),
        _ => None,
    };
    spirv.code().filter_map(needs).collect()
}

impl Image {
    fn of(spirv: &Editor, ty: Word) -> Option<Self> {
        use Operand::LiteralBit32 as Number;
        match spirv.global(ty)?.operands[..] {
            [
                _,
                Operand::Dim(dimension),
                _,
                Number(arrayed),
                Number(samples),
                Number(sampled),
                Operand::ImageFormat(format),
                ..,
            ] => Some(Self {
                dimension,
                is_arrayed: arrayed == 1,
                is_multisampled: samples == 1,
                is_storage: sampled == 2,
                format,
            }),
            _ => None,
        }
    }

    fn capabilities(self) -> Vec<Capability> {
        let of_dimension = match (self.dimension, self.is_storage) {
            (Dim::DimSubpassData, _) => return vec![InputAttachment],
            (Dim::Dim1D, false) => Some(Sampled1D),
            (Dim::Dim1D, true) => Some(Image1D),
            (Dim::DimBuffer, false) => Some(SampledBuffer),
            (Dim::DimBuffer, true) => Some(ImageBuffer),
            (Dim::DimCube, _) if self.is_arrayed => Some(SampledCubeArray),
            _ => None,
        };
        let mut needed = Operand::ImageFormat(self.format).required_capabilities();
        needed.extend(of_dimension);
        if self.is_multisampled && self.is_storage {
            needed.push(StorageImageMultisample);
            needed.extend(self.is_arrayed.then_some(ImageMSArray));
        }
        needed
    }
}
