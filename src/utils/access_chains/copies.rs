//! Expands `memcpy`, `memmove` and `memset` along the members of their destination.

use super::emitter::Emitter;
use super::location::{Location, Root, evaluate};
use super::request::Request;
use crate::analysis::memory::linear::{Linear, gcd};
use crate::analysis::memory::place::{Interior, Next, Step, field_span, stored_size};
use crate::ir::{Inst, IntPredicate, Interval, Opcode, Type, Value};
use crate::utils::bits::{self, Part};
use crate::utils::control_flow;

/// A run of elements with more scalars and vectors than this becomes a loop.
const MAX_UNROLLED: u64 = 16;

#[derive(Clone)]
enum Origin {
    Memory(Location),
    Byte(Value),
}

#[derive(Clone)]
struct Transfer {
    to: Location,
    from: Origin,
    original: Inst,
}

impl Transfer {
    fn new(to: Location, from: Origin, original: Inst) -> Self {
        let mut transfer = Self { to, from, original };
        transfer.to.place.may_hit_padding = true;
        if let Origin::Memory(from) = &mut transfer.from {
            from.place.may_hit_padding = true;
        }
        transfer
    }

    fn advanced(&self, by: &Linear) -> Self {
        let advance = |location: &Location| location.with(location.place.at(location.place.offset.plus(by)));
        let from = match &self.from {
            Origin::Memory(from) => Origin::Memory(advance(from)),
            byte @ Origin::Byte(_) => byte.clone(),
        };
        Self { to: advance(&self.to), from, original: self.original }
    }
}

impl Emitter<'_> {
    pub(super) fn fill(&self, at: Inst, original: Inst, to: Location, byte: Value, length: &Linear) {
        let chunk = gcd([length.step(), length.constant]);
        self.in_chunks(at, &Transfer::new(to, Origin::Byte(byte), original), length, chunk, None);
    }

    pub(super) fn copy(
        &self,
        at: Inst,
        original: Inst,
        [to, from]: [Location; 2],
        length: &Linear,
        may_overlap: bool,
    ) {
        let distance = if may_overlap { self.distance(&to, &from) } else { None };
        let distances = distance.iter().flat_map(|distance| [distance.step(), distance.constant]);
        // Two chunks that are a multiple of their size apart are the same bytes, or share none.
        let chunk = gcd([length.step(), length.constant].into_iter().chain(distances));
        self.in_chunks(at, &Transfer::new(to, Origin::Memory(from), original), length, chunk, distance);
    }

    /// How far the destination lies after the source, if the two may be one object.
    fn distance(&self, to: &Location, from: &Location) -> Option<Linear> {
        let may_be_one = match (to.root, from.root) {
            (Root::Variable(a), Root::Variable(b)) => a == b,
            (Root::Resource { .. }, Root::Resource { .. }) => to.declared == from.declared,
            _ => false,
        };
        let from_start = |location: &Location| match (
            location.place.steps.first(),
            Interior::of(self.module, location.declared),
        ) {
            (Some(Step::Element(index)), Interior::Elements { stride, .. }) => {
                index.times(stride).plus(&location.place.offset)
            }
            _ => location.place.offset.clone(),
        };
        may_be_one.then(|| from_start(to).plus(&from_start(from).times(-1)))
    }

    /// Transfers `length` bytes a chunk at a time: from the last to the first if `distance` is positive.
    fn in_chunks(
        &self,
        at: Inst,
        transfer: &Transfer,
        length: &Linear,
        chunk: i64,
        distance: Option<Linear>,
    ) {
        if chunk == 0 {
            return;
        }
        let count = length.divide(chunk).0;
        if count.as_constant() == Some(1) {
            return self.transfer(at, transfer, chunk);
        }
        let build = self.editor.before(at);
        let zero = self.module.i32(0);
        let range = Interval { least: 0, most: count.as_constant().map_or(i64::MAX, |count| count - 1) };
        let backwards =
            distance.map(|distance| build.compare(IntPredicate::SGT, evaluate(build, &distance), zero, c""));
        let count = evaluate(build, &count);
        control_flow::repeat(self.editor, at, count, |at, round| {
            let build = self.editor.before(at);
            let index = backwards.map_or(round, |backwards| {
                let from_end =
                    build.binary(Opcode::Sub, build.binary(Opcode::Sub, count, self.module.i32(1)), round);
                build.select(backwards, from_end, round, c"")
            });
            self.transfer(at, &transfer.advanced(&Linear::of(index, range).times(chunk)), chunk);
        });
    }

    fn transfer(&self, at: Inst, transfer: &Transfer, length: i64) {
        // The smallest member of the destination that holds all of it.
        let mut place = transfer.to.place.clone();
        let next = loop {
            match place.next(self.module, length) {
                Next::Enter(inner) => place = inner,
                other => break other,
            }
        };
        let size = stored_size(self.module, place.ty);
        let start = place.offset.as_constant();
        match (next, Interior::of(self.module, place.ty), start) {
            (Next::Nowhere, ..) => {}
            (_, _, Some(0)) if !place.ty.is_aggregate() && length >= size => {
                self.transfer_value(at, transfer, place.ty)
            }
            (_, Interior::Fields, Some(start)) => {
                for field in 0..place.ty.member_count() {
                    let (begin, end) = field_span(self.module, place.ty, field);
                    self.transfer_part(at, transfer, (begin - start).max(0), (end - start).min(length));
                }
            }
            (Next::Straddles, Interior::Elements { element, stride, .. }, _)
                if place.offset.step() % stride == 0 =>
            {
                let length = start.map_or(length, |start| length.min(size - start));
                let head = (-place.offset.constant).rem_euclid(stride).min(length);
                let count = (length - head) / stride;
                self.transfer_part(at, transfer, 0, head);
                let leaves = self.facts.borrow_mut().of(element).leaves;
                self.transfer_run(at, &transfer.advanced(&head.into()), count, stride, leaves);
                self.transfer_part(at, transfer, head + count * stride, length);
            }
            // Which members it covers is known only at run time, so it goes in words or smaller units.
            _ => match gcd([4, length, place.offset.step(), place.offset.constant]) {
                unit if unit == length => {
                    self.transfer_value(at, transfer, self.module.int_type(8 * unit as u32))
                }
                unit => self.transfer_run(at, transfer, length / unit, unit, 1),
            },
        }
    }

    fn transfer_part(&self, at: Inst, transfer: &Transfer, start: i64, end: i64) {
        if start < end {
            self.transfer(at, &transfer.advanced(&start.into()), end - start);
        }
    }

    fn transfer_run(&self, at: Inst, transfer: &Transfer, count: i64, stride: i64, leaves: u64) {
        if count > 1 && leaves.saturating_mul(count as u64) > MAX_UNROLLED {
            return self.in_chunks(at, transfer, &(count * stride).into(), stride, None);
        }
        (0..count).for_each(|index| self.transfer_part(at, transfer, index * stride, (index + 1) * stride));
    }

    fn transfer_value(&self, at: Inst, transfer: &Transfer, ty: Type) {
        let value = match &transfer.from {
            Origin::Memory(from) => {
                self.access(at, from, Request::Load(ty, transfer.original)).expect("loads give values")
            }
            Origin::Byte(byte) if byte.is_zero() => ty.zero(),
            &Origin::Byte(byte) => {
                let build = self.editor.before(at);
                let bytes = vec![Part::of(build, byte); stored_size(self.module, ty.scalar()) as usize];
                build.splat(bits::reinterpret(build, &bytes, 0, ty.scalar()), ty)
            }
        };
        self.access(at, &transfer.to, Request::Store(value, transfer.original));
    }
}
