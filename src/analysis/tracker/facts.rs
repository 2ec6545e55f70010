//! What one scalar can be: a small set of atoms, and perhaps something unknown.

use std::ops::Index;

use index_vec::{IndexVec, define_index_type};
use indexmap::IndexSet;
use num_integer::gcd;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::answer::{MAX_SOURCES, Reason, Source};
use crate::analysis::numbers::{low_bits, sign_extend};

/// More offsets than this into one object are folded into a stride, so that loops come to an end.
const MAX_OFFSETS: usize = 4;
/// A set with more addresses of slots than this forgets them, and those slots count as escaped everywhere.
const MAX_SLOTS: usize = 128;

define_index_type! {
    /// An interned [`Set`].
    pub struct Fact = u32;
}

define_index_type! {
    /// A stack slot in one call of its function.
    pub struct SlotId = u32;
}

define_index_type! {
    pub struct SourceId = u32;
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// The slot's address.
    Slot(SlotId),
    Source(SourceId),
}

/// The bytes from `skip` on, of the number `origin + offset + n * stride` for any `n`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part {
    pub origin: Origin,
    pub space: Option<u32>,
    /// The size of the whole number. 0 if it has gone through arithmetic that we do not follow, so that only the origin is known.
    pub width: u32,
    pub skip: u32,
    pub stride: u64,
    pub offset: i64,
}

/// One thing that a scalar can be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// Extended with zeros to any size.
    Int(u64),
    Part(Part),
}

/// An empty set is an undefined value, which may be taken for any other.
///
/// A set with an unknown member drops its other atoms, which could no longer make an answer, but keeps the
/// addresses of slots. So a store through it still reaches those slots, and the unknown member itself can
/// point only to slots that have escaped.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Set {
    pub atoms: SmallVec<[Atom; 1]>,
    pub unknown: Option<Reason>,
}

impl Part {
    pub fn whole(origin: Origin, space: Option<u32>, width: u32) -> Self {
        Self { origin, space, width, skip: 0, stride: 0, offset: 0 }
    }

    /// Adds `offset + n * stride`.
    pub fn moved(self, offset: i64, stride: u64) -> Self {
        let stride = gcd(self.stride, stride);
        let offset = self.offset.wrapping_add(offset);
        let offset = match i64::try_from(stride) {
            Ok(1..) => offset.rem_euclid(stride as i64),
            _ => sign_extend(offset as u64, 8 * self.width),
        };
        Self { stride, offset, ..self }
    }
}

impl Atom {
    pub fn slot(self) -> Option<SlotId> {
        match self {
            Self::Part(Part { origin: Origin::Slot(slot), .. }) => Some(slot),
            _ => None,
        }
    }
}

impl Set {
    pub fn slots(&self) -> impl Iterator<Item = SlotId> {
        self.atoms.iter().filter_map(|atom| atom.slot())
    }
}

#[derive(Default)]
pub struct Facts {
    sets: IndexSet<Set, FxBuildHasher>,
    /// Each round repeats most of the last one's work, so results are remembered.
    unions: FxHashMap<(Fact, Fact), Fact>,
    unknowns: FxHashMap<Reason, Fact>,
    slices: FxHashMap<(Fact, u32, u32), Fact>,
    pub moves: FxHashMap<(Fact, u32, i64, u64), Fact>,
    pub sources: IndexVec<SourceId, Source>,
    source_ids: FxHashMap<Source, SourceId>,
    /// The slots whose address some set has forgotten. Sets outlive a trace, so this must too, although the next
    /// trace gives the same ids to other slots.
    pub forgotten: FxHashSet<SlotId>,
    /// A running count of the work that was done, for the budget.
    pub steps: usize,
}

impl Index<Fact> for Facts {
    type Output = Set;

    fn index(&self, fact: Fact) -> &Set {
        &self.sets[fact.index()]
    }
}

impl Facts {
    pub const UNDEFINED: Fact = Fact::from_raw_unchecked(0);

    pub fn new() -> Self {
        let mut facts = Self::default();
        facts.intern(Set::default());
        facts
    }

    pub fn intern(&mut self, mut set: Set) -> Fact {
        self.steps += set.atoms.len();
        if set.atoms.len() > 1 {
            set.atoms.sort_unstable();
            set.atoms.dedup();
            fold_offsets(&mut set.atoms);
            let slots = set.slots().count();
            if set.atoms.len() - slots > MAX_SOURCES || slots > MAX_SLOTS {
                set.unknown.get_or_insert(Reason::TooMany);
            }
            if slots > MAX_SLOTS {
                self.forgotten.extend(set.slots());
                set.atoms.clear();
            }
        }
        if set.unknown.is_some() {
            set.atoms.retain(|atom| atom.slot().is_some());
        }
        Fact::new(self.sets.insert_full(set).0)
    }

    pub fn atom(&mut self, atom: Atom) -> Fact {
        self.intern(Set { atoms: smallvec![atom], unknown: None })
    }

    pub fn unknown(&mut self, reason: Reason) -> Fact {
        if let Some(&known) = self.unknowns.get(&reason) {
            return known;
        }
        let fact = self.intern(Set { atoms: SmallVec::new(), unknown: Some(reason) });
        *self.unknowns.entry(reason).or_insert(fact)
    }

    pub fn source_id(&mut self, source: Source) -> SourceId {
        *self.source_ids.entry(source).or_insert_with(|| self.sources.push(source))
    }

    pub fn source(&mut self, source: Source, width: u32) -> Fact {
        let origin = Origin::Source(self.source_id(source));
        self.atom(Atom::Part(Part::whole(origin, source.space, width)))
    }

    pub fn only(&self, fact: Fact) -> Option<Atom> {
        match self[fact].atoms[..] {
            [atom] if self[fact].unknown.is_none() => Some(atom),
            _ => None,
        }
    }

    pub fn int(&self, fact: Fact) -> Option<u64> {
        match self.only(fact)? {
            Atom::Int(number) => Some(number),
            Atom::Part(_) => None,
        }
    }

    pub fn union(&mut self, a: Fact, b: Fact) -> Fact {
        if a == b || b == Self::UNDEFINED {
            return a;
        } else if let Some(&known) = self.unions.get(&(a, b)) {
            return known;
        }
        let atoms = SmallVec::from_vec([&self[a].atoms[..], &self[b].atoms[..]].concat());
        let union = self.intern(Set { atoms, unknown: self[a].unknown.or(self[b].unknown) });
        *self.unions.entry((a, b)).or_insert(union)
    }

    /// Changes each atom. If `change` fails for any, the result is [`Self::unknown_from`].
    pub fn map(&mut self, fact: Fact, reason: Reason, change: impl FnMut(Atom) -> Option<Atom>) -> Fact {
        match self[fact].atoms.iter().copied().map(change).collect() {
            Some(atoms) => self.intern(Set { atoms, unknown: self[fact].unknown }),
            None => self.unknown_from([fact], reason),
        }
    }

    /// Something unknown that was made from `inputs`, and so may point anywhere into their slots.
    pub fn unknown_from(&mut self, inputs: impl IntoIterator<Item = Fact>, reason: Reason) -> Fact {
        let mut set = Set::default();
        for input in inputs {
            set.unknown = set.unknown.or(self[input].unknown);
            let anywhere = |slot| Atom::Part(Part { stride: 1, ..Part::whole(Origin::Slot(slot), None, 0) });
            set.atoms.extend(self[input].slots().map(anywhere));
        }
        let reason = *set.unknown.get_or_insert(reason);
        if set.atoms.is_empty() { self.unknown(reason) } else { self.intern(set) }
    }

    /// `size` bytes from `start` on.
    pub fn slice(&mut self, fact: Fact, start: u32, size: u32) -> Fact {
        if let Some(&known) = self.slices.get(&(fact, start, size)) {
            return known;
        }
        let slice = self.map(fact, Reason::Pieces, |atom| {
            Some(match atom {
                Atom::Int(number) if start < 8 => Atom::Int(low_bits(number >> (8 * start), 8 * size.min(8))),
                Atom::Int(_) => Atom::Int(0),
                Atom::Part(part) if part.width == 0 => atom,
                Atom::Part(part) => Atom::Part(Part { skip: part.skip + start, ..part }),
            })
        });
        *self.slices.entry((fact, start, size)).or_insert(slice)
    }
}

/// The atoms are sorted, so those that differ only in their offset are neighbours.
fn fold_offsets(atoms: &mut SmallVec<[Atom; 1]>) {
    let base = |atom: &Atom| match *atom {
        Atom::Part(part) => Some(Part { stride: 0, offset: 0, ..part }),
        Atom::Int(_) => None,
    };
    let mut folded = SmallVec::with_capacity(atoms.len());
    for group in atoms.chunk_by(|a, b| base(a).is_some() && base(a) == base(b)) {
        let parts =
            group.iter().filter_map(|atom| if let Atom::Part(part) = atom { Some(*part) } else { None });
        if group.len() > MAX_OFFSETS || parts.clone().any(|part| part.stride != 0) {
            let all =
                parts.reduce(|all, part| all.moved(0, gcd(part.stride, all.offset.abs_diff(part.offset))));
            folded.extend(all.map(Atom::Part));
        } else {
            folded.extend_from_slice(group);
        }
    }
    *atoms = folded;
}
