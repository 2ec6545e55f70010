//! Rasterizer-ordered resources, and the calls that access a resource.

use super::handles::{self, ANNOTATE, CAST, CREATE, CREATE_FOR_LIBRARY, CREATE_FROM_BINDING};
use super::pattern::Pattern::{self, Dxil, Prefix};
use super::pattern::{self, DXIL_PREFIX, dxil};
use crate::ir::{Inst, Metadata, Module, Opcode, Type, Value};

/// Loads, stores and atomics.
const ACCESSES: &[Pattern] = &[
    Dxil(66..=70),
    Dxil(78..=79),
    Dxil(139..=140),
    dxil(225),
    Dxil(303..=304),
    Prefix("llvm.dx.resource.load"),
    Prefix("llvm.dx.resource.store"),
    Prefix("llvm.dx.resource.atomic"),
    Prefix("llvm.dx.resource.updatecounter"),
    Prefix("llvm.dx.typedBuffer"),
];

/// Families whose accesses are all listed above. Any other function may access a handle that it gets.
const KNOWN: &[Pattern] = &[Prefix(DXIL_PREFIX), Prefix("llvm.")];

/// Target types, and which of their integer parameters says "ordered".
const TYPES: &[(&str, u32)] = &[("dx.TypedBuffer", 1), ("dx.RawBuffer", 1), ("dx.Texture", 1)];

const UAV_CLASS: u64 = 1;
/// In the first word of `annotateHandle`'s properties.
const ORDERED_BIT: u64 = 0x2000;

/// Whether the call may read or write the resources whose handles it gets.
pub fn may_access_handles(call: Inst) -> bool {
    // Without a constant opcode, a DXIL call could be anything.
    let is_malformed =
        || pattern::matches(&[Prefix(DXIL_PREFIX)], call) && call.integer_argument(0).is_none();
    pattern::matches(ACCESSES, call) || !pattern::matches(KNOWN, call) || is_malformed()
}

/// `None` for a type that leaves it open, as DXIL's one handle type does.
pub fn type_is_ordered(ty: Type) -> Option<bool> {
    let name = (!ty.is_struct()).then(|| ty.name())?;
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
        let symbol = node.get(1).and_then(Metadata::as_value).and_then(Value::global_behind);
        Some(Self {
            range: number(0)?,
            symbol,
            space: number(3)?,
            lower_bound: number(4)?,
            is_ordered: number(9)? != 0,
        })
    }
}

/// Which of a module's resources are ordered.
pub struct Resources {
    records: Vec<Record>,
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

        let mut this = Self {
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
            this.has_ordered |=
                has_ordered_type || (gives_handles && function.calls().into_iter().any(annotates));
            this.has_ordered_pointers |= has_ordered_type && function.return_type().is_pointer();
        }
        Ok(this)
    }

    /// Whether the handle that this call makes is ordered. `None` if that cannot be told.
    pub fn is_ordered(&self, creation: Inst) -> Option<bool> {
        let is = |pattern| pattern::matches(&[pattern], creation);
        if let Some(by_type) = type_is_ordered(creation.ty()) {
            Some(by_type)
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
