//! Expands what cannot be done limb by limb into what can: division, switches, and conversions from and to floats.

use IntPredicate::*;

use super::limbs;
use crate::dialects::types::{TypeRules, computed_types};
use crate::ir::{Cfg, Editor, FloatPredicate, Inst, IntPredicate, Opcode, Type};
use crate::utils::control_flow;
use crate::utils::formula::Number;

/// Returns whether there was anything to expand.
pub fn expand(editor: &Editor, rules: TypeRules) -> bool {
    use Opcode::*;
    let is_wide = |ty: Type| ty.integer_width().is_some() && limbs::types(rules, ty).len() > 1;
    let is_found = |inst: &Inst| {
        matches!(inst.opcode(), UDiv | SDiv | URem | SRem | UIToFP | SIToFP | FPToUI | FPToSI | Switch)
            && computed_types(*inst).any(is_wide)
    };
    let found: Vec<Inst> = Cfg::new(editor.function()).reachable().filter(is_found).collect();
    // From the last, so that each split of a block has only a short tail to move.
    for &inst in found.iter().rev() {
        let first = Number { build: editor.before(inst), value: inst.operand(0) };
        let result = match inst.opcode() {
            UIToFP => to_float(first, inst.ty()),
            SIToFP => negate_if(first.is(SLT, 0), to_float(magnitude(first), inst.ty())),
            FPToUI => from_float(first, inst.ty()),
            FPToSI => {
                negate_if(first.compare(FloatPredicate::OLT, 0.0), from_float(first.magnitude(), inst.ty()))
            }
            Switch => {
                number_cases(editor, inst, first);
                continue;
            }
            _ => divide(editor, inst),
        };
        editor.replace(inst, result.value);
    }
    !found.is_empty()
}

fn magnitude(a: Number) -> Number {
    (a ^ a.sign_mask()) - a.sign_mask()
}

fn negate_if<'e>(condition: Number<'e>, a: Number<'e>) -> Number<'e> {
    condition.select(a.with(a.ty().zero()) - a, a)
}

/// The switch takes the position of the case that fits.
fn number_cases(editor: &Editor, switch: Inst, selector: Number) {
    let module = editor.module();
    let targets = switch.successors().collect::<Vec<_>>();
    let positions = (1..targets.len()).map(|position| (selector.with(module.i32(position as u32)), position));
    let number = positions.clone().fold(selector.with(module.i32(0)), |others, (number, position)| {
        selector.is(EQ, selector.with(switch.case_label(position - 1))).select(number, others)
    });
    let cases: Vec<_> = positions.map(|(number, position)| (number.value, targets[position])).collect();
    editor.copy_metadata(editor.before(switch).switch(number.value, targets[0], &cases), switch);
    editor.remove(switch);
}

/// Long division, one bit in each iteration. The quotient is shifted in as the dividend is shifted out.
fn divide<'e>(editor: &'e Editor, inst: Inst) -> Number<'e> {
    let at = |inst: Inst, value| Number { build: editor.before(inst), value };
    let is_signed = matches!(inst.opcode(), Opcode::SDiv | Opcode::SRem);
    let [a, b] = [0, 1].map(|operand| at(inst, inst.operand(operand)));
    let [dividend, divisor] = [a, b].map(|operand| if is_signed { magnitude(operand) } else { operand });
    let width = a.width();
    let start = [dividend.value, inst.ty().zero()];
    let [quotient, remainder] =
        control_flow::fold(editor, inst, editor.module().i32(width), start, |latch, _, state| {
            let [bits, rest] = state.map(|value| at(latch, value));
            let longer = (rest << 1) | (bits >> (width - 1));
            // The bit that the shift drops makes it larger than any divisor.
            let fits = rest.is(SLT, 0) | longer.is(UGE, divisor);
            [((bits << 1) | fits.resize(width, false)).value, fits.select(longer - divisor, longer).value]
        });
    let [a, b] = [a, b].map(|operand| at(inst, operand.value));
    match inst.opcode() {
        Opcode::UDiv => at(inst, quotient),
        Opcode::URem => at(inst, remainder),
        Opcode::SDiv => negate_if((a ^ b).is(SLT, 0), at(inst, quotient)),
        _ => negate_if(a.is(SLT, 0), at(inst, remainder)),
    }
}

fn to_float(a: Number, ty: Type) -> Number {
    match ty.bits().expect("it is a float") {
        // A float holds 24 bits exactly, so only the step from that to the narrow type rounds.
        16 => convert_highest(a, 24, a.build.module().float_of_width(32)).cast(Opcode::FPTrunc, ty),
        bits => convert_highest(a, bits, ty),
    }
}

/// Converts the `kept` highest bits, with the lowest of them set if any below is, so that there is only one rounding.
fn convert_highest(a: Number, kept: u32, ty: Type) -> Number {
    let mut top = a;
    let mut scale = a.with(ty.splat_float(1.0));
    let steps = (0..11).rev().map(|power| 1u32 << power).filter(|step| kept - 1 + step < a.width());
    for step in steps {
        let is_long = (top >> (kept - 1 + step)).is(NE, 0);
        let sticky = (top << (a.width() - step)).is(NE, 0).resize(a.width(), false);
        top = is_long.select((top >> step) | sticky, top);
        scale = is_long.select(scale * scale.float(2f64.powi(step as i32)), scale);
    }
    let word = |start: u32| (top >> start).resize(32, false).cast(Opcode::UIToFP, ty);
    let exact = if kept > 32 { word(32) * scale.float(2f64.powi(32)) + word(0) } else { word(0) };
    exact * scale
}

/// Takes one word after the other off the number, from the highest. Each step is exact.
fn from_float(a: Number, ty: Type) -> Number {
    let mut rest =
        if a.width() < 32 { a.cast(Opcode::FPExt, a.build.module().float_of_width(32)) } else { a };
    let largest = if rest.width() == 32 { 128 } else { 1024 };
    let width = ty.integer_width().expect("it is an integer");
    (0..width.min(largest).div_ceil(32)).rev().fold(a.with(ty.zero()), |sum, index| {
        let unit = 2f64.powi(32 * index as i32);
        let word = (rest * rest.float(1.0 / unit)).cast(Opcode::FPToUI, ty.integer(32));
        rest = rest - word.cast(Opcode::UIToFP, rest.ty()) * rest.float(unit);
        sum | (word.resize(width, false) << (32 * index))
    })
}
