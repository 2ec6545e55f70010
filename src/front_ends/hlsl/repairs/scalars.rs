//! Repairs of single numbers that clang gives the wrong type.

use rustc_hash::FxHashMap;

use crate::ir::{Builder, Cfg, FloatPredicate, Function, Inst, Opcode, Session, Type, Value};
use crate::utils::bits;

fn has_one_lane(ty: Type) -> bool {
    ty.is_vector() && ty.lanes() == 1
}

/// One component of a matrix's row, as in `m[3].x`, is a vector of one. Its uses take it for a scalar.
pub fn unwrap_components(session: &Session) {
    for inst in session.module().insts() {
        if !inst.operands().chain([inst.value()]).any(|value| has_one_lane(value.ty())) {
            continue;
        }

        let is_cast = matches!(
            inst.opcode(),
            Opcode::BitCast | Opcode::FPExt | Opcode::FPTrunc | Opcode::Trunc | Opcode::ZExt | Opcode::SExt
        );
        if is_cast
            && !inst.ty().is_vector()
            && inst.operand(0).ty().scalar().is_float() != inst.ty().is_float()
        {
            session.replace(inst, |build| convert(build, build.lanes(inst.operand(0))[0], inst.ty()));
            continue;
        }
        for (index, operand) in inst.operands().enumerate().collect::<Vec<(usize, Value)>>() {
            let is_mismatch = |wanted: &Type| {
                *wanted != operand.ty()
                    && wanted.scalar() == operand.ty().scalar()
                    && wanted.lanes() == 1
                    && operand.ty().lanes() == 1
            };
            let Some(wanted) = wanted_type(inst, index).filter(is_mismatch) else { continue };
            let editor = session.edit_at(inst);
            let build =
                editor.before(if inst.is_phi() { inst.incoming_block(index).terminator() } else { inst });
            let lane = build.lanes(operand)[0];
            let value = if wanted.is_vector() { build.compose(wanted, [lane]) } else { lane };
            session.retype().set_operand(inst.value(), index, value);
        }
    }
}

/// clang's cast between a float and an integer does not say whether that is signed. Where either conversion of a float is
/// defined, this is the same. The source of a conversion to a float has been refused.
fn convert(build: Builder, number: Value, ty: Type) -> Value {
    if ty.is_float() {
        return build.cast(Opcode::SIToFP, number, ty);
    }
    let is_negative = build.compare_floats(FloatPredicate::OLT, number, number.ty().zero());
    let [signed, unsigned] = [Opcode::FPToSI, Opcode::FPToUI].map(|opcode| build.cast(opcode, number, ty));
    build.select(is_negative, signed, unsigned, c"")
}

fn wanted_type(inst: Inst, index: usize) -> Option<Type> {
    use Opcode::*;
    let scalar = inst.operand(index).ty().scalar();
    match inst.opcode() {
        Call => {
            inst.inner_type()?.subtypes().get(index + 1).copied().filter(|_| index < inst.argument_count())
        }
        Return => Some(inst.function().return_type()),
        Select if index == 0 => (!has_one_lane(inst.ty())).then_some(scalar),
        Phi | Select => Some(inst.ty()),
        _ if inst.is_terminator() || inst.opcode() == GetElementPtr => Some(scalar),
        ExtractElement | InsertElement => (index > 0).then_some(scalar),
        Load | Store | ShuffleVector | BitCast | ExtractValue | InsertValue => None,
        _ if inst.operand_count() == 2 => Some(inst.operand(0).ty()),
        // A cast.
        _ => (!inst.ty().is_vector()).then_some(scalar),
    }
}

/// `a + b` and `-a` of bools are integers in HLSL, and clang computes them in one bit.
pub fn widen_bool_sums(session: &Session, function: Function) {
    use Opcode::*;
    if !function.insts().any(|inst| matches!(inst.opcode(), Add | Sub) && inst.ty().is_bool()) {
        return;
    }
    let insts: Vec<Inst> = Cfg::new(function).reachable().collect();
    let editor = session.edit(function);
    // The integer behind each bool that stands for one.
    let mut numbers: FxHashMap<Value, Value> = FxHashMap::default();
    for inst in insts.into_iter().filter(|inst| inst.operand_count() > 0 && inst.operand(0).ty().is_bool()) {
        let build = editor.before(inst);
        let ty = inst.operand(0).ty();
        let takes_number = inst.operands().any(|operand| numbers.contains_key(&operand));
        let number = |index: usize| {
            let operand = inst.operand(index);
            numbers
                .get(&operand)
                .copied()
                .unwrap_or_else(|| build.resize(operand, ty.with_scalar(ty.integer(32)), false))
        };
        // `!` is an `xor` with true.
        let is_not = inst.opcode() == Xor && inst.operand(1).is_constant();
        match inst.opcode() {
            Add | Sub | Mul | And | Or | Xor
                if matches!(inst.opcode(), Add | Sub) || (takes_number && !is_not) =>
            {
                let wide = build.binary(inst.opcode(), number(0), number(1));
                let truth = build.is_nonzero(wide);
                numbers.insert(truth, wide);
                editor.replace(inst, truth);
            }
            ZExt if takes_number => editor.replace(inst, build.resize(number(0), inst.ty(), true)),
            UIToFP if takes_number => editor.replace(inst, build.cast(SIToFP, number(0), inst.ty())),
            ICmp if takes_number => {
                let predicate = inst.predicate().expect("it is an icmp");
                editor.replace(inst, build.compare(bits::signed(predicate), number(0), number(1), c""));
            }
            _ => {}
        }
    }
}
