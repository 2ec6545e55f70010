//! DXIL's metadata, and the arguments of its calls that create handles.

mod rules;

pub use rules::*;

use super::pattern::Pattern::Prefix;
use super::pattern::{self, DXIL_PREFIX};
use super::tables::dxil::KNOWN_OPCODES;
use crate::ir::{Function, Inst, Metadata, Module, Value};

/// The resource classes in the order of their numbers, with the letters of their registers.
pub const CLASSES: [(&str, char); 4] =
    [("SRV", 't'), ("UAV", 'u'), ("constant buffer", 'b'), ("sampler", 's')];
pub const UAV_CLASS: u64 = 1;

/// The fields of a record in `!dx.resources`.
pub mod resource_field {
    pub const RANGE_ID: usize = 0;
    pub const SYMBOL: usize = 1;
    pub const NAME: usize = 2;
    pub const SPACE: usize = 3;
    pub const LOWER_BOUND: usize = 4;
    /// Only a UAV has it.
    pub const IS_ORDERED: usize = 9;
}

/// The fields of a record in `!dx.entryPoints`.
mod entry_field {
    pub const FUNCTION: usize = 0;
    /// A flat list of tags, each followed by its value.
    pub const PROPERTIES: usize = 4;
}

const SHADER_FLAGS_TAG: u64 = 0;
const SHADER_KIND_TAG: u64 = 8;
const WAVE_SIZE_TAG: u64 = 11;
const WAVE_SIZE_RANGE_TAG: u64 = 23;
const PIXEL_SHADER_KIND: u64 = 0;

/// In the first word of `annotateHandle`'s properties.
const IS_ORDERED_BIT: u64 = 0x2000;

pub fn is_operation(inst: Inst) -> bool {
    pattern::matches(&[Prefix(DXIL_PREFIX)], inst)
}

/// Whether it is a `dx.op.*` call that could be anything: a wave operation, a barrier or an access.
pub fn is_unknown(inst: Inst) -> bool {
    is_operation(inst) && !pattern::matches(KNOWN_OPCODES, inst)
}

/// The class that `createHandle(class, range id, index, non-uniform)` names, and the range id if it is a constant.
pub fn class_and_range(create_handle: Inst) -> Option<(u64, Option<u64>)> {
    Some((create_handle.integer_argument(1)?, create_handle.integer_argument(2)))
}

/// The first argument of `createHandleFromBinding`, without its upper bound.
pub struct Binding {
    pub lower_bound: u64,
    pub space: u64,
    pub class: u64,
}

impl Binding {
    pub fn of(create_from_binding: Inst) -> Option<Self> {
        let field = |index| create_from_binding.argument(1)?.member(index)?.as_integer();
        Some(Self { lower_bound: field(0)?, space: field(2)?, class: field(3)? })
    }
}

/// What `annotateHandle(handle, properties)` says, if its properties are a constant.
pub fn is_annotated_as_ordered(annotate_handle: Inst) -> Option<bool> {
    Some(annotate_handle.argument(2)?.member(0)?.as_integer()? & IS_ORDERED_BIT != 0)
}

/// The name that `!dx.resources` gives a resource, if any.
pub fn resource_name(module: Module, class: u64, range: u64) -> Option<String> {
    let records = module.named_metadata(c"dx.resources").first()?.get(class as usize)?;
    let has_range = |record: &Metadata| {
        record.get(resource_field::RANGE_ID).and_then(Metadata::as_integer) == Some(range)
    };
    let name = records.operands().find(has_range)?.get(resource_field::NAME)?.text();
    (!name.is_empty()).then(|| name.escape_ascii().to_string())
}

/// What `!dx.shaderModel` calls the module's stage, such as `ps` or `lib`.
pub fn profile(module: Module) -> Option<Metadata> {
    module.named_metadata(c"dx.shaderModel").first()?.get(0)
}

pub fn entry_points(module: Module) -> impl Iterator<Item = Function> {
    module.named_metadata(c"dx.entryPoints").into_iter().filter_map(function_of)
}

/// For each entry point whose own properties name its stage, whether that is the pixel stage. Only those in a
/// library do.
pub fn pixel_shaders(module: Module) -> impl Iterator<Item = (Function, bool)> {
    module.named_metadata(c"dx.entryPoints").into_iter().filter_map(|entry| {
        Some((function_of(entry)?, property(entry, &[SHADER_KIND_TAG])?.as_integer()? == PIXEL_SHADER_KIND))
    })
}

/// The least wave size that the entry point allows, and the greatest if it gives a range.
pub fn wave_sizes(function: Function) -> Option<(u64, Option<u64>)> {
    let entries = function.module().named_metadata(c"dx.entryPoints");
    let entry = entries.into_iter().find(|&entry| function_of(entry) == Some(function))?;
    let sizes = property(entry, &[WAVE_SIZE_TAG, WAVE_SIZE_RANGE_TAG])?;
    Some((sizes.get(0)?.as_integer()?, sizes.get(1).and_then(Metadata::as_integer)))
}

fn function_of(entry: Metadata) -> Option<Function> {
    entry.get(entry_field::FUNCTION)?.as_value().and_then(Value::as_function)
}

/// The entry point's list of properties, and the index in it of the value that follows one of these tags.
fn place_of(entry: Metadata, tags: &[u64]) -> Option<(Metadata, usize)> {
    let properties = entry.get(entry_field::PROPERTIES)?;
    let tag = |index: usize| properties.get(index)?.as_integer();
    let mut places = (0..properties.size()).step_by(2);
    Some((properties, places.find(|&index| tag(index).is_some_and(|tag| tags.contains(&tag)))? + 1))
}

fn property(entry: Metadata, tags: &[u64]) -> Option<Metadata> {
    place_of(entry, tags).and_then(|(properties, index)| properties.get(index))
}
