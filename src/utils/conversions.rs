//! Formulas for OpenCL C's conversions between integers, and between floating-point formats.

use IntPredicate::*;

use super::formula::Number;
use crate::dialects::opencl::{self, Builtin, Rounding};
use crate::ir::{Builder, IntPredicate, Opcode, Value};

/// Whether the call is a `convert_*` from integers to integers.
pub fn is_between_integers(builtin: &Builtin) -> bool {
    let result = builtin.call.ty();
    builtin.name.starts_with("convert_")
        && builtin.takes(&[|ty| opencl::is_integer(ty.scalar())])
        && opencl::is_integer(result.scalar())
        && result.lanes() == builtin.call.operand(0).ty().lanes()
}

/// The source's type says how it is extended, and a rounding mode means nothing.
pub fn between_integers(build: Builder, builtin: &Builtin) -> Value {
    let mut number = Number { build, value: builtin.call.operand(0) };
    let from_signed = !builtin.is_unsigned(0);
    let to_signed = !builtin.name.starts_with("convert_u");
    let width = builtin.call.ty().scalar().bits().expect("it is an integer");
    if builtin.name.contains("_sat") {
        let value_bits = width - u32::from(to_signed);
        let most = u64::MAX >> (64 - value_bits);
        if value_bits < number.width() - u32::from(from_signed) {
            number = number.pick(if from_signed { SLT } else { ULT }, number.ty().splat(most));
        }
        if from_signed && !(to_signed && width >= number.width()) {
            let least = if to_signed { !most & (u64::MAX >> (64 - number.width())) } else { 0 };
            number = number.pick(SGT, number.ty().splat(least));
        }
    }
    number.resize(width, from_signed).value
}

/// The bits of the half or the float, by its `width`, that a wider number rounds to. A device's own conversion may round
/// as it likes.
pub fn narrow(number: Number, width: u32, rounding: Rounding) -> Number {
    let (fraction_bits, bias) = number.float_format();
    let (kept_bits, new_bias) =
        number.with(number.build.module().float_of_width(width).zero()).float_format();
    let infinity = (2 * new_bias + 1) << kept_bits;
    let bits = number.to_bits();
    let one = bits.constant(1);
    let is_negative = bits.is(SLT, 0);
    let exponent = (bits << 1) >> (fraction_bits + 1);
    let fraction = bits & ((one << fraction_bits) - 1);
    let significand = fraction | (exponent.pick(ULT, 1) << fraction_bits);

    // Below the least exponent of the narrow format, more bits are dropped.
    let least = bias - new_bias + 1;
    let shift = (bits.constant(least + fraction_bits - kept_bits) - exponent.pick(ULT, least))
        .pick(ULT, fraction_bits + 2);
    let truncated = ((exponent.pick(UGT, least) - least) << kept_bits) + (significand >> shift);
    let dropped = significand & ((one << shift) - 1);
    let finite = match rounding {
        Rounding::ToNearestEven => {
            let goes_up = (dropped + (truncated & 1)).is(UGT, one << (shift - 1));
            goes_up.select(truncated + 1, truncated).pick(ULT, infinity)
        }
        Rounding::TowardZero => truncated.pick(ULT, infinity - 1),
        Rounding::Up | Rounding::Down => {
            let away = (truncated + dropped.pick(ULT, 1)).pick(ULT, infinity);
            let goes_away = if rounding == Rounding::Down { is_negative } else { !is_negative };
            goes_away.select(away, truncated.pick(ULT, infinity - 1))
        }
    };
    let special =
        fraction.is(EQ, 0).select(bits.constant(infinity), bits.constant(infinity | 1 << (kept_bits - 1)));
    let magnitude = exponent.is(EQ, 2 * bias + 1).select(special, finite);
    is_negative.select(magnitude | 1 << (width - 1), magnitude).resize(width, false)
}

/// The float that the bits of a half stand for. A device's own conversion may flush subnormal halves.
pub fn from_half(half: Number) -> Number {
    let bits = half.resize(32, false);
    let floats = bits.ty().with_scalar(half.build.module().float_of_width(32));
    let magnitude = bits & 0x7fff;
    let small = magnitude.cast(Opcode::UIToFP, floats);
    let subnormal = (small * small.float(2f64.powi(-24))).to_bits();
    let rebias = magnitude.is(ULT, 0x7c00).select(bits.constant(112 << 23), bits.constant(224 << 23));
    let unsigned = magnitude.is(ULT, 0x400).select(subnormal, (magnitude << 13) + rebias);
    (unsigned | ((bits & 0x8000) << 16)).cast(Opcode::BitCast, floats)
}
