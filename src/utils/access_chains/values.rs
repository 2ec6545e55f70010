//! Brings one load, store or atomic down to the members that it touches.

use super::emitter::{Emitter, Unplaced};
use super::location::{Location, divide, evaluate};
use super::request::Request;
use crate::analysis::memory::linear::{Linear, gcd};
use crate::analysis::memory::place::{Interior, Next, field_span, stored_size};
use crate::ir::{Inst, IntPredicate, Interval, Type, Value};
use crate::utils::bits::{self, Part};
use crate::utils::control_flow;

impl Emitter<'_> {
    /// Builds an access, and gives its result. It recurses once for each level of a type, which `MAX_DEPTH` bounds.
    pub(super) fn access(&self, at: Inst, to: &Location, request: Request) -> Option<Value> {
        if request.ty().is_aggregate() {
            return self.split_members(at, to, request);
        }
        let build = self.editor.before(at);
        let place = &to.place;
        let nothing = || request.result().map(Type::undef);
        match place.next(self.module, stored_size(self.module, request.ty())) {
            Next::Arrived if to.has_moved => self.access_leaf(build, to, request),
            Next::Arrived => match (self.relocate)(build, to) {
                Some(Ok(moved)) => self.access(at, &Location { has_moved: true, ..moved }, request),
                Some(Err(Unplaced::ByLane)) if request.ty().is_vector() => {
                    self.split_members(at, to, request)
                }
                Some(Err(Unplaced::ByLane)) => self.split_bytes(at, to, request),
                Some(Err(Unplaced::Dropped)) => nothing(),
                None => self.access_leaf(build, to, request),
            },
            Next::Nowhere => nothing(),
            Next::Straddles
                if matches!(Interior::of(self.module, request.ty()), Interior::Elements { .. }) =>
            {
                self.split_members(at, to, request)
            }
            Next::Straddles => self.split_bytes(at, to, request),
            Next::Enter(inner) => self.access(at, &to.with(inner), request),
            Next::Divide(stride) => {
                let unit = gcd([place.offset.step(), stride]);
                let (units, phase) = place.offset.divide(unit);
                let (index, rest) = divide(build, evaluate(build, &units), stride / unit);
                let inside = Linear::of(rest, Interval::below((stride / unit) as u64)).times(unit);
                let offset = Linear::of(index, Interval::ALL).times(stride).plus(&inside).plus(&phase);
                self.access(at, &to.with(place.at(offset)), request)
            }
            Next::Choose(fields) => {
                let offset = evaluate(build, &place.offset);
                let selector =
                    fields[1..].iter().fold(self.module.i32(fields[0] as u32), |earlier, &field| {
                        let start = self.module.i32(field_span(self.module, place.ty, field).0 as u32);
                        let has_passed = build.compare(IntPredicate::UGE, offset, start, c"");
                        build.select(has_passed, self.module.i32(field as u32), earlier, c"")
                    });
                control_flow::switch(self.editor, at, selector, &fields, |at, case| {
                    self.access(at, &to.with(place.enter_field(self.module, fields[case])), request)
                })
            }
            Next::Guard(end) => {
                let offset = evaluate(build, &place.offset);
                let is_padding = build.compare(IntPredicate::UGE, offset, self.module.i32(end as u32), c"");
                let selector = build.resize(is_padding, offset.ty(), false);
                control_flow::switch(self.editor, at, selector, &[0, 1], |at, case| match case {
                    0 => self.access(at, &to.with(place.before_padding(end)), request),
                    _ => request.result().map(Type::zero),
                })
            }
        }
    }

    /// Accesses each field, element or lane on its own.
    fn split_members(&self, at: Inst, to: &Location, request: Request) -> Option<Value> {
        let ty = request.ty();
        let build = self.editor.before(at);
        let mut whole = request.result().map(Type::undef);
        for index in 0..ty.member_count() {
            let start = self.module.member_offset(ty, index).expect("the member exists");
            let to = to.shifted(start as i64);

            let piece = match request {
                Request::Load(_, like) => Request::Load(ty.member(index).expect("the member exists"), like),
                Request::Store(value, like) => Request::Store(build.member(value, index as u32), like),
                Request::Atomic(..) => unreachable!("an atomic is known to fit its member"),
            };
            let member = self.access(at, &to, piece);
            whole = whole.zip(member).map(|(whole, member)| build.with_member(whole, index as u32, member));
        }
        whole
    }

    /// Accesses the low and the high bytes of a number on their own.
    fn split_bytes(&self, at: Inst, to: &Location, request: Request) -> Option<Value> {
        let size = stored_size(self.module, request.ty()) as u32;
        let build = self.editor.before(at);
        let low = size.next_power_of_two() / 2;
        let halves = [(0, low), (low, size - low)]
            .map(|(start, size)| (i64::from(start), self.module.int_type(size * 8)));
        match request {
            Request::Load(ty, like) => {
                let parts = halves.map(|(start, half)| {
                    let loaded = self
                        .access(at, &to.shifted(start), Request::Load(half, like))
                        .expect("loads give values");
                    // A half that is `undef` becomes zero, or joining the two would make the other half undefined too.
                    Part::of(build, if loaded.is_constant() { half.zero() } else { loaded })
                });
                Some(bits::reinterpret(build, &parts, 0, ty))
            }
            Request::Store(value, like) => {
                let whole = [Part::of(build, value)];
                for (start, half) in halves {
                    let piece = bits::reinterpret(build, &whole, start * 8, half);
                    self.access(at, &to.shifted(start), Request::Store(piece, like));
                }
                None
            }
            Request::Atomic(..) => unreachable!("an atomic is known to fit its member"),
        }
    }
}
