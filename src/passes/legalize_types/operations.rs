//! Formulas for the operations that have illegal types, or that the [back end lacks](TypeRules::lacks_operation). The
//! optimizer makes most of those out of plain arithmetic.

use IntPredicate::*;
use When::*;

use crate::analysis::idioms::{inner_cast, reads_sign_bits};
use crate::dialects::pattern::{self, Pattern};
use crate::dialects::triple::Target;
use crate::dialects::types::{TypeRules, computed_types};
use crate::ir::{Editor, FloatPredicate, Inst, IntPredicate, Opcode, Value};
use crate::utils::formula::Number;

/// When a formula is used although the back end has the intrinsic.
#[derive(Clone, Copy)]
enum When {
    /// For types that later phases would have to rewrite, and for bools.
    Illegal,
    /// For illegal types whose lanes have other than 32 bits, since the formula itself calls that form.
    Not32Bits,
    /// The intrinsic works lane by lane on floats, so later phases can split it.
    Never,
}

/// Takes the arguments, and gives the result or the fields of the result.
type Expansion = for<'e> fn(&[Number<'e>], Inst) -> Vec<Number<'e>>;

macro_rules! intrinsics {
    ($($name:literal, $when:ident, |$arguments:pat_param, $call:pat_param| $results:expr;)*) => {
        &[$((Pattern::Named(concat!("llvm.", $name)), ($when, |arguments, $call| {
            let &$arguments = arguments else { unreachable!("LLVM's verifier knows the signature") };
            Vec::from($results)
        }))),*]
    };
}

const INTRINSICS: &[(Pattern, (When, Expansion))] = intrinsics! {
    "assume", Illegal, |[_], _| [];
    "expect", Illegal, |[a, _, ..], _| [a];

    "abs", Illegal, |[a, _], _| [(a ^ a.sign_mask()) - a.sign_mask()];
    "smin", Illegal, |[a, b], _| [a.pick(SLT, b)];
    "smax", Illegal, |[a, b], _| [a.pick(SGT, b)];
    "umin", Illegal, |[a, b], _| [a.pick(ULT, b)];
    "umax", Illegal, |[a, b], _| [a.pick(UGT, b)];
    "scmp", Illegal, |[a, b], call| [order([SGT, SLT], a, b, call)];
    "ucmp", Illegal, |[a, b], call| [order([UGT, ULT], a, b, call)];

    "uadd.with.overflow", Illegal, |[a, b], _| { let sum = a + b; [sum, sum.is(ULT, a)] };
    "usub.with.overflow", Illegal, |[a, b], _| [a - b, a.is(ULT, b)];
    "umul.with.overflow", Illegal, |[a, b], _| checked_product(a, b, false);
    "sadd.with.overflow", Illegal, |[a, b], _| checked_sum(a, b);
    "ssub.with.overflow", Illegal, |[a, b], _| checked_difference(a, b);
    "smul.with.overflow", Illegal, |[a, b], _| checked_product(a, b, true);
    "uadd.sat", Illegal, |[a, b], _| [a + b.pick(ULT, !a)];
    "usub.sat", Illegal, |[a, b], _| [a - a.pick(ULT, b)];
    "sadd.sat", Illegal, |[a, b], _| [saturate(a, checked_sum(a, b))];
    "ssub.sat", Illegal, |[a, b], _| [saturate(a, checked_difference(a, b))];
    "umul.fix.sat", Illegal, |[a, b, _], call| [saturating_product(a, b, call, false)];
    "smul.fix.sat", Illegal, |[a, b, _], call| [saturating_product(a, b, call, true)];
    "ushl.sat", Illegal, |[a, by], _| [((a << by) >> by).is(EQ, a).select(a << by, a.ones())];
    "sshl.sat", Illegal, |[a, by], _| [saturate(a, [a << by, (a << by).apply(Opcode::AShr, by).is(NE, a)])];
    "fptoui.sat", Illegal, |[a], call| [saturating_cast(a, call, false)];
    "fptosi.sat", Illegal, |[a], call| [saturating_cast(a, call, true)];

    "ctpop", Not32Bits, |[a], _| [count_ones(a)];
    "bitreverse", Not32Bits, |[a], _| [reverse_bits(a)];
    "bswap", Illegal, |[a], _| [reverse(a, 8, |byte| byte)];
    "ctlz", Illegal, |[a, _], _| [count_ones(!smear(a))];
    "cttz", Illegal, |[a, _], _| [trailing_zeros(a)];
    "fshl", Illegal, |[a, b, by], _| [funnel(a, b, by, Opcode::Shl)];
    "fshr", Illegal, |[a, b, by], _| [funnel(b, a, by, Opcode::LShr)];
    "spv.firstbituhigh", Not32Bits, |[a], _| [count_ones(smear(a)).resize(32, false) - 1];
    "spv.firstbitshigh", Not32Bits, |[a], _| [count_ones(smear(a ^ a.sign_mask())).resize(32, false) - 1];
    "spv.firstbitlow", Not32Bits, |[a], _| [trailing_zeros(a).resize(32, false) | a.is(EQ, 0).resize(32, true)];
    "spv.dot4add.i8packed", Illegal, |[sum, a, b], _| [dot_of_bytes(sum, a, b, Opcode::AShr)];
    "spv.dot4add.u8packed", Illegal, |[sum, a, b], _| [dot_of_bytes(sum, a, b, Opcode::LShr)];

    "copysign", Never, |[a, b], _| [a.with_sign_of(b)];
    "minimumnum", Never, |[a, b], _| [extreme(a, b, FloatPredicate::OLT, false)];
    "maximumnum", Never, |[a, b], _| [extreme(a, b, FloatPredicate::OGT, false)];
    "minimum", Never, |[a, b], _| [extreme(a, b, FloatPredicate::OLT, true)];
    "maximum", Never, |[a, b], _| [extreme(a, b, FloatPredicate::OGT, true)];
    "canonicalize", Never, |[a], _| [a];
    "round", Never, |[a], _| [round(a)];
    "powi", Never, |[a, n], _| [power(a, n)];
    "lround", Never, |[a], call| [round(a).cast(Opcode::FPToSI, call.ty())];
    "llround", Never, |[a], call| [round(a).cast(Opcode::FPToSI, call.ty())];
    "ldexp", Never, |[a, n], _| [scale(a, n)];
    "exp10", Never, |[a], _| [(a * a.float(std::f64::consts::LOG2_10)).call("llvm.exp2")];
    "log10", Never, |[a], _| [a.call("llvm.log2") * a.float(std::f64::consts::LOG10_2)];

    "vector.reduce.add", Illegal, |[a], _| [fold(a.lanes(), |a, b| a + b)];
    "vector.reduce.mul", Illegal, |[a], _| [fold(a.lanes(), |a, b| a * b)];
    "vector.reduce.and", Illegal, |[a], _| [fold(a.lanes(), |a, b| a & b)];
    "vector.reduce.or", Illegal, |[a], _| [fold(a.lanes(), |a, b| a | b)];
    "vector.reduce.xor", Illegal, |[a], _| [fold(a.lanes(), |a, b| a ^ b)];
    "vector.reduce.smin", Illegal, |[a], _| [fold(a.lanes(), |a, b| a.pick(SLT, b))];
    "vector.reduce.smax", Illegal, |[a], _| [fold(a.lanes(), |a, b| a.pick(SGT, b))];
    "vector.reduce.umin", Illegal, |[a], _| [fold(a.lanes(), |a, b| a.pick(ULT, b))];
    "vector.reduce.umax", Illegal, |[a], _| [fold(a.lanes(), |a, b| a.pick(UGT, b))];
    "vector.reduce.fadd", Illegal, |[first, a], _| [a.lanes().fold(first, |a, b| a + b)];
    "vector.reduce.fmul", Illegal, |[first, a], _| [a.lanes().fold(first, |a, b| a * b)];
    "experimental.cttz.elts", Illegal, |[a, _], call| [first_true(a, call)];
    "spv.any", Illegal, |[a], _| [fold(a.lanes().map(is_true), |a, b| a | b)];
    "spv.all", Illegal, |[a], _| [fold(a.lanes().map(is_true), |a, b| a & b)];
    "spv.fdot", Illegal, |[a, b], _| [fold((a * b).lanes(), |a, b| a + b)];
    "spv.sdot", Illegal, |[a, b], _| [fold((a * b).lanes(), |a, b| a + b)];
    "spv.udot", Illegal, |[a, b], _| [fold((a * b).lanes(), |a, b| a + b)];
};

pub fn is_expanded(rules: TypeRules, inst: Inst) -> bool {
    expansion(rules, inst).is_some()
}

/// Whether the expansion leaves only what the later phases can rewrite.
pub fn can_expand(call: Inst) -> bool {
    !call.ty().is_struct() || is_taken_apart(call)
}

fn is_taken_apart(call: Inst) -> bool {
    call.users().all(|user| user.opcode() == Opcode::ExtractValue)
}

fn expansion(rules: TypeRules, inst: Inst) -> Option<Expansion> {
    use Opcode::*;
    let takes_bools = || inst.operand(0).ty().is_bool();
    let is_lacking = || (rules.lacks_operation)(inst);
    match inst.opcode() {
        Call if reads_sign_bits(inst) && is_lacking() => Some(by_sign_bits),
        Call => {
            let (when, expansion) = pattern::look_up(INTRINSICS, inst)?;
            let callee = inst.callee().filter(|callee| callee.has_overload(callee.signature()))?;
            let bits = inst.operand(0).ty().scalar().bits()?;
            let is_illegal = computed_types(inst).any(|ty| rules.lacks(ty))
                || (bits == 1 && !callee.name_starts_with("llvm.spv."));
            let applies = match when {
                Illegal => is_illegal,
                Not32Bits => is_illegal && bits != 32,
                Never => false,
            };
            (applies || is_lacking()).then_some(expansion)
        }
        Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | SIToFP if takes_bools() => Some(in_32_bits),
        ICmp if takes_bools() && !matches!(inst.predicate(), Some(EQ | NE)) => Some(in_32_bits),
        ZExt if is_lacking() => Some(as_mask),
        FCmp if is_lacking() => Some(is_ordered),
        _ => None,
    }
}

pub fn expand(editor: &Editor, rules: TypeRules) {
    let function = editor.function();
    // An expansion may use operations that have one themselves, and those are simpler.
    loop {
        let found: Vec<_> =
            function.insts().filter_map(|inst| Some((inst, expansion(rules, inst)?))).collect();
        if found.is_empty() {
            return;
        }
        for (inst, expansion) in found {
            let build = editor.before(inst);
            let operands: Vec<Number> = inst.inputs().map(|value| Number { build, value }).collect();
            let results: Vec<Value> = expansion(&operands, inst).iter().map(|result| result.value).collect();
            match results[..] {
                [] => editor.remove(inst),
                // In dead code, an instruction can be its own operand.
                [result] => {
                    editor.replace(inst, if result == inst.value() { inst.ty().undef() } else { result })
                }
                _ if is_taken_apart(inst) => {
                    for field in inst.users() {
                        editor.replace(field, results[field.indices()[0] as usize]);
                    }
                    editor.remove(inst);
                }
                _ => editor.replace(inst, build.compose(inst.ty(), results)),
            }
        }
    }
}

fn by_sign_bits<'e>(operands: &[Number<'e>], call: Inst) -> Vec<Number<'e>> {
    let combine: fn(Number<'e>, Number<'e>) -> Number<'e> =
        if pattern::matches(&[Pattern::Builtin("all")], call) { |a, b| a & b } else { |a, b| a | b };
    vec![fold(operands[0].lanes(), combine).is(SLT, 0).cast(Opcode::ZExt, call.ty())]
}

fn as_mask<'e>(operands: &[Number<'e>], zext: Inst) -> Vec<Number<'e>> {
    // An earlier expansion may have taken the inner cast away.
    let source = inner_cast(zext).map_or(operands[0], |inner| operands[0].with(inner.operand(0)));
    let mask = operands[0].ones().cast(Opcode::ZExt, zext.ty());
    vec![source.resize(mask.width(), true) & mask]
}

fn in_32_bits<'e>(operands: &[Number<'e>], inst: Inst) -> Vec<Number<'e>> {
    let is_signed = matches!(inst.opcode(), Opcode::SDiv | Opcode::SRem | Opcode::SIToFP)
        || matches!(inst.predicate(), Some(SLT | SLE | SGT | SGE));
    let wide: Vec<Number> = operands.iter().map(|operand| operand.resize(32, is_signed)).collect();
    vec![match (inst.opcode(), inst.predicate()) {
        (Opcode::SIToFP, _) => wide[0].cast(Opcode::SIToFP, inst.ty()),
        (_, Some(predicate)) => wide[0].is(predicate, wide[1]),
        (opcode, None) => wide[0].apply(opcode, wide[1]).resize(1, false),
    }]
}

fn is_ordered<'e>(operands: &[Number<'e>], inst: Inst) -> Vec<Number<'e>> {
    let is_number = |&a: &Number<'e>| a.compare(FloatPredicate::OEQ, a);
    let both = fold(operands.iter().map(is_number), |a, b| a & b);
    vec![if inst.float_predicate() == Some(FloatPredicate::ORD) { both } else { !both }]
}

fn fold<'e>(
    numbers: impl Iterator<Item = Number<'e>>,
    combine: fn(Number<'e>, Number<'e>) -> Number<'e>,
) -> Number<'e> {
    numbers.reduce(combine).expect("there is a number")
}

fn is_true(a: Number) -> Number {
    if a.ty().is_float() { a.compare(FloatPredicate::UNE, 0.0) } else { a.is(NE, 0) }
}

/// The index of the first lane that is not zero, or else the count of lanes.
fn first_true(a: Number, call: Inst) -> Number {
    let index = |lane: usize| a.with(call.ty().constant(lane as u64));
    let lanes: Vec<Number> = a.lanes().collect();
    lanes
        .iter()
        .enumerate()
        .rfold(index(lanes.len()), |later, (lane, &it)| is_true(it).select(index(lane), later))
}

/// 1, 0 or -1.
fn order<'e>(predicates: [IntPredicate; 2], a: Number<'e>, b: Number<'e>, call: Inst) -> Number<'e> {
    let [above, below] = predicates.map(|predicate| a.is(predicate, b).cast(Opcode::ZExt, call.ty()));
    above - below
}

/// The sum overflows if its sign is that of neither operand.
fn checked_sum<'e>(a: Number<'e>, b: Number<'e>) -> [Number<'e>; 2] {
    let sum = a + b;
    [sum, ((sum ^ a) & (sum ^ b)).is(SLT, 0)]
}

fn checked_difference<'e>(a: Number<'e>, b: Number<'e>) -> [Number<'e>; 2] {
    let difference = a - b;
    [difference, ((difference ^ a) & (a ^ b)).is(SLT, 0)]
}

fn checked_product<'e>(a: Number<'e>, b: Number<'e>, signed: bool) -> [Number<'e>; 2] {
    let double = (2 * a.width()).max(32);
    let exact = a.resize(double, signed) * b.resize(double, signed);
    let product = exact.resize(a.width(), signed);
    [product, product.resize(double, signed).is(NE, exact)]
}

/// A signed sum or difference can only overflow in the direction of its first operand's sign.
fn saturate<'e>(first: Number<'e>, [result, overflows]: [Number<'e>; 2]) -> Number<'e> {
    overflows.select(first.sign_mask() ^ !(first.constant(1) << (first.width() - 1)), result)
}

/// A product of fixed-point numbers, whose third argument says how many bits their fractions have.
fn saturating_product<'e>(a: Number<'e>, b: Number<'e>, call: Inst, signed: bool) -> Number<'e> {
    let double = (2 * a.width()).max(32);
    let fraction_bits = call.integer_argument(2).expect("it is a constant") as u32;
    let shift = if signed { Opcode::AShr } else { Opcode::LShr };
    let exact = (a.resize(double, signed) * b.resize(double, signed)).apply(shift, fraction_bits);
    let product = exact.resize(a.width(), signed);
    let overflows = product.resize(double, signed).is(NE, exact);
    if signed { saturate(a ^ b, [product, overflows]) } else { overflows.select(a.ones(), product) }
}

/// A NaN gives 0, and a number out of range the nearest integer.
fn saturating_cast(a: Number, call: Inst, signed: bool) -> Number {
    let cast = a.cast(if signed { Opcode::FPToSI } else { Opcode::FPToUI }, call.ty());
    let most = cast.ones() >> u32::from(signed);
    let limit = 2f64.powi((cast.width() - u32::from(signed)) as i32);
    let not_above = a.compare(FloatPredicate::OGE, limit).select(most, cast);
    if !signed {
        return a.compare(FloatPredicate::OGT, 0.0).select(not_above, cast.constant(0));
    }
    let inside = a.compare(FloatPredicate::OLE, -limit).select(!most, not_above);
    a.compare(FloatPredicate::OEQ, a).select(inside, cast.constant(0))
}

/// The lesser or the greater number, where -0 is less than 0. A NaN wins only if it `spreads`.
fn extreme<'e>(a: Number<'e>, b: Number<'e>, predicate: FloatPredicate, spreads: bool) -> Number<'e> {
    let decided_by_nan = if spreads { a } else { b };
    let has_sign = a.to_bits().is(if predicate == FloatPredicate::OLT { SLT } else { SGE }, 0);
    let wins = a.compare(predicate, b) | (a.compare(FloatPredicate::OEQ, b) & has_sign);
    (wins | decided_by_nan.compare(FloatPredicate::UNE, decided_by_nan)).select(a, b)
}

/// The number's pieces of `size` bits, each with the place of its lowest bit.
fn pieces(a: Number, size: u32) -> impl Iterator<Item = (u32, Number)> {
    (0..a.width()).step_by(size as usize).map(move |start| (start, (a >> start).resize(32, false)))
}

fn count_ones(a: Number) -> Number {
    fold(pieces(a, 32).map(|(_, word)| word.call("llvm.ctpop")), |a, b| a + b).resize(a.width(), false)
}

/// Reverses the order of the pieces of `size` bits, each of which goes through `turn`.
fn reverse<'e>(a: Number<'e>, size: u32, turn: fn(Number<'e>) -> Number<'e>) -> Number<'e> {
    let moved = pieces(a, size).map(|(start, piece)| {
        let piece = turn(piece & (u32::MAX >> (32 - size)));
        match (a.width() - start).checked_sub(size) {
            Some(above) => piece.resize(a.width(), false) << above,
            None => (piece >> (start + size - a.width())).resize(a.width(), false),
        }
    });
    fold(moved, |a, b| a | b)
}

/// Only Vulkan and DXIL have an instruction, and only for 32 bits.
fn reverse_bits(a: Number) -> Number {
    if Target::of(a.build.module()) != Target::OpenCl {
        return reverse(a, 32, |word| word.call("llvm.bitreverse"));
    }
    reverse(a, 32, |word| {
        let steps = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];
        steps
            .into_iter()
            .fold(word, |word, (by, low): (u32, u32)| ((word & low) << by) | ((word >> by) & low))
    })
}

/// Sets every bit below the highest one.
fn smear(a: Number) -> Number {
    (0..).map(|step| 1u32 << step).take_while(|&by| by < a.width()).fold(a, |a, by| a | (a >> by))
}

fn trailing_zeros(a: Number) -> Number {
    count_ones(!a & (a - 1))
}

/// Shifts `kept`, and fills the gap from `other`. The count is modulo the width.
fn funnel<'e>(kept: Number<'e>, other: Number<'e>, by: Number<'e>, shift: Opcode) -> Number<'e> {
    let width = kept.width();
    let back = if shift == Opcode::Shl { Opcode::LShr } else { Opcode::Shl };
    if width == 1 {
        return kept;
    }
    let by = if width.is_power_of_two() { by & (width - 1) } else { by.apply(Opcode::URem, width) };
    if let Some(count) = by.value.as_integer().filter(|&count| count > 0) {
        return kept.apply(shift, by) | other.apply(back, width - count as u32);
    }
    // A shift by the whole width would be undefined.
    kept.apply(shift, by) | other.apply(back, 1).apply(back, by.constant(width - 1) - by)
}

fn dot_of_bytes<'e>(sum: Number<'e>, a: Number<'e>, b: Number<'e>, extend: Opcode) -> Number<'e> {
    let byte = |word: Number<'e>, index: u32| (word << (24 - 8 * index)).apply(extend, 24);
    (0..4).fold(sum, |sum, index| sum + byte(a, index) * byte(b, index))
}

/// Vulkan's `Round` may take a half either way, and LLVM's takes it away from zero.
fn round(a: Number) -> Number {
    let whole = a.call("llvm.trunc");
    (a - whole)
        .magnitude()
        .compare(FloatPredicate::OGE, 0.5)
        .select(whole + a.float(1.0).with_sign_of(a), whole)
}

/// Multiplies by three powers of two in turn, since one alone may be out of range where the result is not.
fn scale<'e>(a: Number<'e>, exponent: Number<'e>) -> Number<'e> {
    let (fraction, bias) = a.float_format();
    let wide = exponent.resize(exponent.width().max(32), true);
    let most = wide.constant(3 * (bias - 1));
    let total = wide.pick(SLT, most).pick(SGT, wide.constant(0) - most).resize(32, true);
    let first = total.apply(Opcode::SDiv, 3);
    let second = (total - first).apply(Opcode::SDiv, 2);
    let power =
        |step: Number<'e>| ((step + bias).resize(a.width(), false) << fraction).cast(Opcode::BitCast, a.ty());
    [first, second, total - first - second].into_iter().fold(a, |product, step| product * power(step))
}

/// Raises a float by squaring, since Vulkan's `Pow` takes no negative base. An exponent that is not a constant goes
/// through `Pow` of the magnitude.
fn power<'e>(base: Number<'e>, exponent: Number<'e>) -> Number<'e> {
    let Some(constant) = exponent.value.as_signed() else {
        let scalar = exponent.cast(Opcode::SIToFP, base.ty().scalar()).value;
        let splat = base.build.splat(scalar, base.ty());
        let magnitude = base.with(base.build.intrinsic("llvm.pow", &[base.call("llvm.fabs").value, splat]));
        let signed = (exponent & 1).is(NE, 0).select(magnitude.with_sign_of(base), magnitude);
        return exponent.is(EQ, 0).select(base.float(1.0), signed);
    };
    let squares = std::iter::successors(Some((base, constant.unsigned_abs())), |&(square, rest)| {
        (rest > 1).then(|| (square * square, rest / 2))
    });
    let factors = squares.filter(|(_, rest)| rest % 2 == 1).map(|(square, _)| square);
    let product = factors.reduce(|a, b| a * b).unwrap_or(base.float(1.0));
    if constant < 0 { base.float(1.0).apply(Opcode::FDiv, product) } else { product }
}
