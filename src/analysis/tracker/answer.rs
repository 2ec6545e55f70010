//! What the tracker tells its users.

use smallvec::{SmallVec, smallvec};

use super::bytes::Bytes;
use super::facts::{Atom, Origin};
use super::{Query, Tracker, decode};
use crate::analysis::numbers::low_bits;
use crate::ir::{Function, Inst, Kind, Namer, Opcode, Type, Value};

/// The most sources that an answer lists.
pub const MAX_SOURCES: usize = 64;

/// What may lie between a source and the operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// Only casts that lose nothing, or that cut a pointer down to a smaller integer.
    Value,
    /// Any truncation too, as IGC's builtins expect.
    LowBytes,
    /// The operand is a pointer into the source, or into a stack slot, which is then left out.
    Base,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Source {
    /// The argument, constant, global or call whose bits the operand holds.
    pub value: Value,
    /// What that stands for: mostly itself, but the bits of a sampler, or the argument behind a binding.
    pub meaning: Value,
    /// Whether it is the value that `value` has now in the traced function, and not one that it had in
    /// an earlier iteration or in another call.
    pub is_current: bool,
    /// The address space that a pointer was last cast to.
    pub space: Option<u32>,
    /// For a call whose arguments vary, the chain of call sites that it ran under.
    pub context: Option<u32>,
}

impl Source {
    pub(super) fn new(value: Value) -> Self {
        Self { value, meaning: value, is_current: true, space: value.ty().address_space(), context: None }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum Answer {
    /// It is always one of these. Only for [`Wanted::Base`] can there be none.
    Sources(SmallVec<[Source; 1]>),
    Unknown(Reason),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reason {
    /// `None` is an indirect call.
    SlotPassedTo(Option<Function>),
    SlotEscapes,
    ResultOf(Option<Function>),
    /// From a global, or from elsewhere.
    LoadedFrom(Option<Value>),
    Volatile,
    Computed(&'static str),
    Pieces,
    SlotAddress,
    Undefined,
    CalledIndirectly,
    NeverRuns,
    BigEndian,
    TooMany,
    Budget,
}

impl Reason {
    pub(super) fn computed_by(opcode: Opcode) -> Self {
        use Opcode::*;
        Self::Computed(match opcode {
            Trunc | ZExt | SExt | BitCast | PtrToInt | IntToPtr | AddrSpaceCast => "a cast that changes it",
            AtomicRMW | AtomicCmpXchg => "an atomic operation",
            VAArg => "va_arg",
            Freeze => "freeze",
            _ => "arithmetic",
        })
    }

    pub fn describe(self, namer: &Namer) -> String {
        let callee = |function: Option<Function>| {
            function.map_or("an indirect call".to_owned(), |function| namer.of(function))
        };
        match self {
            Self::SlotPassedTo(function) => format!("its slot is passed to {}", callee(function)),
            Self::SlotEscapes => "its slot's address escapes".to_owned(),
            Self::ResultOf(function) => format!("it is the result of {}", callee(function)),
            Self::LoadedFrom(Some(global)) => {
                format!("it is loaded from {}, which is not a known constant", namer.of(global))
            }
            Self::LoadedFrom(None) => "it is loaded from memory outside the stack".to_owned(),
            Self::Volatile => "it is loaded by a volatile access".to_owned(),
            Self::Computed(how) => format!("it is computed by {how}"),
            Self::Pieces => "it is a part of a value, or made of several".to_owned(),
            Self::SlotAddress => "it is the address of a stack slot".to_owned(),
            Self::Undefined => "it is undefined".to_owned(),
            Self::CalledIndirectly => "its function may be called indirectly".to_owned(),
            Self::NeverRuns => "it is in code that never runs".to_owned(),
            Self::BigEndian => "the data layout is big-endian".to_owned(),
            Self::TooMany => format!("it has more than {MAX_SOURCES} possible sources"),
            Self::Budget => "the tracker's budget is spent".to_owned(),
        }
    }
}

impl Answer {
    /// The source, if all have one meaning.
    pub fn only(&self) -> Option<Source> {
        let Self::Sources(sources) = self else { return None };
        let (&first, others) = sources.split_first()?;
        let is_current = others.is_empty() && first.is_current;
        others
            .iter()
            .all(|other| (other.meaning, other.context) == (first.meaning, first.context))
            .then_some(Source { is_current, ..first })
    }

    /// As [`Self::only`], if all have the same bits too, so that one can stand for the others.
    pub fn only_value(&self) -> Option<Source> {
        let (Self::Sources(sources), only) = (self, self.only()?) else { return None };
        let maker = |source: &Source| {
            source.value.as_inst().and_then(Inst::callee).map_or(source.value, Function::value)
        };
        sources
            .iter()
            .all(|source| (maker(source), source.space) == (maker(&only), only.space))
            .then_some(only)
    }

    /// Widens the answer by what another path or caller sees.
    pub(super) fn add(&mut self, other: &Self) {
        match (&mut *self, other) {
            (Self::Unknown(_), _) => {}
            (_, Self::Unknown(_)) => *self = other.clone(),
            (Self::Sources(sources), Self::Sources(others)) => {
                for other in others {
                    if !sources.contains(other) {
                        sources.push(*other);
                    }
                }
                if sources.len() > MAX_SOURCES {
                    *self = Self::Unknown(Reason::TooMany);
                }
            }
        }
    }
}

impl Tracker<'_> {
    /// The answer for an operand that is plainly its own source.
    pub(super) fn evident(&self, query: Query, is_only_a_root: impl Fn(Function) -> bool) -> Option<Answer> {
        let value = query.operand.value();
        let is_evident = match value.kind() {
            Kind::Literal | Kind::Global => true,
            Kind::Argument => value.owner().is_some_and(is_only_a_root),
            Kind::Inst => value.as_inst().is_some_and(decode::is_plain_source),
            _ => false,
        };
        is_evident.then(|| Answer::Sources(smallvec![Source::new(value)]))
    }

    pub(super) fn answer(&mut self, query: Query, bytes: &Bytes) -> Answer {
        let ty = query.operand.value().ty();
        let mut size = self.size(ty);
        // A source that was extended with zeros is still that source.
        let low = bytes.without_high_zeros(&self.facts, size).filter(|_| ty.is_number());
        let may_be_cut = low.is_none() && ty.integer_width().is_some();
        size = low.unwrap_or(size);
        let fact = bytes.slice(&mut self.facts, 0, size).scalar(&mut self.facts, size);
        let set = &self.facts[fact];
        if let Some(reason) = set.unknown {
            return Answer::Unknown(reason);
        }

        let mut atoms = set.atoms.clone();
        atoms.sort_by_key(|atom| matches!(atom, Atom::Int(_)));
        let source = |atom| match atom {
            Atom::Int(number) => constant(self, ty, number).map(Source::new).map(Some).ok_or(Reason::Pieces),
            Atom::Part(part) => match part.origin {
                Origin::Slot(_) if query.wanted == Wanted::Base => Ok(None),
                Origin::Slot(_) => Err(Reason::SlotAddress),
                Origin::Source(id) => {
                    let source = Source { space: part.space, ..self.facts.sources[id] };
                    let is_cut_well =
                        may_be_cut && (source.space.is_some() || query.wanted == Wanted::LowBytes);
                    if part.skip != 0 || (part.width != size && !is_cut_well) {
                        Err(Reason::Pieces)
                    } else if (part.offset, part.stride) != (0, 0) && query.wanted != Wanted::Base {
                        Err(Reason::computed_by(Opcode::Add))
                    } else {
                        Ok(Some(source))
                    }
                }
            },
        };
        match atoms.into_iter().map(source).filter_map(Result::transpose).collect::<Result<SmallVec<_>, _>>()
        {
            Ok(sources) if sources.is_empty() && query.wanted != Wanted::Base => {
                Answer::Unknown(Reason::Undefined)
            }
            Ok(sources) => Answer::Sources(sources),
            Err(reason) => Answer::Unknown(reason),
        }
    }
}

fn constant(tracker: &Tracker, ty: Type, number: u64) -> Option<Value> {
    match ty.integer_width() {
        Some(bits) => Some(ty.constant(low_bits(number, bits))),
        None => ty
            .is_pointer()
            .then(|| ty.pointer_constant(tracker.session.module().int_type(64).constant(number))),
    }
}
