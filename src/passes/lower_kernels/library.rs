//! Takes the builtins that are plain arithmetic from libclc, whose functions keep OpenCL's limits of precision.
//!
//! Its build for `nvptx64` is portable IR. It lacks halves and the generic address space, so such a call is first
//! turned into one that it has.

use rustc_hash::FxHashSet;

use super::{barriers, images, precision};
use crate::dialects::opencl::Builtin;
use crate::ir::{Builder, Error, FloatPredicate, Function, Inst, Opcode, Result, Session, Type, Value};
use crate::utils::formula::Number;

/// What C and LLVM's intrinsics have under OpenCL's name, and Vulkan only with less precision or not at all.
#[rustfmt::skip]
const MATH: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp", "exp10",
    "exp2", "expm1", "fdim", "fmod", "hypot", "lgamma", "log", "log10", "log1p", "log2", "logb", "nextafter", "pow",
    "remainder", "sin", "sinh", "tan", "tanh", "tgamma",
];
/// What C has under OpenCL's name, and LLVM as an intrinsic that is exact.
const EXACT: &[&str] =
    &["ceil", "copysign", "fabs", "floor", "fma", "fmax", "fmin", "rint", "round", "sqrt", "trunc"];
/// These depend on the format of their operand, so a float cannot stand in for a half.
const OF_FORMAT: &[&str] = &["isnormal", "nan", "nextafter"];

const GENERIC_POINTER: &str = "PU3AS4";
const HALF: &str = "Dh";

/// Gives a body to each builtin that the kernels call. `sought` has the names that earlier calls have looked for.
pub fn link(session: &Session, kernels: &[Function], path: &str, sought: &mut FxHashSet<String>) -> Result {
    let insts = || kernels.iter().flat_map(|kernel| kernel.insts()).collect::<Vec<Inst>>();
    for inst in insts() {
        if let Some(name) = math_name(inst) {
            session.replace(inst, |build| call_by_lane(build, inst, name));
        }
    }
    for builtin in insts().into_iter().filter_map(Builtin::of).filter(is_from_library) {
        limit_exponent(session, &builtin);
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

/// OpenCL's name for an `frem`, an intrinsic or a function of C.
fn math_name(inst: Inst) -> Option<&'static str> {
    if inst.opcode() == Opcode::FRem {
        return Some("fmod");
    }
    let name = inst.callee().filter(|callee| !callee.is_defined())?.name();
    if !inst.ty().scalar().is_float() || inst.arguments().any(|argument| argument.ty() != inst.ty()) {
        return None;
    }
    match name.strip_prefix("llvm.") {
        Some(intrinsic) => MATH.iter().find(|&&known| intrinsic.split('.').next() == Some(known)),
        None => MATH.iter().chain(EXACT).find(|&&known| matches!(name.strip_prefix(known), Some("" | "f"))),
    }
    .copied()
}

fn call_by_lane(build: Builder, inst: Inst, name: &str) -> Value {
    let count = if inst.is_call() { inst.argument_count() } else { 2 };
    let scalar = inst.ty().scalar();
    let letter = match scalar.bits() {
        Some(16) => HALF,
        Some(32) => "f",
        _ => "d",
    };
    let mangled = format!("_Z{}{name}{}", name.len(), letter.repeat(count));
    build.by_lane(inst.ty(), &inst.operands().take(count).collect::<Vec<Value>>(), |lanes| {
        call(build, &mangled, scalar, lanes)
    })
}

fn call(build: Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let signature =
        result.function_of(&arguments.iter().map(|argument| argument.ty()).collect::<Vec<Type>>());
    // A name that the module has with another signature is left to be reported as a function without a body.
    let name =
        if build.module().can_declare(name, signature) { name.to_owned() } else { format!("{name}.other") };
    build.call(build.editor().declare(&name, signature, &[]), arguments).value()
}

/// libclc's power of doubles is arbitrary where its logarithm is beyond 2^53. A smaller exponent overflows or underflows
/// as well. It keeps the sign, the parity and the fraction.
fn limit_exponent(session: &Session, builtin: &Builtin) {
    let call = builtin.call;
    let is_double: fn(Type) -> bool = |ty| ty.scalar().is_float() && ty.scalar().bits() == Some(64);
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

/// Replaces a call with generic pointers by one with private pointers, and one with halves by one with floats.
fn adapt(session: &Session, builtin: &Builtin) {
    let old = builtin.call;
    let mangled = callee(old).name();
    let is_half = |ty: Type| ty.scalar().is_float() && ty.scalar().bits() == Some(16);
    let is_pointer_to_half = old.arguments().any(|it| it.ty().is_pointer()) && !mangled.ends_with('i');
    let widens = old.arguments().any(|it| is_half(it.ty()))
        && !is_pointer_to_half
        && !OF_FORMAT.contains(&&*builtin.name);
    if !widens && !mangled.contains(GENERIC_POINTER) {
        return;
    }
    let float = session.module().float_type();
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
            build.resize(
                call(build, &name, old.ty().with_scalar(float.integer(32)), &arguments),
                old.ty(),
                true,
            )
        } else {
            call(build, &name, old.ty(), &arguments)
        }
    });
}
