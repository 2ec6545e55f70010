//! Turns a value from one form into another.

use super::plan::Form;
use super::types::Types;
use crate::dialects::triple;
use crate::ir::{Builder, Opcode, Type, Value};

#[derive(Clone, Copy)]
pub struct Converter<'e> {
    pub at: Builder<'e>,
}

impl Converter<'_> {
    /// `old` is the type that the value had in the input.
    pub fn convert(self, value: Value, old: Type, is_signed: bool, to: Form) -> Value {
        if !old.is_bool() {
            return self.compound(value, old, to.ty, None);
        }
        match (value.ty() == to.ty, is_signed, to.is_signed) {
            (true, true, false) => self.low_bit(value),
            (true, false, true) => self.at.binary(Opcode::Sub, to.ty.zero(), value),
            (true, ..) => value,
            (false, ..) => self.widen(self.narrow(value, old), to),
        }
    }

    /// Makes each promoted bool in the value 0 or 1.
    pub fn clean(self, value: Value, old: Type, types: &Types) -> Value {
        self.compound(value, old, value.ty(), Some(types))
    }

    pub fn low_bit(self, value: Value) -> Value {
        let bools = value.ty().with_scalar(value.ty().integer(1));
        self.at.binary(Opcode::And, value, self.at.resize(bools.all_ones(), value.ty(), false))
    }

    /// Whether `ty` has a lane for each bool of `old`, and is not their bits.
    pub fn has_lanes(ty: Type, old: Type) -> bool {
        (ty.is_vector(), ty.member_count()) == (old.is_vector(), old.member_count())
    }

    /// SPIR-V's bools have no bits, so its back end aborts on a cast of their vector. Shifts do the same.
    fn avoids_bitcasts(self) -> bool {
        triple::is_spirv(self.at.module())
    }

    fn bits_of(self, ty: Type) -> Type {
        self.at.module().int_type(ty.scalar().integer_width().unwrap_or(1) * ty.member_count().max(1) as u32)
    }

    fn narrow(self, value: Value, old: Type) -> Value {
        if Self::has_lanes(value.ty(), old) {
            return self.at.resize(value, old, false);
        }
        let bits = self.at.cast(Opcode::BitCast, value, self.bits_of(value.ty()));
        if self.avoids_bitcasts() {
            let bit = |lane| self.at.binary(Opcode::LShr, bits, bits.ty().constant(lane));
            let bools = (0..old.lanes()).map(|lane| self.at.resize(bit(lane), old.scalar(), false));
            return self.at.compose(old, bools);
        }
        self.at.cast(Opcode::BitCast, self.at.resize(bits, self.bits_of(old), false), old)
    }

    fn widen(self, bools: Value, to: Form) -> Value {
        if bools.ty() == to.ty {
            return bools;
        }
        if bools.is_constant()
            && let Some(constant) = self.at.module().widen_constant(bools, to.ty, to.is_signed)
        {
            return constant;
        }
        if Self::has_lanes(to.ty, bools.ty()) {
            return self.at.resize(bools, to.ty, to.is_signed);
        }
        // One poisoned lane would poison all the bits.
        if self.avoids_bitcasts() {
            let bools = self.at.freeze(bools);
            let word = self.bits_of(to.ty);
            let bits = (0..bools.ty().lanes()).fold(word.zero(), |bits, lane| {
                let bit = self.at.resize(self.at.member(bools, lane as u32), word, false);
                self.at.binary(Opcode::Or, self.at.binary(Opcode::Shl, bit, word.constant(lane)), bits)
            });
            return self.at.cast(Opcode::BitCast, bits, to.ty);
        }
        let bits = self.at.cast(Opcode::BitCast, self.at.freeze(bools), self.bits_of(bools.ty()));
        self.at.cast(Opcode::BitCast, self.at.resize(bits, self.bits_of(to.ty), false), to.ty)
    }

    /// Rebuilds an aggregate member by member: in another type, or with `cleaning` in its own.
    fn compound(self, value: Value, old: Type, to: Type, cleaning: Option<&Types>) -> Value {
        struct Level {
            from: Value,
            old: Type,
            built: Value,
            next: u64,
        }
        let mut stack = Vec::<Level>::new();
        let mut pending = (value, old, to);
        loop {
            let (from, old, to) = pending;
            let mut done = match () {
                () if cleaning.is_some() && old.is_bool() => {
                    Some(if Self::has_lanes(to, old) { self.low_bit(from) } else { from })
                }
                () if cleaning.map_or(from.ty() == to, |types| !types.is_affected(old)) => Some(from),
                () if old.is_bool() => Some(self.widen(self.narrow(from, old), Form::plain(to))),
                () if old.scalar().is_pointer() => Some(self.at.cast(Opcode::BitCast, from, to)),
                () => None,
            };
            if done.is_none() {
                stack.push(Level { from, old, built: to.undef(), next: 0 });
            }
            pending = loop {
                let Some(level) = stack.last_mut() else { return done.expect("the outermost is done") };
                if let Some(member) = done.take() {
                    level.built = self.at.insert(level.built, level.next as u32, member);
                    level.next += 1;
                }
                match level.old.member(level.next).zip(level.built.ty().member(level.next)) {
                    Some((old, to)) if level.next < level.old.member_count() => {
                        break (self.at.extract(level.from, level.next as u32), old, to);
                    }
                    _ => done = stack.pop().map(|level| level.built),
                }
            };
        }
    }
}
