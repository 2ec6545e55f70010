//! Rasterizer-ordered resources, and the calls that access a resource.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dxil::{self, Binding, CLASSES, UAV_CLASS, resource_field};
use super::handles::{self, ANNOTATE, CAST, CREATE, CREATE_FOR_LIBRARY, CREATE_FROM_BINDING};
use super::pattern::Pattern::Prefix;
use super::tables::rows;
use super::{pattern, vulkan};
use crate::ir::{Inst, Metadata, Module, Opcode, Type, Value};

/// The names of the interlock's begin and end.
pub const INTERLOCK_MARKERS: [&str; 2] = ["gpu.interlock.begin", "gpu.interlock.end"];
#[cfg(with_vulkan)]
pub const INTERLOCK_EXTENSION: &str = "SPV_EXT_fragment_shader_interlock";
/// SPIR-V's handle types do not say "ordered", so the call that makes the handle has this attribute.
pub const ATTRIBUTE: &str = "gpu-ordered";

/// Target types, and which of their integer parameters says "ordered".
const TYPES: &[(&str, u32)] = &[("dx.TypedBuffer", 1), ("dx.RawBuffer", 1), ("dx.Texture", 1)];

/// Whether the call is the interlock's begin (`true`) or its end.
pub fn marker(inst: Inst) -> Option<bool> {
    let callee = inst.callee().filter(|_| inst.argument_count() == 0)?;
    let position = |name: &[u8]| INTERLOCK_MARKERS.iter().position(|marker| marker.as_bytes() == name);
    callee.value().with_name(position).map(|index| index == 0)
}

/// Whether the call may read or write the resources whose handles it gets.
pub fn may_access_handles(call: Inst) -> bool {
    match pattern::look_up(rows(|dialect| dialect.touches_contents), call) {
        Some(touches) => (touches && !handles::is_repeatable(call)) || dxil::is_unknown(call),
        // No other intrinsic knows of resources. Any other function may do anything.
        None => !pattern::matches(&[Prefix("llvm.")], call),
    }
}

/// `None` for a type that leaves it open, as DXIL's one handle type and SPIR-V's buffers do.
pub fn type_is_ordered(ty: Type) -> Option<bool> {
    let is_open = ty.is_struct() || vulkan::buffer_contents(ty).or(vulkan::channel_type(ty)).is_some();
    if is_open {
        return None;
    }
    let name = ty.name();
    Some(
        TYPES
            .iter()
            .any(|&(known, index)| name == known && ty.parameter(index).is_some_and(|flag| flag != 0)),
    )
}

/// A way to name a UAV.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Range(u64),
    Binding { space: u64, lower_bound: u64 },
    Symbol(Value),
}

/// The names of a UAV's record in `!dx.resources`, and whether it is ordered.
fn read_record(record: Metadata) -> Option<(impl Iterator<Item = Name>, bool)> {
    let number = |field| record.get(field)?.as_integer();
    let binding = Name::Binding {
        space: number(resource_field::SPACE)?,
        lower_bound: number(resource_field::LOWER_BOUND)?,
    };
    let names = [Name::Range(number(resource_field::RANGE_ID)?), binding].into_iter();
    Some((names.chain(symbol_of(record).map(Name::Symbol)), number(resource_field::IS_ORDERED)? != 0))
}

fn symbol_of(record: Metadata) -> Option<Value> {
    record.get(resource_field::SYMBOL)?.as_value()?.global_behind()
}

/// Which of a module's resources are ordered.
#[derive(Default)]
pub struct Resources {
    /// Whether any UAV of that name is ordered.
    uavs: FxHashMap<Name, bool>,
    /// The symbols of the resources that are no UAVs.
    other_symbols: FxHashSet<Value>,
    /// Whether any is.
    pub has_ordered: bool,
    /// Whether a pointer can lead into an ordered one.
    pub has_ordered_pointers: bool,
}

impl Resources {
    pub fn read(module: Module) -> Result<Self, String> {
        let lists = module.named_metadata(c"dx.resources");
        if lists.iter().any(|lists| lists.size() != CLASSES.len()) {
            return Err("!dx.resources does not hold four lists".to_owned());
        }
        let records =
            lists.iter().filter_map(|lists| lists.get(UAV_CLASS as usize)).flat_map(Metadata::operands);
        let mut uavs: FxHashMap<Name, bool> = FxHashMap::default();
        for (index, record) in records.enumerate() {
            let (names, is_ordered) =
                read_record(record).ok_or_else(|| format!("UAV {index} in !dx.resources is malformed"))?;
            names.for_each(|name| *uavs.entry(name).or_default() |= is_ordered);
        }

        let other_classes = || (0..CLASSES.len()).filter(|&class| class as u64 != UAV_CLASS);
        let others = lists.iter().flat_map(|lists| other_classes().filter_map(|class| lists.get(class)));
        let other_symbols = others.flat_map(Metadata::operands).filter_map(symbol_of).collect();

        let mut this = Self {
            other_symbols,
            has_ordered: uavs.values().any(|&is_ordered| is_ordered),
            uavs,
            has_ordered_pointers: false,
        };
        for function in module.functions() {
            let has_ordered_type =
                function.signature().subtypes().into_iter().any(|ty| type_is_ordered(ty) == Some(true));
            let gives_handles =
                pattern::may_match(&[ANNOTATE], function) && handles::is_handle(function.return_type());
            let annotates =
                |call: Inst| pattern::matches(&[ANNOTATE], call) && this.is_ordered(call) != Some(false);
            let is_marked = handles::is_handle(function.return_type())
                && function.calls().into_iter().any(|call| call.has_attribute(ATTRIBUTE));
            this.has_ordered |= has_ordered_type
                || is_marked
                || (gives_handles && function.calls().into_iter().any(annotates));
            this.has_ordered_pointers |=
                is_marked || (has_ordered_type && function.return_type().is_pointer());
        }
        Ok(this)
    }

    /// Whether the handle that this call makes is ordered. `None` if that cannot be told.
    pub fn is_ordered(&self, creation: Inst) -> Option<bool> {
        let is = |pattern| pattern::matches(&[pattern], creation);
        if let Some(by_type) = type_is_ordered(creation.ty()) {
            Some(by_type)
        } else if !creation.ty().is_struct() {
            handles::creation(creation).map(|_| creation.has_attribute(ATTRIBUTE))
        } else if is(ANNOTATE) {
            dxil::is_annotated_as_ordered(creation)
        } else if is(CREATE) {
            let (class, range) = dxil::class_and_range(creation)?;
            if class == UAV_CLASS { self.find(Name::Range(range?)) } else { Some(false) }
        } else if is(CREATE_FROM_BINDING) {
            let Binding { lower_bound, space, class } = Binding::of(creation)?;
            if class == UAV_CLASS { self.find(Name::Binding { space, lower_bound }) } else { Some(false) }
        } else if is(CREATE_FOR_LIBRARY) {
            let load = creation.argument(1).filter(|resource| resource.opcode() == Some(Opcode::Load))?;
            let symbol = load.first_operand().global_behind()?;
            self.find(Name::Symbol(symbol)).or(self.other_symbols.contains(&symbol).then_some(false))
        } else if is(CAST) {
            type_is_ordered(creation.argument(0)?.ty())
        } else {
            None
        }
    }

    fn find(&self, name: Name) -> Option<bool> {
        self.uavs.get(&name).copied()
    }
}
