//! Rasterizer-ordered resources, and the calls that access a resource.

use rustc_hash::FxHashSet;

use super::handles::{self, ANNOTATE, CAST, CREATE, CREATE_FOR_LIBRARY, CREATE_FROM_BINDING};
use super::pattern::Pattern::{self, Dxil, Prefix};
use super::pattern::{self, DXIL_PREFIX, dxil};
use super::vulkan;
use crate::ir::{Inst, Metadata, Module, Opcode, Type, Value};

/// The names of the interlock's begin and end.
pub const INTERLOCK_MARKERS: [&str; 2] = ["gpu.interlock.begin", "gpu.interlock.end"];
#[cfg(feature = "llvm22")]
pub const INTERLOCK_EXTENSION: &str = "SPV_EXT_fragment_shader_interlock";
/// SPIR-V's handle types do not say "ordered", so the call that makes the handle has this attribute.
pub const ATTRIBUTE: &str = "gpu-ordered";

/// DXIL's loads, stores and atomics, those of matrices included.
const DXIL_ACCESSES: &[Pattern] = &[
    Dxil(66..=70),
    Dxil(78..=79),
    Dxil(139..=140),
    dxil(225),
    Dxil(303..=304),
    dxil(325),
    dxil(331),
    dxil(338),
    dxil(342),
];

/// Of the targets' intrinsics that take a handle, those that touch no contents.
const QUERIES: &[Pattern] =
    &[Prefix("llvm.dx.resource.getdimensions"), Prefix("llvm.spv.resource.getdimensions")];

/// Target types, and which of their integer parameters says "ordered".
const TYPES: &[(&str, u32)] = &[("dx.TypedBuffer", 1), ("dx.RawBuffer", 1), ("dx.Texture", 1)];

const UAV_CLASS: u64 = 1;
/// In the first word of `annotateHandle`'s properties.
const ORDERED_BIT: u64 = 0x2000;

/// Whether the call may read or write the resources whose handles it gets.
pub fn may_access_handles(call: Inst) -> bool {
    let is = |patterns: &[Pattern]| pattern::matches(patterns, call);
    if is(&[Prefix(DXIL_PREFIX)]) {
        is(DXIL_ACCESSES) || pattern::is_unknown_dxil(call)
    } else if is(&[Prefix("llvm.dx."), Prefix("llvm.spv.")]) {
        !is(QUERIES) && !handles::is_repeatable(call)
    } else {
        !is(&[Prefix("llvm.")])
    }
}

/// `None` for a type that leaves it open, as DXIL's one handle type and SPIR-V's buffers do.
pub fn type_is_ordered(ty: Type) -> Option<bool> {
    let is_open = ty.is_struct() || vulkan::buffer_contents(ty).or(vulkan::channel_type(ty)).is_some();
    let name = (!is_open).then(|| ty.name())?;
    Some(
        TYPES
            .iter()
            .any(|&(known, index)| name == known && ty.parameter(index).is_some_and(|flag| flag != 0)),
    )
}

/// A UAV's record in `!dx.resources`.
struct Record {
    range: u64,
    symbol: Option<Value>,
    space: u64,
    lower_bound: u64,
    is_ordered: bool,
}

impl Record {
    fn read(node: Metadata) -> Option<Self> {
        let number = |field| node.get(field)?.as_integer();
        Some(Self {
            range: number(0)?,
            symbol: symbol_of(node),
            space: number(3)?,
            lower_bound: number(4)?,
            is_ordered: number(9)? != 0,
        })
    }
}

fn symbol_of(record: Metadata) -> Option<Value> {
    record.get(1)?.as_value()?.global_behind()
}

/// Which of a module's resources are ordered.
pub struct Resources {
    records: Vec<Record>,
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
        if lists.iter().any(|lists| lists.size() != 4) {
            return Err("!dx.resources does not hold four lists".to_owned());
        }
        let uavs =
            lists.iter().filter_map(|lists| lists.get(UAV_CLASS as usize)).flat_map(Metadata::operands);
        let read =
            |(index, node)| Record::read(node).ok_or(format!("UAV {index} in !dx.resources is malformed"));
        let records = uavs.enumerate().map(read).collect::<Result<Vec<_>, _>>()?;

        let others = lists.iter().flat_map(|lists| [0, 2, 3].map(|class| lists.get(class))).flatten();
        let other_symbols = others.flat_map(Metadata::operands).filter_map(symbol_of).collect();

        let mut this = Self {
            other_symbols,
            has_ordered: records.iter().any(|record| record.is_ordered),
            records,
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
            Some(creation.argument(2)?.member(0)?.as_integer()? & ORDERED_BIT != 0)
        } else if is(CREATE) {
            let (class, range) = (creation.integer_argument(1)?, creation.integer_argument(2));
            if class == UAV_CLASS { self.find(|record| Some(record.range) == range) } else { Some(false) }
        } else if is(CREATE_FROM_BINDING) {
            let field = |index| creation.argument(1)?.member(index)?.as_integer();
            let (lower_bound, space, class) = (field(0)?, field(2)?, field(3)?);
            if class == UAV_CLASS {
                self.find(|record| (record.space, record.lower_bound) == (space, lower_bound))
            } else {
                Some(false)
            }
        } else if is(CREATE_FOR_LIBRARY) {
            let load = creation.argument(1).filter(|resource| resource.opcode() == Some(Opcode::Load))?;
            let symbol = load.first_operand().global_behind()?;
            self.find(|record| record.symbol == Some(symbol))
                .or(self.other_symbols.contains(&symbol).then_some(false))
        } else if is(CAST) {
            type_is_ordered(creation.argument(0)?.ty())
        } else {
            None
        }
    }

    fn find(&self, is_it: impl Fn(&Record) -> bool) -> Option<bool> {
        self.records.iter().filter(|record| is_it(record)).map(|record| record.is_ordered).max()
    }
}
