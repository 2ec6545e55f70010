//! How LLVM's SPIR-V back end spells Vulkan's memory and resources.

use super::intrinsics::is_one_of;
use super::pattern;
use super::pattern::Pattern::{self, Named, Prefix};
pub use super::tables::hlsl::SPV_LANE_COUNT as LANE_COUNT;
use crate::ir::{Editor, Function, Inst, LLVM_VERSION, Type, Value};

/// The address space of `groupshared` variables.
pub const WORKGROUP: u32 = 3;
/// The address spaces of a stage's inputs and outputs.
pub const INPUT: u32 = 7;
pub const OUTPUT: u32 = 8;
/// The address space of the globals that each invocation has its own copy of.
pub const PRIVATE: u32 = 10;
/// The address space of structured buffers. Those of the other buffers follow it.
pub const STORAGE_BUFFER: u32 = 11;
/// The address space of constant buffers.
pub const UNIFORM: u32 = 12;
pub const PUSH_CONSTANT: u32 = 13;

/// The `syncscope` of the invocations that can all write to this address space.
pub fn shared_within(address_space: u32) -> Option<&'static str> {
    match address_space {
        WORKGROUP => Some("workgroup"),
        STORAGE_BUFFER => Some("device"),
        _ => None,
    }
}

pub const FROM_BINDING: &str = "llvm.spv.resource.handlefrombinding";
pub const GET_POINTER: &str = "llvm.spv.resource.getpointer";
pub const GET_DIMENSIONS: Pattern = Named("llvm.spv.resource.getdimensions.x");

/// The target's own intrinsics and builtins that give every invocation of a workgroup the same.
const UNIFORM_CALLS: &[Pattern] = &[
    Named("llvm.spv.group.id"),
    Named("llvm.spv.num.workgroups"),
    Named(LANE_COUNT),
    Named(GET_POINTER),
    GET_DIMENSIONS,
    Prefix("llvm.spv.resource.handlefrom"),
    Prefix("_Z20__spirv_SpecConstant"),
];

/// LLVM's generic intrinsics that the back end gets right, or drops as it should.
#[rustfmt::skip]
const INTRINSICS: &[&str] = &[
    "abs", "smin", "smax", "umin", "umax", "scmp", "ucmp", "uadd.with.overflow", "usub.with.overflow", "umul.with.overflow",
    "sqrt", "fabs", "floor", "ceil", "trunc", "rint", "nearbyint", "roundeven", "lround", "llround", "fma", "fmuladd",
    "minnum", "maxnum", "is.fpclass", "vector.reduce", "arithmetic.fence",
    "memcpy", "memmove", "memset", "trap", "debugtrap", "is.constant", "objectsize", "donothing", "sideeffect", "fake.use",
    "dbg", "lifetime", "invariant", "annotation", "var.annotation", "ptr.annotation", "assume", "expect",
    "experimental.convergence", "experimental.noalias.scope.decl",
];

/// The intrinsics that Vulkan has for all but `double`.
const INTRINSICS_UP_TO_32_BITS: &[&str] = &[
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "pow", "exp", "exp2",
    "log", "log2",
];

/// The intrinsics that the back end gets right for operands of one width only.
const INTRINSICS_OF_32_BITS: &[&str] = &["ctpop", "bitreverse", "log10"];

/// Which of an image type's integer parameters is its format.
const FORMAT_PARAMETER: u32 = 5;
/// The numbers of SPIR-V's image formats, by their count of channels from 1 to 4.
const FORMATS: [&[u32]; 4] = [
    &[3, 9, 14, 15, 19, 20, 24, 28, 29, 33, 38, 39, 40, 41],
    &[6, 7, 12, 13, 17, 18, 25, 26, 27, 35, 36, 37],
    &[8],
    &[1, 2, 4, 5, 10, 11, 16, 21, 22, 23, 30, 31, 32, 34],
];

/// What a buffer holds: `[0 x T]` for a structured buffer, and a struct for a constant buffer.
pub fn buffer_contents(handle: Type) -> Option<Type> {
    if has_name(handle, &["spirv.VulkanBuffer"]) { handle.type_parameters().pop() } else { None }
}

/// The type of one channel of a typed buffer or an image.
pub fn channel_type(handle: Type) -> Option<Type> {
    if has_name(handle, &["spirv.Image", "spirv.SignedImage"]) {
        handle.type_parameters().pop()
    } else {
        None
    }
}

/// Whether Vulkan has images with channels of this type.
pub fn has_channel_type(ty: Type) -> bool {
    ty.bits() == Some(32) || ty.integer_width() == Some(64)
}

/// How many channels an image's format has, if it names one.
pub fn channel_count(handle: Type) -> Option<u64> {
    let format = handle.parameter(FORMAT_PARAMETER)?;
    FORMATS.iter().position(|formats| formats.contains(&format)).map(|index| index as u64 + 1)
}

/// Whether an image's type names a format.
pub fn has_format(handle: Type) -> bool {
    handle.parameter(FORMAT_PARAMETER).is_some_and(|format| format != 0)
}

/// Whether an image is only read, through a sampler or without one.
pub fn is_sampled(image: Type) -> bool {
    image.parameter(4) == Some(1)
}

/// Whether an image is a typed buffer, by SPIR-V's number for that dimension.
pub fn is_typed_buffer(image: Type) -> bool {
    image.parameter(0) == Some(5)
}

/// Declares `getpointer` for an index of 32 bits.
pub fn get_pointer(editor: &Editor, pointer: Type, handle: Type) -> Function {
    // From LLVM 23 on, the type of the index is overloaded too.
    let overloads = [pointer, handle, handle.integer(32)];
    editor.intrinsic(GET_POINTER, &overloads[..if LLVM_VERSION >= 23 { 3 } else { 2 }])
}

/// Whether it is the handle of a constant buffer, by SPIR-V's number for the storage class `Uniform`.
pub fn is_constant_buffer(handle: Type) -> bool {
    buffer_contents(handle).is_some() && handle.parameter(0) == Some(2)
}

/// Whether it is a call of `getpointer(handle, index)`.
pub fn is_get_pointer(inst: Inst) -> bool {
    pattern::matches(&[Named(GET_POINTER)], inst)
        && inst.ty().is_pointer()
        && inst.argument_count() == 2
        && inst.operand(1).ty().integer_width() == Some(32)
}

/// Whether a call gives every invocation of a workgroup the same for the same arguments.
pub fn is_uniform_call(call: Inst) -> bool {
    calls_generic_intrinsic(call) || pattern::matches(UNIFORM_CALLS, call)
}

fn calls_generic_intrinsic(call: Inst) -> bool {
    call.calls("llvm.") && !call.calls("llvm.spv.")
}

/// False for a call of a generic intrinsic that the back end lacks or gets wrong.
pub fn has_intrinsic(call: Inst) -> bool {
    if !calls_generic_intrinsic(call) {
        return true;
    }
    let bits = call.ty().scalar().bits();
    is_one_of(call, INTRINSICS)
        || (is_one_of(call, INTRINSICS_UP_TO_32_BITS) && bits < Some(64))
        || (is_one_of(call, INTRINSICS_OF_32_BITS) && bits == Some(32))
}

pub fn is_padding(ty: Type) -> bool {
    has_name(ty, &["spirv.Padding"])
}

/// An array in a constant buffer, whose elements are padded to whole rows, all but the last:
/// `<{ [N-1 x <{ T, padding }>], T }>`. The back end reads that as an array of `N`.
pub struct PaddedArray {
    /// `<{ T, padding }>`.
    pub row: Type,
    pub element: Type,
    pub count: u64,
}

pub fn padded_array(ty: Type) -> Option<PaddedArray> {
    let is_pair = |ty: &Type| ty.is_struct() && ty.member_count() == 2;
    let rows = Some(ty).filter(is_pair)?.member(0).filter(|rows| rows.is_array())?;
    let row = rows.member(0).filter(is_pair)?;
    let element = ty.member(1)?;
    (row.member(0) == Some(element) && is_padding(row.member(1)?)).then(|| PaddedArray {
        row,
        element,
        count: rows.member_count() + 1,
    })
}

pub fn has_vector_length(lanes: u64) -> bool {
    (2..=4).contains(&lanes)
}

fn has_name(ty: Type, names: &[&str]) -> bool {
    !ty.is_struct() && ty.with_name(|name| names.iter().any(|known| known.as_bytes() == name))
}

/// Whether a variable is a constant buffer or the push constants. Its language says what its layout is, so only
/// `gpu-pack-buffers` may give it another type.
pub fn is_block(variable: Value) -> bool {
    matches!(variable.ty().address_space(), Some(UNIFORM | PUSH_CONSTANT))
}

/// Whether the pointer is into memory of the invocation's own: a slot, or a `static` variable.
pub fn is_own_memory(pointer: Type) -> bool {
    matches!(pointer.address_space(), Some(0 | PRIVATE))
}
