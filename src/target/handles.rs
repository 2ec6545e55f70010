//! Resource handles: their types, and the calls that make them.

use Creation::{Derived, Indexed, Library};

use super::pattern::Pattern::{self, Named};
use super::pattern::{self, dxil};
use crate::ir::{Inst, Metadata, Opcode, Type, Value};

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
/// Of an image, a sampler, a sampled image, a ray query and an acceleration structure.
const RESOURCE_OPCODES: &[u32] = &[25, 26, 27, 4472, 5341];

/// How a call comes by its handle. The numbers are arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Creation {
    /// By an index into what its other arguments name. An `i1` at `flag` says that lanes may differ in it.
    Indexed { index: usize, flag: usize },
    /// From a resource that is loaded from a global.
    Library { resource: usize },
    /// From another handle.
    Derived { inner: usize },
}

pub const CREATE: Pattern = dxil(57);
pub const CREATE_FOR_LIBRARY: Pattern = dxil(160);
pub const ANNOTATE: Pattern = dxil(216);
pub const CREATE_FROM_BINDING: Pattern = dxil(217);
pub const CAST: Pattern = Named("llvm.dx.resource.casthandle");

/// These calls only name a resource, so making them again changes nothing.
const CREATIONS: &[(Pattern, Creation)] = &[
    (CREATE, Indexed { index: 3, flag: 4 }),
    (CREATE_FOR_LIBRARY, Library { resource: 1 }),
    (ANNOTATE, Derived { inner: 1 }),
    (CREATE_FROM_BINDING, Indexed { index: 2, flag: 3 }),
    (dxil(218), Indexed { index: 1, flag: 3 }),
    (CAST, Derived { inner: 0 }),
    (Named("llvm.dx.handle.fromBinding"), Indexed { index: 3, flag: 4 }),
    (Named("llvm.dx.resource.handlefrombinding"), Indexed { index: 3, flag: 4 }),
    (Named("llvm.dx.resource.handlefromimplicitbinding"), Indexed { index: 3, flag: 4 }),
    (Named("llvm.spv.resource.handlefrombinding"), Indexed { index: 3, flag: 4 }),
    (Named("llvm.spv.resource.handlefromimplicitbinding"), Indexed { index: 3, flag: 4 }),
    (Named("llvm.spv.resource.counterhandlefrombinding"), Derived { inner: 0 }),
    (Named("llvm.spv.resource.counterhandlefromimplicitbinding"), Derived { inner: 0 }),
];

/// Calls that give a pointer into the resource of their first argument.
const POINTERS: &[Pattern] = &[
    Named("llvm.dx.resource.getpointer"),
    Named("llvm.spv.resource.getpointer"),
    Named("llvm.spv.pushconstant.getpointer"),
];

/// DXIL's resource classes, with the letters of their registers.
const CLASSES: &[(&str, char)] = &[("SRV", 't'), ("UAV", 'u'), ("constant buffer", 'b'), ("sampler", 's')];

/// Marks the GEP into a library's array of resources.
pub const NON_UNIFORM_METADATA: &str = "dx.nonuniform";
const DX_NON_UNIFORM: &str = "llvm.dx.resource.nonuniformindex";
pub const SPV_NON_UNIFORM: &str = "llvm.spv.resource.nonuniformindex";
const NON_UNIFORM_INDEX: &[Pattern] = &[Named(DX_NON_UNIFORM), Named(SPV_NON_UNIFORM)];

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
    pattern::look_up(CREATIONS, inst)
        .filter(|creation| is_plain_call() && is_handle(inst.ty()) && is_well_formed(creation))
}

pub fn gives_pointer(inst: Inst) -> bool {
    pattern::matches(POINTERS, inst) && inst.ty().is_pointer() && inst.argument_count() > 0
}

pub fn is_repeatable(inst: Inst) -> bool {
    pattern::look_up(CREATIONS, inst).is_some() || gives_pointer(inst)
}

/// What the source or the binding calls the resource that this call names, for messages.
pub fn resource_name(creation: Inst) -> Option<String> {
    let is = |pattern| pattern::matches(&[pattern], creation);
    if is(CREATE) {
        let (class, range) = (creation.integer_argument(1)?, creation.integer_argument(2)?);
        let module = creation.block().function().module();
        let records =
            module.named_metadata(c"dx.resources").first().and_then(|lists| lists.get(class as usize));
        let record = records.and_then(|all| {
            all.operands().find(|record| record.get(0).and_then(Metadata::as_integer) == Some(range))
        });
        let name =
            record.and_then(|record| record.get(2)).map(Metadata::text).filter(|name| !name.is_empty());
        let numbered = format!("{} {range}", CLASSES.get(class as usize)?.0);
        Some(name.map_or(numbered, |name| name.escape_ascii().to_string()))
    } else if is(CREATE_FROM_BINDING) {
        let field = |index| creation.argument(1)?.member(index)?.as_integer();
        Some(format!("{}{}, space{}", CLASSES.get(field(3)? as usize)?.1, field(0)?, field(2)?))
    } else {
        let text = creation.arguments().last()?.final_contents()?;
        let letters = (0..text.ty().member_count())
            .map_while(|index| text.member(index)?.as_integer().filter(|&letter| letter != 0));
        Some(letters.map(|letter| letter as u8).collect::<Vec<_>>().escape_ascii().to_string())
    }
}

/// The index that `value` marks as non-uniform.
pub fn marked_non_uniform(value: Value) -> Option<Value> {
    let call = value.as_inst().filter(|&inst| pattern::matches(NON_UNIFORM_INDEX, inst))?;
    call.argument(0).filter(|index| index.ty() == value.ty())
}

/// The intrinsic that marks an index of this creation as non-uniform, where the call has no flag.
pub fn non_uniform_marker(creation: Inst) -> &'static str {
    if creation.callee().is_some_and(|callee| callee.name_starts_with("llvm.spv.")) {
        SPV_NON_UNIFORM
    } else {
        DX_NON_UNIFORM
    }
}

/// Whether a back end expects to find this very instruction, not a phi of it, behind a handle.
pub fn feeds_handle(inst: Inst) -> bool {
    let is_library_resource = || {
        inst.ty().is_struct()
            && inst.value().uses().iter().any(|usage| pattern::matches(&[CREATE_FOR_LIBRARY], usage.user))
    };
    pattern::matches(NON_UNIFORM_INDEX, inst) || (inst.opcode() == Opcode::Load && is_library_resource())
}
