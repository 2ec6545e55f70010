//! Takes the builtins that are plain arithmetic from libclc, whose functions keep OpenCL's limits of precision.
//!
//! Its build for `nvptx64` is portable IR. It lacks halves and the generic address space, so such a call is first
//! turned into one that it has.

use rustc_hash::FxHashSet;

use super::math::{self, HALF, call};
use super::{barriers, images, precision};
use crate::dialects::opencl::{Builtin, is_half};
use crate::ir::{Error, FloatPredicate, Function, Inst, Opcode, Result, Session, Type, Value};
use crate::utils::formula::Number;

const GENERIC_POINTER: &str = "PU3AS4";

/// Gives a body to each builtin that the kernels call. `sought` has the names that earlier calls have looked for.
pub fn link(session: &Session, kernels: &[Function], path: &str, sought: &mut FxHashSet<String>) -> Result {
    let insts = || kernels.iter().flat_map(|kernel| kernel.insts()).collect::<Vec<Inst>>();
    let may_be_math = |inst: &Inst| inst.is_call() || inst.opcode() == Opcode::FRem;
    insts().into_iter().filter(may_be_math).for_each(|inst| math::lower(session, inst));
    for builtin in insts().into_iter().filter_map(Builtin::of).filter(is_from_library) {
        limit_exponent(session, &builtin);
        keep_negative_zero(session, &builtin);
        adapt(session, &builtin);
    }
    let calls =
        insts().into_iter().filter_map(Builtin::of).filter(is_from_library).map(|builtin| builtin.call);
    let first_calls: Vec<Inst> = calls.filter(|&call| sought.insert(callee(call).name())).collect();
    let Some(&first) = first_calls.first() else { return Ok(()) };
    session.link(path, &first_calls.into_iter().map(callee).collect::<Vec<_>>()).map_err(|problem| {
        let way_out = "install libclc, and name its nvptx64--.bc in GPU_LEGALIZE_LIBCLC";
        Error::at(first, format!("this builtin is in {path}, which cannot be used: {problem}; {way_out}"))
    })
}

fn callee(call: Inst) -> Function {
    call.callee().expect("a builtin has a name")
}

fn is_from_library(builtin: &Builtin) -> bool {
    let name = callee(builtin.call).name();
    let is_overloaded =
        name.strip_prefix("_Z").is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
    is_overloaded
        && !(images::is_builtin(builtin)
            || barriers::is_builtin(builtin.call)
            || precision::is_native(builtin))
}

/// libclc's power of doubles is arbitrary where its logarithm is beyond 2^53. A smaller exponent overflows or underflows
/// as well. It keeps the sign, the parity and the fraction.
fn limit_exponent(session: &Session, builtin: &Builtin) {
    let call = builtin.call;
    let is_double: fn(Type) -> bool = |ty| ty.float_width() == Some(64);
    if !matches!(&*builtin.name, "pow" | "powr") || !builtin.takes(&[is_double, is_double]) {
        return;
    }
    let editor = session.edit_at(call);
    let [base, exponent] =
        [0, 1].map(|operand| Number { build: editor.before(call), value: call.operand(operand) });
    let is_near_one =
        (base.magnitude() - base.float(1.0)).magnitude().compare(FloatPredicate::OLT, 2f64.powi(-20));
    let limit = is_near_one.select(base.float(2f64.powi(64)), base.float(2f64.powi(32)));
    let size = exponent.magnitude();
    let is_beyond =
        size.compare(FloatPredicate::OGT, limit) & size.compare(FloatPredicate::OLT, f64::INFINITY);
    let rest = size - (size * base.float(0.5)).call("llvm.trunc") * base.float(2.0);
    editor.set_operand(call, 1, is_beyond.select((limit + rest).with_sign_of(exponent), exponent).value);
}

/// The fraction of -0 is -0, and libclc's is 0.
fn keep_negative_zero(session: &Session, builtin: &Builtin) {
    let call = builtin.call;
    let is_float: fn(Type) -> bool = |ty| ty.scalar().is_float();
    if builtin.name != "fract"
        || !builtin.takes(&[is_float, Type::is_pointer])
        || call.ty() != call.operand(0).ty()
    {
        return;
    }
    let editor = session.edit_at(call);
    let uses = call.value().uses();
    let x =
        Number { build: editor.before(call.next().expect("a call ends no block")), value: call.operand(0) };
    let fraction = x.compare(FloatPredicate::OEQ, 0.0).select(x, x.with(call.value()));
    uses.into_iter().for_each(|usage| editor.set_operand(usage.user, usage.operand, fraction.value));
}

/// Replaces a call with generic pointers by one with private pointers, and one with halves by one with floats.
fn adapt(session: &Session, builtin: &Builtin) {
    let old = builtin.call;
    let mangled = callee(old).name();
    let widens = old.arguments().any(|it| is_half(it.ty()));
    if !widens && !mangled.contains(GENERIC_POINTER) {
        return;
    }
    let float = session.module().float_of_width(32);
    session.replace(old, |build| {
        let adapted = |argument: Value| match argument.ty() {
            ty if ty.address_space() == Some(4) => {
                build.cast(Opcode::AddrSpaceCast, argument, ty.in_address_space(0))
            }
            ty if widens && is_half(ty) => build.cast(Opcode::FPExt, argument, ty.with_scalar(float)),
            _ => argument,
        };
        let arguments: Vec<Value> = old.arguments().map(adapted).collect();
        let name = mangled.replace(GENERIC_POINTER, "P");
        let name = if widens { name.replace(HALF, "f") } else { name };
        // A test of a vector gives lanes as wide as its operand's.
        let is_test = old.ty().is_vector();
        if widens && is_half(old.ty()) {
            build.cast(Opcode::FPTrunc, call(build, &name, old.ty().with_scalar(float), &arguments), old.ty())
        } else if widens && is_test {
            let words = old.ty().with_scalar(float.integer(32));
            build.resize(call(build, &name, words, &arguments), old.ty(), true)
        } else {
            call(build, &name, old.ty(), &arguments)
        }
    });
}
