//! What users ask the tracker, and what it tells them.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::ir::{Function, Inst, Namer, Opcode, Use, Value};

/// The most sources that an answer lists.
pub const MAX_SOURCES: usize = 64;

/// Asks where an operand comes from.
#[derive(Clone, Copy)]
pub struct Query {
    pub operand: Use,
    pub wanted: Wanted,
}

/// One time that a trace came by a query.
pub struct Sighting {
    pub query: usize,
    /// The instruction of the traced function that was running: the query's own, or a call.
    pub site: Inst,
    pub answer: Answer,
}

/// What one run from one function found.
pub struct Trace {
    pub sightings: Vec<Sighting>,
    /// The functions that it did not step into, because the budget was spent, each with its site. An entry
    /// without a site is the traced function itself.
    pub skipped: Vec<(Function, Option<Inst>)>,
}

/// What holds for an operand in the whole module.
#[derive(Clone)]
pub struct Verdict {
    pub answer: Answer,
    /// Whether each chain of callers sees a single source, though not all may see the same.
    pub is_resolved: bool,
}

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
    /// The value is always one of these sources. Only for [`Wanted::Base`] can there be none.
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
    /// `None` if they are unknown.
    pub fn sources(&self) -> Option<&[Source]> {
        if let Self::Sources(sources) = self { Some(sources) } else { None }
    }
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

    /// The one source, if all its instances have the same bits too, so that one can stand for the others.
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

    /// Describes an answer, as in `@read_imagef operand 0 = one of %a, @k:%b`, for an operand of a call.
    pub fn describe(&self, Use { user, operand }: Use, namer: &Namer) -> String {
        let name = |meaning: Value| match meaning.owner().filter(|&owner| owner != user.function()) {
            Some(owner) => format!("{}:{}", namer.of(owner), namer.of(meaning)),
            None => namer.of(meaning),
        };
        let answer = match self {
            Self::Unknown(reason) => format!("unknown: {}", reason.describe(namer)),
            Self::Sources(sources) => {
                let mut seen = FxHashSet::default();
                let meanings =
                    sources.iter().map(|source| source.meaning).filter(|&meaning| seen.insert(meaning));
                let names: Vec<String> = meanings.map(name).collect();
                format!("{}{}", if names.len() > 1 { "one of " } else { "" }, names.join(", "))
            }
        };
        format!(
            "{} operand {operand} = {answer}",
            namer.of(user.callee().map_or(user.called(), Function::value))
        )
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

impl Verdict {
    pub(super) fn new(answer: Answer) -> Self {
        Self { is_resolved: answer.only().is_some(), answer }
    }

    pub(super) fn add(verdict: &mut Option<Self>, mut answer: Answer) {
        let is_resolved = answer.only().is_some();
        if let Answer::Sources(sources) = &mut answer {
            sources.iter_mut().for_each(|source| source.context = None);
        }
        let verdict = verdict.get_or_insert_with(|| Self { answer: answer.clone(), is_resolved });
        verdict.is_resolved &= is_resolved;
        verdict.answer.add(&answer);
    }
}
