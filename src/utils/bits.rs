//! Takes numbers apart into bits, and puts them together again. The first part holds the lowest bits.

use crate::ir::{Builder, IntPredicate, Opcode, Type, Value};

/// A run of bits: the lowest `width` of an integer whose other bits are zero.
#[derive(Clone, Copy)]
pub struct Part {
    pub value: Value,
    pub width: u32,
}

/// The bits of a number or of a vector of numbers.
pub fn width_of(ty: Type) -> u32 {
    ty.scalar().bits().expect("it is a number") * ty.lanes() as u32
}

impl Part {
    /// All the bits of a number or a vector.
    pub fn of(build: Builder, value: Value) -> Self {
        let width = width_of(value.ty());
        Self { value: build.cast(Opcode::BitCast, value, value.ty().integer(width)), width }
    }
}

/// The `width` bits from `start` on, as an integer of type `ty`. Bits that no part holds are zero,
/// so a negative start shifts left.
pub fn slice(build: Builder, parts: &[Part], start: i64, width: u32, ty: Type) -> Value {
    let shift = |opcode, value: Value, by: i64| {
        if by > 0 { build.binary(opcode, value, value.ty().constant(by as u64)) } else { value }
    };
    let end = start + i64::from(width);
    let mut position = 0;
    let mut result = None;
    let mut reach = 0;
    for part in parts {
        let next = position + i64::from(part.width);
        if position < end && start < next && !part.value.is_zero() {
            let low = build.resize(shift(Opcode::LShr, part.value, start - position), ty, false);
            let placed = shift(Opcode::Shl, low, position - start);
            result = Some(result.map_or(placed, |earlier| build.binary(Opcode::Or, earlier, placed)));
            reach = next;
        }
        position = next;
    }
    match result {
        Some(bits) if reach > end => keep_low(build, bits, width),
        Some(bits) => bits,
        None => ty.zero(),
    }
}

/// Reads the bits from `start` on as a value of type `ty`.
pub fn reinterpret(build: Builder, parts: &[Part], start: i64, ty: Type) -> Value {
    let width = width_of(ty);
    build.cast(Opcode::BitCast, slice(build, parts, start, width, ty.integer(width)), ty)
}

/// Clears all but the lowest `width` bits of an integer of at most 64.
pub fn keep_low(build: Builder, value: Value, width: u32) -> Value {
    if width >= width_of(value.ty()) {
        return value;
    }
    build.binary(Opcode::And, value, value.ty().constant((1 << width) - 1))
}

/// The same comparison of signed numbers.
pub fn signed(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    match predicate {
        ULT => SLT,
        ULE => SLE,
        UGT => SGT,
        UGE => SGE,
        other => other,
    }
}

/// The same comparison of unsigned numbers.
pub fn unsigned(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    [ULT, ULE, UGT, UGE].into_iter().find(|&it| signed(it) == predicate).unwrap_or(predicate)
}
