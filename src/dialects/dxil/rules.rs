//! What finished DXIL may hold, by DXC's validator.

use super::{SHADER_FLAGS_TAG, is_operation, place_of, profile};
use crate::dialects::handles::NON_UNIFORM_METADATA;
use crate::dialects::pattern;
use crate::dialects::tables::dxil::{CREATE_FOR_LIBRARY, FMA, IMMEDIATES, MSAD, VIEW_ID, WAVE_OPERATIONS};
use crate::ir::{Inst, Metadata, Module, Opcode, Type, Value};

pub const GROUP_SHARED: u32 = 3;
pub const INSTRUCTION_METADATA: [&str; 8] = [
    "dx.controlflow.hints",
    "dx.precise",
    NON_UNIFORM_METADATA,
    "llvm.loop",
    "tbaa",
    "range",
    "noalias",
    "alias.scope",
];
pub const UNROLLING: [&str; 3] =
    ["llvm.loop.unroll.full", "llvm.loop.unroll.disable", "llvm.loop.unroll.count"];

/// The bits of a shader's flags that follow from single instructions.
pub mod flag {
    pub const DOUBLES: u64 = 1 << 2;
    pub const LOW_PRECISION: u64 = 1 << 5;
    pub const DOUBLE_EXTENSIONS: u64 = 1 << 6;
    pub const MSAD: u64 = 1 << 7;
    pub const WAVES: u64 = 1 << 19;
    pub const INT64: u64 = 1 << 20;
    pub const VIEW_ID: u64 = 1 << 21;
    pub const OF_INSTRUCTIONS: u64 =
        DOUBLES | LOW_PRECISION | DOUBLE_EXTENSIONS | MSAD | WAVES | INT64 | VIEW_ID;
}

/// Whether dxc or a back end has made DXIL of the module. clang's IR for DirectX lacks this metadata.
pub fn is_finished(module: Module) -> bool {
    !module.named_metadata(c"dx.version").is_empty() && profile(module).is_some()
}

/// The major and the minor version.
pub fn shader_model(module: Module) -> (u64, u64) {
    let number = |index: usize| module.named_metadata(c"dx.shaderModel").first()?.get(index)?.as_integer();
    (number(1).unwrap_or(0), number(2).unwrap_or(0))
}

pub fn is_library(module: Module) -> bool {
    profile(module).is_some_and(|profile| profile.is_text("lib"))
}

pub fn has_vectors(module: Module) -> bool {
    is_library(module) || shader_model(module) >= (6, 9)
}

/// Whether it is a mesh or an amplification shader, whose payload may hold vectors.
pub fn has_payloads(module: Module) -> bool {
    profile(module).is_some_and(|profile| profile.is_text("ms") || profile.is_text("as"))
}

pub fn is_own_struct(ty: Type) -> bool {
    ty.is_struct() && ty.with_name(|name| name.starts_with(b"dx.types."))
}

/// One of DXIL's own structs whose members mean nothing, such as a handle.
pub fn is_opaque_struct(ty: Type) -> bool {
    is_own_struct(ty) && ty.holds(Type::is_pointer)
}

/// What `createHandleForLib` makes a handle of.
pub fn library_resource(call: Inst) -> Option<Value> {
    call.argument(1).filter(|_| pattern::matches(&[CREATE_FOR_LIBRARY], call))
}

/// Whether it is a cast between pointers to types of different sizes.
pub fn changes_size(module: Module, cast: Value) -> bool {
    let size = |pointer: Value| Some(module.size_of(pointer.ty().pointee()?)?.allocated);
    cast.opcode() == Some(Opcode::BitCast) && size(cast) != size(cast.first_operand())
}

/// Only a call that ends a ray or a library's shader may come before an `unreachable`.
pub fn may_be_unreachable(end: Inst) -> bool {
    end.previous()
        .filter(|&call| is_operation(call))
        .and_then(Inst::callee)
        .is_some_and(|it| it.has_attribute("noreturn"))
}

pub fn may_be_undefined(inst: Inst, operand: usize) -> bool {
    use Opcode::*;
    matches!((inst.opcode(), operand), (Phi | Call, _) | (Store | InsertElement, 0) | (ShuffleVector, 1))
}

/// The operands of an operation that must be constants.
pub fn immediates(call: Inst) -> impl Iterator<Item = usize> {
    let count = if is_operation(call) { call.argument_count() } else { 0 };
    let listed = pattern::look_up(IMMEDIATES, call).unwrap_or_default();
    (0..count).filter(move |&index| {
        index == 0 || listed.contains(&index) || call.operand(index).ty().integer_width() == Some(8)
    })
}

/// Whether a loop has at most one property, and that is for unrolling.
pub fn is_loop_metadata(node: Metadata) -> bool {
    let is_unrolling =
        |property: Metadata| property.get(0).is_some_and(|name| UNROLLING.iter().any(|it| name.is_text(it)));
    node.size() <= 2
        && node.get(1).is_none_or(|property| is_unrolling(property) || property.get(0) == Some(property))
}

/// The list of properties that has the module's flags, and their index in it. A library's first entry has no function.
pub fn place_of_flags(module: Module) -> Option<(Metadata, usize)> {
    place_of(*module.named_metadata(c"dx.entryPoints").first()?, &[SHADER_FLAGS_TAG])
}

pub fn flags(module: Module) -> u64 {
    place_of_flags(module).and_then(|(properties, index)| properties.get(index)?.as_integer()).unwrap_or(0)
}

/// The flags that an instruction needs.
pub fn flags_of(inst: Inst) -> u64 {
    use Opcode::*;
    if matches!(inst.opcode(), ExtractElement | InsertElement) || (inst.is_call() && !is_operation(inst)) {
        return 0;
    }
    let has = |test: fn(Type) -> bool| {
        inst.operands().map(Value::ty).chain([inst.ty()]).map(Type::scalar).any(test)
    };
    let is = |operation| pattern::matches(&[operation], inst);
    let has_doubles = has(|ty| ty.float_width() == Some(64));
    let rows = [
        (flag::DOUBLES, has_doubles),
        (
            flag::DOUBLE_EXTENSIONS,
            has_doubles && (matches!(inst.opcode(), FDiv | UIToFP | SIToFP | FPToUI | FPToSI) || is(FMA)),
        ),
        (flag::LOW_PRECISION, has(|ty| ty.bits() == Some(16))),
        (flag::INT64, has(|ty| ty.integer_width() == Some(64))),
        (flag::WAVES, pattern::matches(WAVE_OPERATIONS, inst)),
        (flag::MSAD, is(MSAD)),
        (flag::VIEW_ID, is(VIEW_ID)),
    ];
    rows.into_iter().filter(|row| row.1).map(|row| row.0).sum()
}
