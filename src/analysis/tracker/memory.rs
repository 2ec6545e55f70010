//! The contents of all stack slots at one point of the program. Other memory is never tracked.

use std::ops::RangeInclusive;

use index_vec::IndexVec;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::answer::Reason;
use super::bytes::{Bytes, Cell};
use super::facts::{Atom, Fact, Facts, Origin, SlotId};
use super::shared_map::SharedMap;

/// Slots and values are at most this large, so that sums of offsets cannot overflow.
pub const MAX_SIZE: u32 = 1 << 30;
/// A cell here says that the slot has escaped, and why. Whatever is read from it may then be unknown.
const ESCAPE_FLAG: u32 = MAX_SIZE + 1;
/// An access that may be at more places than this is taken to be at all.
const MAX_PLACES: u64 = 1024;

#[derive(Clone, Copy)]
pub struct Slot {
    pub size: u32,
    /// Whether it stands for several slots at once, as in a loop or under recursion. A store may then be to
    /// another of them, so it hides no earlier one.
    pub is_summary: bool,
}

pub type Slots = IndexVec<SlotId, Slot>;

/// Where in a slot an access may start.
pub struct Places {
    pub slot: SlotId,
    /// `None` for anywhere.
    starts: Option<SmallVec<[u32; 1]>>,
}

impl Places {
    /// `pointer` is a whole cell of `width` bytes. An access that leaves its slot has no defined result.
    pub fn of(pointer: Atom, width: u32, size: Option<u32>, slots: &Slots) -> Option<Self> {
        let Atom::Part(part) = pointer else { return None };
        let Origin::Slot(slot) = part.origin else { return None };
        let starts = size.filter(|_| (part.skip, part.width) == (0, width));
        Some(Self {
            slot,
            starts: starts.and_then(|size| starts_in(slots[slot].size, part.offset, part.stride, size)),
        })
    }

    pub fn anywhere(slot: SlotId) -> Self {
        Self { slot, starts: None }
    }

    fn is_one(&self) -> bool {
        self.starts.as_ref().is_some_and(|starts| starts.len() == 1)
    }
}

/// Each `offset + n * stride` at which `size` bytes fit into an object. `None` if there are none, or too many.
pub fn starts_in(object: u32, offset: i64, stride: u64, size: u32) -> Option<SmallVec<[u32; 1]>> {
    let first = u64::try_from(offset).ok()?;
    let more = u64::from(object.checked_sub(size)?).checked_sub(first)?.checked_div(stride).unwrap_or(0);
    (more < MAX_PLACES).then(|| (0..=more).map(|n| (first + n * stride) as u32).collect())
}

fn key(slot: SlotId, start: u32) -> u64 {
    u64::from(slot.raw()) << 32 | u64::from(start)
}

fn keys(slot: SlotId, start: u32, size: u32) -> RangeInclusive<u64> {
    key(slot, start)..=key(slot, start + size - 1)
}

#[derive(Clone, Default)]
pub struct Memory(SharedMap<Cell>);

impl Memory {
    /// The cells that overlap these bytes.
    fn cells(&self, slot: SlotId, start: u32, size: u32) -> SmallVec<[Cell; 2]> {
        let first = self.0.last_in(keys(slot, 0, start + 1)).filter(|cell| cell.end() > start);
        let mut cells: SmallVec<[Cell; 2]> = first.into_iter().collect();
        if size > 1 && first.is_none_or(|cell| cell.end() < start + size) {
            self.0.for_each_in(keys(slot, start + 1, size - 1), |_, cell| cells.push(cell));
        }
        cells
    }

    fn read(&self, facts: &mut Facts, slot: SlotId, start: u32, size: u32) -> Bytes {
        if let Some(cell) = self.0.get(key(slot, start)).filter(|cell| cell.size == size) {
            return Bytes::of(cell.fact, size);
        }
        let mut bytes = Bytes::default();
        for cell in self.cells(slot, start, size) {
            if let Some(cell) = cell.clip(facts, start, start + size) {
                bytes.push(facts, Cell { start: cell.start - start, ..cell });
            }
        }
        bytes
    }

    pub fn write(&mut self, facts: &mut Facts, slot: SlotId, start: u32, size: u32, bytes: &Bytes) {
        if size == 0 {
            return;
        }
        if let (Some(old), [new]) = (self.0.get(key(slot, start)), &bytes.0[..])
            && (old.size, new.size) == (size, size)
        {
            if old.fact != new.fact {
                self.0.insert(key(slot, start), Cell { start, ..*new });
            }
            return;
        }
        let old = self.cells(slot, start, size);
        let placed = bytes.0.iter().map(|&cell| Cell { start: cell.start + start, ..cell });
        if old.iter().copied().eq(placed.clone()) {
            return;
        }
        if !old
            .iter()
            .map(|cell| (cell.start, cell.size))
            .eq(placed.clone().map(|cell| (cell.start, cell.size)))
            && !old.is_empty()
        {
            self.0.remove(keys(slot, start, size));
            let before = old[0].clip(facts, 0, start);
            let after = old[old.len() - 1].clip(facts, start + size, MAX_SIZE);
            before.into_iter().chain(after).for_each(|cell| self.0.insert(key(slot, cell.start), cell));
        }
        facts.steps += old.len() + bytes.0.len();
        placed.for_each(|cell| self.0.insert(key(slot, cell.start), cell));
    }

    /// A write that may or may not happen. Says whether it added a possibility.
    fn add(&mut self, facts: &mut Facts, slot: SlotId, start: u32, size: u32, bytes: &Bytes) -> bool {
        facts.steps += 1;
        let old = self.read(facts, slot, start, size);
        let new = old.join(facts, bytes);
        if new != old {
            self.write(facts, slot, start, size, &new);
        }
        new != old
    }

    pub fn add_cell(&mut self, facts: &mut Facts, slot: SlotId, cell: Cell) -> bool {
        self.add(facts, slot, cell.start, cell.size, &Bytes::of(cell.fact, cell.size))
    }

    /// Adds what `new` may hold and `old` perhaps does not. Returns whether that adds anything.
    pub fn add_changes(&mut self, facts: &mut Facts, new: &Self, old: &Self) -> bool {
        new.not_in(old).fold(false, |has_grown, (slot, cell)| self.add_cell(facts, slot, cell) | has_grown)
    }

    /// What this memory may hold that `other` perhaps does not.
    pub fn not_in(&self, other: &Self) -> impl Iterator<Item = (SlotId, Cell)> + use<> {
        self.0.not_in(&other.0).into_iter().map(|(key, cell)| (SlotId::from_raw((key >> 32) as u32), cell))
    }

    /// Makes a slot's contents undefined. If it has escaped, it stays so.
    pub fn clear(&mut self, slot: SlotId) {
        self.0.remove(keys(slot, 0, MAX_SIZE));
    }

    /// Forgets the slots of a call that has returned.
    pub fn free(&mut self, first: SlotId, count: usize) {
        if count > 0 {
            self.0.remove(key(first, 0)..=key(first + (count - 1), ESCAPE_FLAG));
        }
    }

    /// Something unknown if the slot has escaped.
    pub fn escaped(&self, facts: &mut Facts, slot: SlotId) -> Option<Fact> {
        let flag = self.0.get(key(slot, ESCAPE_FLAG)).map(|cell| cell.fact);
        flag.or_else(|| facts.forgotten.contains(&slot).then(|| facts.unknown(Reason::TooMany)))
    }

    pub fn contents(&self, facts: &mut Facts, slot: SlotId) -> SmallVec<[Fact; 4]> {
        let cells = self.cells(slot, 0, MAX_SIZE);
        facts.steps += cells.len();
        cells.iter().map(|cell| cell.fact).collect()
    }

    /// Lets unknown code have the slots that these facts point to, and all that those point to.
    pub fn escape(&mut self, facts: &mut Facts, pointers: impl IntoIterator<Item = Fact>, reason: Reason) {
        let mut work: SmallVec<[Fact; 4]> = pointers.into_iter().collect();
        let mut seen = FxHashSet::default();
        while let Some(pointer) = work.pop() {
            // A slot that has escaped on one path may hold what has not on another, so look into it again.
            for slot in
                facts[pointer].slots().filter(|&slot| seen.insert(slot)).collect::<SmallVec<[SlotId; 2]>>()
            {
                if self.escaped(facts, slot).is_none() {
                    let flag = Cell { start: ESCAPE_FLAG, size: 1, fact: facts.unknown(reason) };
                    self.0.insert(key(slot, ESCAPE_FLAG), flag);
                }
                work.extend(self.contents(facts, slot));
            }
        }
    }

    pub fn load(&self, facts: &mut Facts, places: &Places, size: u32) -> Bytes {
        let mut bytes = Bytes::default();
        if let Some(starts) = &places.starts {
            for &start in starts {
                bytes = self.read(facts, places.slot, start, size).join(facts, &bytes);
            }
        } else {
            let contents = self.contents(facts, places.slot);
            bytes = Bytes::of(facts.unknown_from(contents, Reason::Pieces), size);
        }
        match self.escaped(facts, places.slot) {
            Some(unknown) => Bytes::of(unknown, size).join(facts, &bytes),
            None => bytes,
        }
    }

    /// A store replaces the old contents (a strong update) if the pointer has this slot as its only target, and one
    /// place in it. Otherwise the old contents stay possible (a weak update).
    pub fn store(
        &mut self,
        facts: &mut Facts,
        slots: &Slots,
        places: &Places,
        bytes: &Bytes,
        size: u32,
        is_only_target: bool,
    ) {
        let slot = places.slot;
        let Slot { size: whole, is_summary } = slots[places.slot];
        match &places.starts {
            Some(starts) if is_only_target && places.is_one() && !is_summary => {
                self.write(facts, slot, starts[0], size, bytes)
            }
            Some(starts) => {
                for &start in starts {
                    self.add(facts, slot, start, size, bytes);
                }
            }
            None => {
                let anything = Bytes::of(facts.unknown_from(bytes.facts(), Reason::Pieces), whole);
                self.add(facts, slot, 0, whole, &anything);
            }
        }
    }
}
