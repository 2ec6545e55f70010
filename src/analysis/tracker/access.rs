//! The instructions that touch memory.

use smallvec::SmallVec;

use super::answer::Reason;
use super::body::Exposure;
use super::bytes::{Bytes, Cell};
use super::compute::whole;
use super::facts::{Atom, Fact, Facts, Origin, Set};
use super::memory::{MAX_SIZE, Memory, Places, Slots, starts_in};
use super::program::Program;

/// A longer `memset` of anything but zeros leaves unknown bytes.
const MAX_FILL: u32 = 4096;

#[derive(Clone, Copy)]
pub struct Pointer {
    pub fact: Fact,
    pub width: u32,
}

pub struct Access<'a, 's> {
    pub program: &'a mut Program<'s>,
    pub slots: &'a Slots,
    pub memory: &'a mut Memory,
}

impl Access<'_, '_> {
    /// A load without a size reads any part of what the pointer leads into, as one unknown byte.
    pub fn load(&mut self, pointer: Pointer, size: Option<u32>) -> Bytes {
        let size = size.filter(|&size| size < MAX_SIZE).ok_or(size.unwrap_or(1));
        let (Ok(length) | Err(length)) = size;
        let Set { unknown, ref atoms } = self.program.facts[pointer.fact];
        let count = atoms.len();
        let mut bytes = Bytes::default();
        if let Some(reason) = unknown {
            bytes = Bytes::of(self.program.facts.unknown(reason), length);
        }
        for index in 0..count {
            let atom = self.program.facts[pointer.fact].atoms[index];
            let loaded = match Places::of(atom, pointer.width, size.ok(), self.slots) {
                Some(places) => self.memory.load(&mut self.program.facts, &places, length),
                None => self
                    .load_global(atom, pointer.width, size.ok())
                    .unwrap_or_else(|reason| Bytes::of(self.program.facts.unknown(reason), length)),
            };
            bytes = bytes.join(&mut self.program.facts, &loaded);
        }
        bytes
    }

    fn load_global(&mut self, pointer: Atom, width: u32, size: Option<u32>) -> Result<Bytes, Reason> {
        let elsewhere = Reason::LoadedFrom(None);
        let part = whole(pointer, width).ok_or(elsewhere)?;
        let Origin::Source(id) = part.origin else { return Err(elsewhere) };
        let global = Some(self.program.facts.sources[id].value)
            .filter(|value| value.is_variable())
            .ok_or(elsewhere)?;
        let contents = global.final_contents().ok_or(Reason::LoadedFrom(Some(global)))?;
        let size = size.ok_or(Reason::Pieces)?;
        let starts = starts_in(self.program.size(contents.ty()), part.offset, part.stride, size)
            .ok_or(Reason::TooMany)?;
        self.program.read_constant(contents);
        let contents = &self.program.constants[&contents];
        let facts = &mut self.program.facts;
        Ok(starts
            .iter()
            .fold(Bytes::default(), |all, &start| contents.slice(facts, start, size).join(facts, &all)))
    }

    /// A store without a size writes pieces of `bytes` anywhere in what the pointer leads into.
    pub fn store(&mut self, pointer: Pointer, bytes: &Bytes, size: Option<u32>) {
        let facts = &mut self.program.facts;
        let size = size.filter(|&size| size < MAX_SIZE);

        let is_only_target = facts.only(pointer.fact).is_some();
        let mut is_seen_outside = facts[pointer.fact].unknown.is_some();
        for index in 0..facts[pointer.fact].atoms.len() {
            let atom = facts[pointer.fact].atoms[index];
            let places = Places::of(atom, pointer.width, size, self.slots);
            is_seen_outside |=
                places.as_ref().is_none_or(|places| self.memory.escaped(facts, places.slot).is_some());
            places.iter().for_each(|places| {
                self.memory.store(facts, self.slots, places, bytes, size.unwrap_or(0), is_only_target)
            });
        }
        if is_seen_outside {
            self.memory.escape(facts, bytes.facts(), Reason::SlotEscapes);
        }
    }

    pub fn fill(&mut self, pointer: Pointer, byte: Option<u64>, size: Option<u32>) {
        let facts = &mut self.program.facts;
        let bytes = match byte.zip(size) {
            Some((0, size)) => Bytes::of(facts.atom(Atom::Int(0)), size),
            Some((byte, size)) if size <= MAX_FILL => {
                let fact = facts.atom(Atom::Int(byte));
                Bytes((0..size).map(|start| Cell { start, size: 1, fact }).collect())
            }
            _ => Bytes::of(facts.unknown(Reason::Pieces), size.unwrap_or(1)),
        };
        self.store(pointer, &bytes, size);
    }

    /// A lifetime marker.
    pub fn clear(&mut self, pointer: Pointer) {
        let part = self.program.facts.only(pointer.fact).and_then(|atom| whole(atom, pointer.width));
        if let Some(part) = part.filter(|part| (part.offset, part.stride) == (0, 0))
            && let Origin::Slot(slot) = part.origin
            && !self.slots[slot].is_summary
        {
            self.memory.clear(slot);
        }
    }

    /// Hands a value to code that we cannot see.
    pub fn expose(&mut self, value: &Bytes, exposure: Exposure, reason: Reason) {
        let facts: &mut Facts = &mut self.program.facts;
        if exposure == Exposure::Kept {
            return self.memory.escape(facts, value.facts(), reason);
        }
        for slot in value.facts().flat_map(|fact| facts[fact].slots()).collect::<SmallVec<[_; 2]>>() {
            let contents = self.memory.contents(facts, slot);
            self.memory.escape(facts, contents, reason);
            if exposure == Exposure::Written {
                let unknown = Bytes::of(facts.unknown(reason), 1);
                self.memory.store(facts, self.slots, &Places::anywhere(slot), &unknown, 0, false);
            }
        }
    }
}
