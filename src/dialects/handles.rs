//! Resource handles: their types, and the calls that make them.

use Creation::{Derived, Indexed, Library};

use super::dxil::{self, Binding, CLASSES};
use super::pattern;
pub use super::tables::dxil::{ANNOTATE, CREATE, CREATE_FOR_LIBRARY, CREATE_FROM_BINDING};
use super::tables::hlsl::DX_NON_UNIFORM;
pub use super::tables::hlsl::{CAST, SPV_NON_UNIFORM};
use super::tables::rows;
pub use super::tables::schema::Creation;
use crate::ir::{Inst, Opcode, Type, Value};

/// A stack slot with more handles than this may stay: each access by a run-time index would become a choice
/// among all the handles that it may reach.
pub const MAX_HANDLES_IN_SLOT: u64 = 1024;

const DXIL_HANDLE: &str = "dx.types.Handle";
const TARGET_TYPE_PREFIXES: &[&str] = &["dx.", "spirv."];
/// How the names start of those target types of the two families that are plain values. Any other is a handle.
const DATA_TYPES: &[&str] = &[
    "dx.Layout",
    "dx.Padding",
    "spirv.Layout",
    "spirv.Padding",
    "spirv.IntegralConstant",
    "spirv.Literal",
    "spirv.Event",
    "spirv.DeviceEvent",
    "spirv.Queue",
    "spirv.ReserveId",
    "spirv.Avc",
    "spirv.CooperativeMatrix",
    "spirv.JointMatrix",
    "spirv.TaskSequence",
];
/// `vk::SpirvType`. Its first integer is the opcode that declares it.
const INLINE_TYPE: &str = "spirv.Type";
/// SPIR-V's opcodes for the types of an image, a sampler, a sampled image, a ray query and an acceleration structure.
const RESOURCE_OPCODES: &[u32] = &[25, 26, 27, 4472, 5341];

/// Marks the GEP into a library's array of resources.
pub const NON_UNIFORM_METADATA: &str = "dx.nonuniform";

pub fn is_handle(ty: Type) -> bool {
    ty.with_name(|name| {
        if ty.is_struct() {
            // Linking renames a second copy of the type to `dx.types.Handle.0`.
            matches!(name.strip_prefix(DXIL_HANDLE.as_bytes()), Some([] | [b'.', ..]))
        } else if name == INLINE_TYPE.as_bytes() {
            ty.parameter(0).is_some_and(|opcode| RESOURCE_OPCODES.contains(&opcode))
        } else {
            TARGET_TYPE_PREFIXES.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
                && !DATA_TYPES.iter().any(|data| name.starts_with(data.as_bytes()))
        }
    })
}

/// `None` also for a call that has a known name but not its signature.
pub fn creation(inst: Inst) -> Option<Creation> {
    let is_well_formed = |creation: &Creation| match *creation {
        Indexed { index, .. } => {
            inst.argument(index).is_some_and(|index| index.ty().integer_width() == Some(32))
        }
        Library { resource } => inst.argument(resource).is_some(),
        Derived { inner } => inst.argument(inner).is_some_and(|inner| is_handle(inner.ty())),
    };
    let is_plain_call =
        || inst.opcode() == Opcode::Call && inst.callee().map(Value::from) == Some(inst.called());
    pattern::look_up(rows(|dialect| dialect.handle_creations), inst)
        .filter(|creation| is_plain_call() && is_handle(inst.ty()) && is_well_formed(creation))
}

pub fn gives_pointer(inst: Inst) -> bool {
    pattern::matches(rows(|dialect| dialect.resource_pointers), inst)
        && inst.ty().is_pointer()
        && inst.argument_count() > 0
}

/// Whether it is one of LLVM's intrinsics for HLSL's resources.
pub fn is_resource_intrinsic(inst: Inst) -> bool {
    inst.calls("llvm.dx.resource.") || inst.calls("llvm.spv.resource.")
}

/// Whether the call only names a resource or a place in one, so that making it again changes nothing.
pub fn is_repeatable(inst: Inst) -> bool {
    pattern::look_up(rows(|dialect| dialect.handle_creations), inst).is_some() || gives_pointer(inst)
}

/// What the source or the binding calls the resource that this call names, for messages.
pub fn resource_name(creation: Inst) -> Option<String> {
    let is = |pattern| pattern::matches(&[pattern], creation);
    if is(CREATE) {
        let (class, Some(range)) = dxil::class_and_range(creation)? else { return None };
        let numbered = format!("{} {range}", CLASSES.get(class as usize)?.0);
        Some(dxil::resource_name(creation.function().module(), class, range).unwrap_or(numbered))
    } else if is(CREATE_FROM_BINDING) {
        let Binding { lower_bound, space, class } = Binding::of(creation)?;
        Some(format!("{}{lower_bound}, space{space}", CLASSES.get(class as usize)?.1))
    } else {
        let text = creation.arguments().last()?.final_contents()?;
        let letters = (0..text.ty().member_count())
            .map_while(|index| text.member(index)?.as_integer().filter(|&letter| letter != 0));
        Some(letters.map(|letter| letter as u8).collect::<Vec<_>>().escape_ascii().to_string())
    }
}

/// The index that `value` marks as non-uniform.
pub fn marked_non_uniform(value: Value) -> Option<Value> {
    let call = value
        .as_inst()
        .filter(|&inst| pattern::matches(rows(|dialect| dialect.non_uniform_indices), inst))?;
    call.argument(0).filter(|index| index.ty() == value.ty())
}

/// The intrinsic that marks an index of this creation as non-uniform, where the call has no flag.
pub fn non_uniform_marker(creation: Inst) -> &'static str {
    if creation.calls("llvm.spv.") { SPV_NON_UNIFORM } else { DX_NON_UNIFORM }
}

/// Whether a back end expects to find this very instruction, not a phi of it, behind a handle.
pub fn feeds_handle(inst: Inst) -> bool {
    let is_library_resource =
        || inst.ty().is_struct() && inst.users().any(|user| pattern::matches(&[CREATE_FOR_LIBRARY], user));
    pattern::matches(rows(|dialect| dialect.non_uniform_indices), inst)
        || (inst.opcode() == Opcode::Load && is_library_resource())
}
