//! IGC's metadata, and the resources that it encodes in address spaces.

use super::pattern::{self, Pattern};
use crate::ir::{Function, Inst, Metadata, Module, Opcode, Value};

/// The buffer types that are images, samplers or UAVs, each with its type in `argAllocMDList` if it has one.
const RESOURCE_TYPES: &[(u64, Option<u64>)] = &[
    (1, Some(1)), // UAV
    (2, Some(2)), // read-only resource
    (5, Some(4)), // bindless
    (7, None),    // bindless texture
    (8, Some(3)), // sampler
    (9, Some(5)), // bindless sampler
    (14, None),   // bindless, in the surface state heap
    (16, None),   // texture, in that heap
    (17, None),   // bindless, only read
    (18, None),   // bindless, only written
];
/// Plain, bindless, and in the surface state heap.
const CONSTANT_BUFFER_TYPES: &[u64] = &[0, 6, 15];
/// An address space holds an index, and from this bit on the buffer type plus 1.
const TYPE_SHIFT: u32 = 16;
const TYPE_MASK: u32 = 0x1f;

/// Whether pointers in this address space are images, samplers or UAVs.
pub fn is_resource_space(space: u32) -> bool {
    let encoded = u64::from((space >> TYPE_SHIFT) & TYPE_MASK);
    RESOURCE_TYPES.iter().any(|row| row.0 + 1 == encoded)
}

pub const BUFFER_POINTER: Pattern = Pattern::Igc("GetBufferPtr");

pub fn is_buffer_pointer(inst: Inst) -> bool {
    pattern::matches([&BUFFER_POINTER], inst) && inst.ty().is_pointer()
}

/// A node in `!IGCMetadata` is a name, followed by a value or by more nodes.
fn child(node: Metadata, name: &str) -> Option<Metadata> {
    node.operands().find(|child| child.get(0).is_some_and(|first| first.is_text(name)))
}

fn number(node: Metadata, name: &str) -> Option<u64> {
    child(node, name)?.get(1)?.as_integer()
}

/// The `n` of a node that is named `list[n]`.
fn position(node: Metadata, list: &str) -> Option<usize> {
    let name = std::str::from_utf8(node.get(0)?.text()).ok()?;
    name.strip_prefix(list)?.strip_prefix('[')?.strip_suffix(']')?.parse().ok()
}

fn module_node(module: Module) -> Option<Metadata> {
    module.named_metadata(c"IGCMetadata").first().copied()
}

/// What `!IGCMetadata` says about one function.
#[derive(Clone, Copy)]
pub struct FunctionInfo(Metadata);

/// IGC's records for the `wanted` functions. All that is malformed is left out.
pub fn function_infos(
    module: Module,
    wanted: impl Fn(Value) -> bool,
) -> impl Iterator<Item = (Function, FunctionInfo)> {
    let map = module_node(module).and_then(|root| child(root, "FuncMD"));
    let pairs = map.into_iter().flat_map(|map| map.operands().zip(map.operands().skip(1)));
    pairs.filter_map(move |(key, value)| {
        let function = key.get(1)?.as_value().filter(|&function| wanted(function))?.as_function()?;
        (position(key, "FuncMDMap")? == position(value, "FuncMDValue")?)
            .then_some((function, FunctionInfo(value)))
    })
}

/// How many functions IGC's metadata describes.
pub fn function_count(module: Module) -> usize {
    let map = module_node(module).and_then(|root| child(root, "FuncMD"));
    map.map_or(0, |map| map.size() / 2).max(module.named_metadata(c"igc.functions").len())
}

/// The number of lanes that the function is forced to. In each place, 0 stands for no demand.
pub fn forced_lanes(function: Function) -> Option<u64> {
    let module = function.module();
    let lanes = |node: Metadata, name: &str| number(node, name).filter(|&lanes| lanes != 0);
    let own =
        || lanes(function_infos(module, |key| key == function.value()).next()?.1.0, "requiredSubGroupSize");
    // Where IGC kept it before.
    let listed = || {
        let entries = module.named_metadata(c"igc.functions");
        let entry = entries
            .iter()
            .find(|entry| entry.get(0).and_then(Metadata::as_value) == Some(function.value()))?;
        lanes(entry.get(1)?, "sub_group_size")
    };
    let of_shader = || {
        [
            ("csInfo", "forcedSIMDSize"),
            ("csInfo", "waveSize"),
            ("msInfo", "SubgroupSize"),
            ("taskInfo", "SubgroupSize"),
        ]
        .iter()
        .find_map(|(stage, name)| lanes(child(module_node(module)?, stage)?, name))
    };
    own().or_else(listed).or_else(of_shader)
}

/// The argument whose address space says that it is this `GetBufferPtr`.
pub fn argument_in_space(buffer_pointer: Inst) -> Option<Value> {
    let index = buffer_pointer.integer_argument(0)?;
    let ty = buffer_pointer.integer_argument(1)?;
    let is_encoded = CONSTANT_BUFFER_TYPES.contains(&ty) || RESOURCE_TYPES.iter().any(|row| row.0 == ty);
    if !is_encoded || index >> TYPE_SHIFT != 0 {
        return None;
    }
    let space = (index | (ty + 1) << TYPE_SHIFT) as u32;
    only(
        buffer_pointer.function().arguments().filter(|argument| argument.ty().address_space() == Some(space)),
    )
}

/// The index in `ptrtoint (inttoptr index)` or `ptrtoint null`, which may name an inline sampler.
pub fn inline_sampler_index(value: Value) -> Option<u64> {
    let Some(Opcode::PtrToInt) = value.opcode() else { return None };
    let pointer = value.first_operand();
    match pointer.opcode() {
        Some(Opcode::IntToPtr) => pointer.first_operand().as_integer(),
        _ => pointer.is_zero().then_some(0),
    }
}

impl FunctionInfo {
    fn allocations(self, list: &str) -> impl Iterator<Item = Metadata> {
        child(self.0, "resAllocMD").and_then(|all| child(all, list)).into_iter().flat_map(Metadata::operands)
    }

    /// The argument that is allocated to this `GetBufferPtr`.
    pub fn argument_of(self, buffer_pointer: Inst) -> Option<Value> {
        let index = buffer_pointer.integer_argument(0)?;
        let ty = buffer_pointer.integer_argument(1)?;
        let allocated = RESOURCE_TYPES.iter().find(|row| row.0 == ty)?.1?;
        let is_it = |&node: &Metadata| {
            number(node, "type") == Some(allocated) && number(node, "indexType") == Some(index)
        };
        let node = only(self.allocations("argAllocMDList").filter(is_it))?;
        buffer_pointer.function().arguments().nth(position(node, "argAllocMDListVec")?)
    }

    /// The bits of the inline sampler that has this [index](inline_sampler_index).
    pub fn inline_sampler(self, index: u64) -> Option<Value> {
        let node =
            only(self.allocations("inlineSamplersMD").filter(|&node| number(node, "index") == Some(index)))?;
        child(node, "m_Value")?.get(1)?.as_value().filter(|bits| bits.as_integer().is_some())
    }
}

/// Where two match, either would be a guess.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
