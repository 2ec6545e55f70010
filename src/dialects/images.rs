//! Which operands are images and samplers, in OpenCL, SPIR-V-friendly IR and IGC.

use super::igc;
use super::pattern::Pattern::{self, Named};
use super::pattern::{self, IGC_PREFIX};
use super::tables::rows;
use super::tables::schema::ImageBuiltin;
use crate::ir::{Function, Inst, Opcode, Type};

/// How the names of target types, and of the structs behind typed pointers, start.
const TYPES: &[&str] = &[
    "opencl.image",
    "opencl.sampler_t",
    "spirv.Image",
    "spirv.SignedImage",
    "spirv.Sampler",
    "spirv.SampledImage",
    "spirv.VmeImageINTEL",
];

const SAMPLER_INITIALIZER: Pattern = Named("__translate_sampler_initializer");

/// How parameters start in a demangled name, and how many `*` they hold there.
const MANGLED_TYPES: &[(&str, usize)] = &[
    ("ocl_image", 0),
    ("ocl_sampler", 0),
    ("__spirv_Image", 1),
    ("__spirv_Sampler", 1),
    ("__spirv_SampledImage", 1),
    ("__spirv_VmeImageINTEL", 1),
];

/// The parameters that are no resources, but that IGC must know as constants: a media block's width and height.
pub fn constant_parameters(function: Function) -> &'static [usize] {
    let is_media_block = !function.is_defined() && function.name_starts_with("__builtin_IB_media_block_");
    if is_media_block && function.arguments().len() >= 4 { &[2, 3] } else { &[] }
}

pub fn makes_sampled_image(inst: Inst) -> bool {
    pattern::matches(rows(|dialect| dialect.sampled_images), inst) && !inst.ty().is_void()
}

/// Whether the call turns the bits in its one argument into a sampler.
pub fn makes_sampler(inst: Inst) -> bool {
    pattern::matches([&SAMPLER_INITIALIZER], inst)
        && inst.callee().map(Function::value) == Some(inst.called())
        && inst.argument_count() == 1
        && inst.operand(0).ty().integer_width().is_some()
        && !inst.ty().is_void()
}

/// Whether the call does nothing but name an image or a sampler. OpenCL marks all calls convergent, but this one
/// gives the same wherever it runs.
pub fn only_names_resource(inst: Inst) -> bool {
    inst.opcode() == Opcode::Call
        && (makes_sampler(inst) || makes_sampled_image(inst) || igc::is_buffer_pointer(inst))
}

/// Whether [`only_names_resource`] can hold for any call of this function.
pub fn may_name_resource(callee: Function) -> bool {
    let makers = rows(|dialect| dialect.sampled_images).chain([&SAMPLER_INITIALIZER, &igc::BUFFER_POINTER]);
    pattern::may_match(makers, callee)
}

fn is_resource(ty: Type) -> bool {
    let name = ty.pointee().unwrap_or(ty).name();
    TYPES.iter().any(|prefix| name.starts_with(prefix))
}

/// The parameters by which a declared function takes images and samplers.
pub fn resource_parameters(function: Function) -> Vec<usize> {
    let types = function.signature().subtypes().split_off(1);
    let name = function.name();
    let is_intrinsic_of_igc = name.starts_with(IGC_PREFIX);
    if function.is_defined()
        || (name.starts_with("llvm.") && !is_intrinsic_of_igc && !name.starts_with("llvm.spv."))
    {
        return Vec::new();
    }
    let fits = |row: &&ImageBuiltin| {
        name.starts_with(row.prefix) && name.contains(row.infix) && types.len() >= row.least_parameters
    };
    let listed = rows(|dialect| dialect.image_builtins).find(fits).map_or(&[][..], |row| row.resources);
    let mangled = if name.contains("ocl_") || name.contains("__spirv_") {
        mangled_resources(function)
    } else {
        Vec::new()
    };
    let is_one = |&index: &usize| {
        let ty = types[index];

        // `this` and `sret` come first and are not mangled, so count from the end.
        let is_mangled = (index + mangled.len()).checked_sub(types.len()).is_some_and(|index| mangled[index]);
        is_resource(ty)
            || (ty.is_number() && (listed.contains(&index) || is_mangled))
            || (is_intrinsic_of_igc && ty.address_space().is_some_and(igc::is_resource_space))
    };
    (0..types.len()).filter(is_one).collect()
}

/// For each parameter in the mangled name, whether it is an image or a sampler.
fn mangled_resources(function: Function) -> Vec<bool> {
    let list = function.demangled_parameters();
    let mut depth = 0;
    let ends_parameter = |letter: char| {
        depth += i32::from("(<[".contains(letter)) - i32::from(")>]".contains(letter));
        letter == ',' && depth == 1
    };
    let is_one = |parameter: &str| {
        let parameter = parameter.trim_start_matches(['(', ' ']);
        MANGLED_TYPES.iter().any(|&(prefix, stars)| {
            parameter.starts_with(prefix) && parameter.matches(['*', '&']).count() <= stars
        })
    };
    list.split(ends_parameter).map(is_one).collect()
}
