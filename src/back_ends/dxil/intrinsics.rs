//! Turns LLVM's intrinsics into DXIL's operations.

use std::f64::consts::{LN_2, LOG2_E};

use crate::dialects::dxil;
use crate::dialects::intrinsics::{Effect, effect, is_one_of};
use crate::ir::{Builder, Inst, Memory, Session, Value};
use crate::utils::formula::Number;
use crate::utils::tidy::sweep;

const EXP: u32 = 21;
const LOG: u32 = 23;
const FMA: u32 = 47;

/// Each intrinsic, and the class and the opcode of its operation.
#[rustfmt::skip]
const OPERATIONS: &[(&str, &str, u32)] = &[
    ("fabs", "unary", 6), ("cos", "unary", 12), ("sin", "unary", 13), ("tan", "unary", 14), ("acos", "unary", 15),
    ("asin", "unary", 16), ("atan", "unary", 17), ("cosh", "unary", 18), ("sinh", "unary", 19), ("tanh", "unary", 20),
    ("exp2", "unary", EXP), ("log2", "unary", LOG), ("sqrt", "unary", 24),
    ("rint", "unary", 26), ("nearbyint", "unary", 26), ("roundeven", "unary", 26),
    ("floor", "unary", 27), ("ceil", "unary", 28), ("trunc", "unary", 29),
    ("bitreverse", "unary", 30), ("ctpop", "unaryBits", 31),
    ("maxnum", "binary", 35), ("minnum", "binary", 36),
    ("smax", "binary", 37), ("smin", "binary", 38), ("umax", "binary", 39), ("umin", "binary", 40),
    ("fmuladd", "tertiary", 46), ("fma", "tertiary", 46),
];

pub fn lower(session: &Session) {
    let module = session.module();
    // Lifetime markers came with shader model 6.6.
    let has_lifetimes = dxil::shader_model(module) >= (6, 6);
    let mut edited = Vec::new();
    for call in module.calls_of("llvm.") {
        let is_hint = match effect(call) {
            Some(Effect::Lifetime) => !has_lifetimes,
            Some(Effect::Nothing) => !is_one_of(call, &["dbg"]),
            _ => is_one_of(call, &["experimental.noalias.scope.decl", "sideeffect", "donothing"]),
        };
        let function = call.function();
        if is_hint {
            session.remove(call);
        } else if let Some(formula) = formula(call) {
            let arguments: Vec<Value> = call.arguments().collect();
            session
                .replace(call, |build| build.by_lane(call.ty(), &arguments, |lanes| formula(build, lanes)));
        } else {
            continue;
        }
        edited.extend(Some(function).filter(|function| edited.last() != Some(function)));
    }
    edited.into_iter().for_each(|function| sweep(&session.edit(function)));
}

type Formula = Box<dyn Fn(Builder, &[Value]) -> Value>;

fn formula(call: Inst) -> Option<Formula> {
    let is = |name: &str| is_one_of(call, &[name]);
    let exp2 = |x: Number| operation(x.build, "unary", EXP, &[x.value]);
    fn log2(build: Builder, value: Value) -> Number {
        Number { build, value: operation(build, "unary", LOG, &[value]) }
    }
    Some(if is("fma") && call.ty().scalar().bits() == Some(64) {
        Box::new(|build, x| operation(build, "tertiary", FMA, x))
    } else if is("exp") {
        Box::new(move |build, x| exp2(Number { build, value: x[0] } * LOG2_E))
    } else if is("log") {
        Box::new(|build, x| (log2(build, x[0]) * LN_2).value)
    } else if is("pow") {
        Box::new(move |build, x| exp2(log2(build, x[0]) * x[1]))
    } else {
        let &(_, class, opcode) = OPERATIONS.iter().find(|row| is(row.0))?;
        Box::new(move |build, x| operation(build, class, opcode, x))
    })
}

/// A count of bits has 32, and every other result its operands' type.
fn operation(build: Builder, class: &str, opcode: u32, operands: &[Value]) -> Value {
    let module = build.module();
    let ty = operands[0].ty();
    let letter = if ty.is_float() { 'f' } else { 'i' };
    let name = format!("dx.op.{class}.{letter}{}", ty.bits().expect("it is a number"));
    let arguments = [&[module.i32(opcode)], operands].concat();
    let result = if class == "unaryBits" { module.int_type(32) } else { ty };
    let callee = build.editor().declare(&name, result.function_taking(&arguments), &["nounwind"]);
    build.editor().set_memory(callee, Memory::None);
    let result = build.call(callee, &arguments).value();
    if result.ty() == ty { result } else { build.resize(result, ty, false) }
}
