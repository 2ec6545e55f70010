//! Corrects Vulkan's arithmetic where it is looser than OpenCL's or IEEE 754's.
//!
//! | Operation | Vulkan promises | The source needs |
//! |---|---|---|
//! | `fma` | a product and a sum, each rounded | one rounding, which libclc counts on |
//! | division | 2.5 ulp of a float, for a divisor below 2^126 | with `!fpmath`, 2.5 ulp for all; else the nearest number |
//! | square root | 4.5 ulp of a float | with `!fpmath`, 3 ulp; else the nearest number |
//! | rounding a double to a whole number | the right one, which lavapipe misses past 2^24 | the same, which `sin` counts on |
//!
//! Sums and products are exact to half an ulp, so each correction is made of those. Each long one is a function.

use FloatPredicate::*;
use gpu_spirv_fixups::spirv::GlslStd450Op as Glsl;

use super::Options;
use crate::dialects::intrinsics::is_one_of;
use crate::dialects::opencl::Builtin;
use crate::ir::{Builder, FloatPredicate, Function, Inst, IntPredicate, Opcode, Session, Value};
use crate::utils::formula::Number;
use crate::utils::stand_ins;

type Formula = for<'e> fn(&[Number<'e>]) -> Number<'e>;

/// The builtins of floats for which the device's own instruction will do.
const NATIVE: &[(&str, usize, Formula)] = &[
    ("native_cos", 1, |x| x[0].call("llvm.cos")),
    ("native_divide", 2, |x| x[0].apply(Opcode::FDiv, x[1])),
    ("native_exp", 1, |x| x[0].call("llvm.exp")),
    ("native_exp10", 1, |x| x[0].call("llvm.exp10")),
    ("native_exp2", 1, |x| x[0].call("llvm.exp2")),
    ("native_log", 1, |x| x[0].call("llvm.log")),
    ("native_log10", 1, |x| x[0].call("llvm.log10")),
    ("native_log2", 1, |x| x[0].call("llvm.log2")),
    ("native_powr", 2, |x| (x[0].call("llvm.log2") * x[1]).call("llvm.exp2")),
    ("native_recip", 1, |x| x[0].float(1.0).apply(Opcode::FDiv, x[0])),
    ("native_rsqrt", 1, |x| inverse_root(x[0])),
    ("native_sin", 1, |x| x[0].call("llvm.sin")),
    ("native_sqrt", 1, |x| x[0].call("llvm.sqrt")),
    ("native_tan", 1, |x| x[0].call("llvm.tan")),
    // Vulkan's has OpenCL's 2 ulp, but only for positive numbers.
    ("rsqrt", 1, |x| {
        let at_zero = (x[0].to_bits() | x[0].float(f64::INFINITY).to_bits()).cast(Opcode::BitCast, x[0].ty());
        x[0].compare(OGT, 0.0)
            .select(inverse_root(x[0]), x[0].compare(OEQ, 0.0).select(at_zero, x[0].float(f64::NAN)))
    }),
];

fn native(builtin: &Builtin) -> Option<Formula> {
    let call = builtin.call;
    let &(_, count, formula) = NATIVE.iter().find(|row| row.0 == builtin.name)?;
    let has_floats = call.ty().float_width() == Some(32);
    (has_floats && call.argument_count() == count && call.arguments().all(|it| it.ty() == call.ty()))
        .then_some(formula)
}

pub fn is_native(builtin: &Builtin) -> bool {
    native(builtin).is_some()
}

pub fn lower(session: &Session, kernel: Function, options: &Options) {
    let fpmath = session.module().metadata_kind("fpmath");
    let editor = session.edit(kernel);
    for inst in kernel.insts_where(|inst| inst.ty().scalar().is_float()) {
        let native = Builtin::of(inst).as_ref().and_then(native);
        let has_tolerance = inst.metadata(fpmath).is_some() && !options.is_correctly_rounded;
        let corrected = || correction(inst, has_tolerance).filter(|_| options.is_precise);
        let Some(formula) = native.or_else(|| rounding(inst)).or_else(corrected) else { continue };
        editor.replace(inst, by_lane(editor.before(inst), inst, formula));
    }
}

fn correction(inst: Inst, has_tolerance: bool) -> Option<Formula> {
    let is_loose = has_tolerance || inst.ty().scalar().bits() == Some(16);
    Some(match inst.opcode() {
        Opcode::FDiv if is_loose => |x| close_quotient(x[0], x[1]),
        Opcode::FDiv => |x| call("divide", x, nearest_quotient),
        _ if is_one_of(inst, &["sqrt"]) && is_loose => |x| close_root(x[0]),
        _ if is_one_of(inst, &["sqrt"]) => |x| call("sqrt", x, nearest_root),
        _ if is_one_of(inst, &["fma"]) => |x| fma(x[0], x[1], x[2]),
        _ => return None,
    })
}

fn rounding(inst: Inst) -> Option<Formula> {
    let formulas: [(&[&str], Formula); 5] = [
        (&["rint", "nearbyint", "roundeven"], |x| nearest_whole(x[0].magnitude()).with_sign_of(x[0])),
        (&["trunc"], |x| whole_below(x[0].magnitude()).with_sign_of(x[0])),
        (&["floor"], |x| whole_beside(x[0], x[0].compare(OLT, 0.0))),
        (&["ceil"], |x| whole_beside(x[0], x[0].compare(OGT, 0.0))),
        (&["round"], |x| {
            whole_beside(x[0], (x[0].magnitude() - whole_below(x[0].magnitude())).compare(OGE, 0.5))
        }),
    ];
    let is_double = inst.ty().scalar().bits() == Some(64);
    formulas.into_iter().find(|(names, _)| is_double && is_one_of(inst, names)).map(|row| row.1)
}

/// For a double that is not negative. From 2^52 on, each is whole.
fn nearest_whole(x: Number) -> Number {
    let limit = x.float(power_of_two(52));
    x.compare(OLT, limit).select(x + limit - limit, x)
}

fn whole_below(x: Number) -> Number {
    let nearest = nearest_whole(x);
    nearest.compare(OGT, x).select(nearest - x.float(1.0), nearest)
}

/// The whole number toward zero, or where `goes_away` holds the one away from zero.
fn whole_beside<'e>(x: Number<'e>, goes_away: Number<'e>) -> Number<'e> {
    let below = whole_below(x.magnitude());
    (goes_away & below.compare(OLT, x.magnitude())).select(below + x.float(1.0), below).with_sign_of(x)
}

/// Halves are computed as floats.
fn by_lane(build: Builder, inst: Inst, formula: Formula) -> Value {
    let scalar = inst.ty().scalar();
    let is_half = scalar.bits() == Some(16);
    build.by_lane(inst.ty(), &inst.inputs().collect::<Vec<Value>>(), |lanes| {
        let numbers = lanes.iter().map(|&value| Number { build, value });
        let widened = numbers
            .map(|it| if is_half { it.cast(Opcode::FPExt, build.module().float_of_width(32)) } else { it });
        let result = formula(&widened.collect::<Vec<Number>>());
        if is_half { result.cast(Opcode::FPTrunc, scalar).value } else { result.value }
    })
}

/// Calls the function that computes `formula` for this type, and defines it if it is new.
fn call<'e>(name: &str, arguments: &[Number<'e>], formula: Formula) -> Number<'e> {
    let first = arguments[0];
    let values: Vec<Value> = arguments.iter().map(|argument| argument.value).collect();
    let session = first.build.editor().session();
    let name = format!("gpu.{name}.f{}", first.width());
    let function = first.build.editor().declare(&name, first.ty().function_taking(&values), &["nounwind"]);
    if !function.is_defined() {
        let editor = session.edit(function);
        let build = editor.at_end(editor.append_block(""));
        let parameters: Vec<Number> = function.arguments().map(|value| Number { build, value }).collect();
        build.ret(Some(formula(&parameters).value));
        session.internalize(function.value());
    }
    first.with(first.build.call(function, &values).value())
}

fn fma<'e>(a: Number<'e>, b: Number<'e>, c: Number<'e>) -> Number<'e> {
    call("fma", &[a, b, c], |x| fused(x[0], x[1], x[2]))
}

fn inverse_root(x: Number) -> Number {
    x.with(stand_ins::extended(x.build, Glsl::InverseSqrt, &[x.value]))
}

/// The number of significant bits, and the least and the greatest exponent of a normal number.
fn format(x: Number) -> (i32, i32, i32) {
    let (fraction_bits, bias) = x.float_format();
    (fraction_bits as i32 + 1, 1 - bias as i32, bias as i32)
}

fn power_of_two(exponent: i32) -> f64 {
    2f64.powi(exponent)
}

/// 2^`exponent` where the condition holds, and 1 elsewhere.
fn scale_if<'e>(condition: Number<'e>, like: Number<'e>, exponent: i32) -> Number<'e> {
    condition.select(like.float(power_of_two(exponent)), like.float(1.0))
}

fn is_finite_and_not_zero(x: Number) -> Number {
    x.magnitude().compare(OLT, f64::INFINITY) & x.compare(ONE, 0.0)
}

/// The number that is this many ulp further from zero.
fn step<'e>(x: Number<'e>, by: Number<'e>) -> Number<'e> {
    (x.to_bits() + by).cast(Opcode::BitCast, x.ty())
}

/// 1 if the two have the same sign, and else -1.
fn direction<'e>(a: Number<'e>, b: Number<'e>) -> Number<'e> {
    (a.to_bits() ^ b.to_bits()).sign_mask() | 1
}

/// Knuth's sum and its rounding error.
fn two_sum<'e>(a: Number<'e>, b: Number<'e>) -> (Number<'e>, Number<'e>) {
    let sum = a + b;
    let of_b = sum - a;
    (sum, (a - (sum - of_b)) + (b - of_b))
}

/// Dekker's product and its rounding error. Each factor is cut into halves whose products are exact.
fn two_product<'e>(a: Number<'e>, b: Number<'e>) -> (Number<'e>, Number<'e>) {
    let halves = |x: Number<'e>| {
        let low_bits = (format(x).0 as u32).div_ceil(2);
        let high =
            (((x.to_bits() + (1 << (low_bits - 1))) >> low_bits) << low_bits).cast(Opcode::BitCast, x.ty());
        (high, x - high)
    };
    let (a_high, a_low) = halves(a);
    let (b_high, b_low) = halves(b);
    let product = a * b;
    (product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low)
}

/// `a * b + c` with one rounding, by Boldo and Melquiond's rounding to odd.
fn fused<'e>(a: Number<'e>, b: Number<'e>, c: Number<'e>) -> Number<'e> {
    let (precision, least, most) = format(a);
    let is_a_larger = a.magnitude().compare(OGT, b.magnitude());
    let large = is_a_larger.select(a, b);
    let small = is_a_larger.select(b, a);

    // No part may overflow or become subnormal, so the factors move toward each other, and the whole toward 1.
    let are_far =
        large.magnitude().compare(OGT, small.magnitude() * a.float(power_of_two(2 * precision + 12)));
    let rough = (a * b).magnitude();
    let is_tiny = rough.compare(OLT, power_of_two(least + 2 * precision + 2))
        & c.magnitude().compare(OLT, power_of_two(least + 4 * precision));
    let is_huge =
        rough.compare(OGT, power_of_two(most - 2)) | c.magnitude().compare(OGT, power_of_two(most - 2));
    let up = scale_if(is_tiny, a, 3 * precision);
    let down = scale_if(is_huge, a, -3);
    let large = large * scale_if(are_far, a, -precision - 6) * down;
    let small = small * scale_if(are_far, a, precision + 6) * up;

    let (product, product_error) = two_product(large, small);
    let (sum, sum_error) = two_sum(product, c * up * down);
    let (errors, lost) = two_sum(product_error, sum_error);
    let must_move = lost.compare(ONE, 0.0) & (errors.to_bits() & 1).is(IntPredicate::EQ, 0);
    let result = sum + must_move.select(step(errors, direction(errors, lost)), errors);

    // The plain sum has the right sign of zero, and the right infinity or NaN, unless only its product overflows.
    let result = is_finite_and_not_zero(result).select(result, sum)
        * scale_if(is_tiny, a, -3 * precision)
        * scale_if(is_huge, a, 3);
    // A product that underflows has a sign too.
    let result = (c.compare(OEQ, 0.0) & a.compare(ONE, 0.0) & b.compare(ONE, 0.0)).select(a * b, result);
    let only_c_is_infinite = c.magnitude().compare(OEQ, f64::INFINITY)
        & large.magnitude().compare(OLT, f64::INFINITY)
        & small.compare(OEQ, small);
    only_c_is_infinite.select(c, result)
}

fn close_quotient<'e>(a: Number<'e>, b: Number<'e>) -> Number<'e> {
    // Without their signs, the bits compare as the numbers do, and those of a constant fold.
    let is_huge =
        (b.to_bits() << 1).is(IntPredicate::UGT, b.float(power_of_two(format(b).2 - 1)).to_bits() << 1);
    if is_huge.value.is_zero() {
        return a.apply(Opcode::FDiv, b);
    }
    let scale = scale_if(is_huge, b, -2);
    a.apply(Opcode::FDiv, b * scale) * scale
}

/// One step of Newton's method halves the error of the division, and squares that of the root.
fn close_root(x: Number) -> Number {
    let root = x.call("llvm.sqrt");
    let refined = (root + x.apply(Opcode::FDiv, root)) * x.float(0.5);
    x.compare(OLT, 0.0).select(x.float(f64::NAN), is_finite_and_not_zero(root).select(refined, root))
}

/// Each correction gains the 22 bits that Vulkan promises.
fn corrections(x: Number) -> std::ops::Range<i32> {
    0..format(x).0 / 22
}

/// Whether a remainder of `x` could be subnormal, and by which power of two to lift `x` then.
fn lift(x: Number) -> (Number, i32) {
    let (precision, least, _) = format(x);
    (x.magnitude().compare(OLT, power_of_two(least + 2 * precision + 2)), 4 * precision)
}

fn nearest_quotient<'e>(operands: &[Number<'e>]) -> Number<'e> {
    let (is_tiny, exponent) = lift(operands[0]);
    let a = operands[0] * scale_if(is_tiny, operands[0], exponent);
    let b = operands[1];
    let remainder = |quotient: Number<'e>| fma(quotient * a.float(-1.0), b, a);
    let rough = close_quotient(a, b);
    let close = corrections(a).fold(rough, |quotient, _| quotient + close_quotient(remainder(quotient), b));
    // The exact quotient lies between `close` and a neighbour, and never halfway.
    let left = remainder(close);
    let neighbour = step(close, direction(left, a));
    let nearest = remainder(neighbour).magnitude().compare(OLT, left.magnitude()).select(neighbour, close);
    let is_plain = is_finite_and_not_zero(rough) & is_finite_and_not_zero(close);
    is_plain.select(nearest, rough) * scale_if(is_tiny, a, -exponent)
}

fn nearest_root<'e>(operands: &[Number<'e>]) -> Number<'e> {
    let (is_tiny, exponent) = lift(operands[0]);
    let x = operands[0] * scale_if(is_tiny, operands[0], exponent);
    let remainder = |a: Number<'e>, b: Number<'e>| fma(a * x.float(-1.0), b, x);
    let rough = x.call("llvm.sqrt");
    let close =
        corrections(x).fold(rough, |root, _| root + remainder(root, root).apply(Opcode::FDiv, root + root));
    // Tuckerman's test: a root is the nearest if `x` lies between its products with its two neighbours.
    let above = step(close, x.to_bits().constant(1));
    let below = step(close, x.to_bits().ones());
    let nearest = remainder(close, below).compare(OLE, 0.0).select(below, close);
    let nearest = remainder(close, above).compare(OGT, 0.0).select(above, nearest);
    let root = is_finite_and_not_zero(rough).select(nearest, rough) * scale_if(is_tiny, x, -exponent / 2);
    operands[0].compare(OLT, 0.0).select(x.float(f64::NAN), root)
}
