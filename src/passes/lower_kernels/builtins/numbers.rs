//! The arithmetic that libclc lacks or gets wrong.

use FloatPredicate::UNO;
use IntPredicate::*;

use crate::dialects::opencl::{Builtin, is_half};
use crate::ir::{Builder, FloatPredicate, IntPredicate, Opcode, Type, Value};
use crate::utils::formula::Number;

const QUIET_HALF_NAN: u32 = 0x7e00;

/// The builtins that depend on the format of a half, so that a float cannot stand in for it.
pub fn of_halves(build: Builder, builtin: &Builtin) -> Option<Value> {
    let ty = builtin.call.ty();
    let arguments: Vec<Number> = builtin.call.arguments().map(|value| Number { build, value }).collect();
    let result = match (&*builtin.name, &arguments[..]) {
        ("isnormal", &[x]) if is_half(x.ty()) && ty.lanes() == x.ty().lanes() && !ty.scalar().is_float() => {
            let is_normal = ((x.to_bits() & 0x7fff) - 0x400).is(ULT, 0x7800);
            // A test of a vector gives lanes of all ones.
            is_normal.resize(ty.scalar().bits()?, ty.is_vector())
        }
        ("nan", &[code]) if is_half(ty) && code.ty() == ty.with_scalar(ty.integer(16)) => {
            ((code & 0x1ff) | QUIET_HALF_NAN).cast(Opcode::BitCast, ty)
        }
        ("nextafter", &[from, to]) if is_half(ty) && [from.ty(), to.ty()] == [ty; 2] => {
            // Integers keep subnormal numbers apart on every device.
            let ordered = |x: Number<'_>| {
                let (bits, size) = (x.to_bits(), x.to_bits() & 0x7fff);
                bits.is(SLT, 0).select(size.constant(0) - size, size).value
            };
            let [start, end] = [from, to].map(|x| from.with(ordered(x)));
            let bits = from.to_bits();
            let step = (start.is(SLT, end) ^ start.is(SLT, 0)).select(bits + 1, bits - 1);
            let next = start.is(EQ, 0).select((to.to_bits() & 0x8000) | 1, step);
            let next = start.is(EQ, end).select(to.to_bits(), next);
            from.compare(UNO, to).select(bits.constant(QUIET_HALF_NAN), next).cast(Opcode::BitCast, ty)
        }
        _ => return None,
    };
    Some(result.value)
}

/// `mad_sat` of `long`. libclc's overflows for a product of zero and a negative number.
pub fn saturated_product(build: Builder, builtin: &Builtin) -> Option<Value> {
    let ty = builtin.call.ty();
    let is_long: fn(Type) -> bool = |ty| ty.scalar().integer_width() == Some(64);
    if builtin.name != "mad_sat" || !builtin.takes(&[is_long; 3]) || !is_long(ty) || builtin.is_unsigned(0) {
        return None;
    }
    let arguments: Vec<_> = builtin.call.arguments().collect();
    Some(build.by_lane(ty, &arguments, |lanes| {
        let [a, b, c] = [0, 1, 2].map(|index| Number { build, value: lanes[index] }.resize(128, true));
        let sum = a * b + c;
        let [low, high] = [sum, sum >> 64].map(|half| half.resize(64, false));
        high.is(EQ, low.sign_mask()).select(low, high.sign_mask() ^ (low.ones() >> 1)).value
    }))
}
