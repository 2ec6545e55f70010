//! A value of any type, as the bytes that storing it would write.

use smallvec::{SmallVec, smallvec};

use super::answer::Reason;
use super::facts::{Atom, Fact, Facts, Part};

/// A run of bytes that is, as a whole, one of the atoms of its fact.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub start: u32,
    pub size: u32,
    pub fact: Fact,
}

impl Cell {
    pub fn end(self) -> u32 {
        self.start + self.size
    }

    /// What of it lies between `start` and `end`.
    pub fn clip(self, facts: &mut Facts, start: u32, end: u32) -> Option<Self> {
        let start = start.max(self.start);
        let end = end.min(self.end());
        let size = end.checked_sub(start).filter(|&size| size > 0)?;
        let fact =
            if size == self.size { self.fact } else { facts.slice(self.fact, start - self.start, size) };
        Some(Self { start, size, fact })
    }
}

/// Cells in order. The bytes between them are undefined.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Bytes(pub SmallVec<[Cell; 1]>);

impl Clone for Bytes {
    /// `SmallVec` clones through an iterator, which shows in profiles.
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Bytes {
    pub fn of(fact: Fact, size: u32) -> Self {
        if fact == Facts::UNDEFINED || size == 0 {
            Self::default()
        } else {
            Self(smallvec![Cell { start: 0, size, fact }])
        }
    }

    pub fn facts(&self) -> impl Iterator<Item = Fact> {
        self.0.iter().map(|cell| cell.fact)
    }

    /// Adds a cell after all others. Neighbouring parts of one number become one again.
    pub fn push(&mut self, facts: &mut Facts, cell: Cell) {
        facts.steps += 1;
        if let Some(last) = self.0.last_mut().filter(|last| last.end() == cell.start)
            && let (Some(Atom::Part(low)), Some(Atom::Part(high))) =
                (facts.only(last.fact), facts.only(cell.fact))
            && (low.stride, high) == (0, Part { skip: low.skip + last.size, ..low })
        {
            last.size += cell.size;
        } else {
            self.0.push(cell);
        }
    }

    /// Adds `size` bytes of `from`, which start at `start` there, at `at`.
    pub fn append(&mut self, facts: &mut Facts, at: u32, from: &Self, start: u32, size: u32) {
        let first = from.0.partition_point(|cell| cell.end() <= start);
        for cell in from.0[first..].iter().take_while(|cell| cell.start < start + size) {
            if let Some(cell) = cell.clip(facts, start, start + size) {
                self.push(facts, Cell { start: cell.start - start + at, ..cell });
            }
        }
    }

    pub fn slice(&self, facts: &mut Facts, start: u32, size: u32) -> Self {
        let mut slice = Self::default();
        slice.append(facts, 0, self, start, size);
        slice
    }

    /// Puts the `size` bytes of `new` at `at`. It rebuilds only the cells there, and their two neighbours.
    pub fn overwrite(&mut self, facts: &mut Facts, at: u32, new: &Self, size: u32) {
        let first = self.0.partition_point(|cell| cell.end() < at);
        let end = at + size;
        let old = Self(self.0.drain(first..self.0.partition_point(|cell| cell.start <= end)).collect());
        let mut window = old.slice(facts, 0, at);
        window.append(facts, at, new, 0, size);
        window.append(facts, end, &old, end, u32::MAX - end);
        self.0.insert_from_slice(first, &window.0);
    }

    /// Either of two values.
    pub fn join(&self, facts: &mut Facts, other: &Self) -> Self {
        if self.0.is_empty() {
            return other.clone();
        } else if other.0.is_empty() || self == other {
            return self.clone();
        }
        if let ([a], [b]) = (&self.0[..], &other.0[..])
            && (a.start, a.size) == (b.start, b.size)
        {
            return Self(smallvec![Cell { fact: facts.union(a.fact, b.fact), ..*a }]);
        }
        let mut bounds: SmallVec<[u32; 8]> =
            self.0.iter().chain(&other.0).flat_map(|cell| [cell.start, cell.end()]).collect();
        bounds.sort_unstable();
        bounds.dedup();
        let mut joined = Self::default();
        for pair in bounds.windows(2) {
            let start = pair[0];
            let size = pair[1] - pair[0];
            let [a, b] = [self, other]
                .map(|side| side.slice(facts, start, size).facts().next().unwrap_or(Facts::UNDEFINED));
            let fact = facts.union(a, b);
            if fact != Facts::UNDEFINED {
                joined.push(facts, Cell { start, size, fact });
            }
        }
        joined
    }

    /// All `size` bytes as one fact. Sets in separate cells do not combine: their choices are unrelated.
    pub fn scalar(&self, facts: &mut Facts, size: u32) -> Fact {
        match self.0[..] {
            [] => Facts::UNDEFINED,
            [cell] if cell.size == size => cell.fact,
            _ => match self.number(facts, size) {
                Some(number) => facts.atom(Atom::Int(number)),
                None => facts.unknown_from(self.facts(), Reason::Pieces),
            },
        }
    }

    fn number(&self, facts: &Facts, size: u32) -> Option<u64> {
        let is_complete = self.0.iter().map(|cell| cell.size).sum::<u32>() == size;
        if !is_complete {
            return None;
        }
        self.0.iter().try_fold(0, |number, cell| match facts.int(cell.fact)? {
            0 => Some(number),
            piece => (cell.end() <= 8).then(|| number | piece << (8 * cell.start)),
        })
    }

    /// The size of the first cell, if only zeros follow it up to `size`.
    pub fn without_high_zeros(&self, facts: &Facts, size: u32) -> Option<u32> {
        let (first, rest) =
            self.0.split_first().filter(|(first, rest)| first.start == 0 && !rest.is_empty())?;
        let is_complete = self.0.iter().map(|cell| cell.size).sum::<u32>() == size;
        (is_complete && rest.iter().all(|cell| facts.int(cell.fact) == Some(0))).then_some(first.size)
    }
}
