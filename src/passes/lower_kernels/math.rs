//! Turns math into calls that libclc has: C's functions, LLVM's intrinsics, and the builtins that give two halves.

use crate::dialects::opencl::{Builtin, is_half};
use crate::ir::{Builder, FloatPredicate, Inst, Opcode, Session, Type, Value};
use crate::utils::formula::Number;

pub const HALF: &str = "Dh";

/// What C and LLVM's intrinsics have under OpenCL's name, and Vulkan only with less precision or not at all.
#[rustfmt::skip]
const FROM_LIBRARY: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp", "exp10",
    "exp2", "expm1", "fdim", "fmod", "hypot", "lgamma", "log", "log10", "log1p", "log2", "logb", "nextafter", "pow",
    "remainder", "sin", "sinh", "tan", "tanh", "tgamma",
];
/// C's functions, each with the intrinsic that is exact.
#[rustfmt::skip]
const EXACT: &[(&str, &str)] = &[
    ("ceil", "llvm.ceil"), ("copysign", "llvm.copysign"), ("fabs", "llvm.fabs"), ("floor", "llvm.floor"),
    ("fma", "llvm.fma"), ("fmax", "llvm.maxnum"), ("fmin", "llvm.minnum"), ("nearbyint", "llvm.rint"),
    ("rint", "llvm.rint"), ("round", "llvm.round"), ("sqrt", "llvm.sqrt"), ("trunc", "llvm.trunc"),
];

pub fn lower(session: &Session, inst: Inst) {
    let editor = session.edit_at(inst);
    let build = editor.before(inst);
    if let Some(result) = of_c(build, inst).or_else(|| of_halves(build, &Builtin::of(inst)?)) {
        editor.replace_or_remove(inst, Some(result));
    }
}

/// For an `frem`, an intrinsic or a function of C.
fn of_c(build: Builder, inst: Inst) -> Option<Value> {
    let ty = inst.ty();
    let by_lane = |name: &str, arguments: &[Value]| {
        build.by_lane(ty, arguments, |lanes| overload(build, name, ty.scalar(), lanes, None))
    };
    if inst.opcode() == Opcode::FRem {
        return Some(by_lane("fmod", &[inst.operand(0), inst.operand(1)]));
    }
    let callee = inst.callee().filter(|callee| !callee.is_defined())?.name();
    let float = inst.argument(0).map(Value::ty).filter(|ty| ty.scalar().is_float())?;
    let intrinsic = callee.strip_prefix("llvm.").and_then(|rest| rest.split('.').next());
    // The name for floats ends in one more `f`.
    let of_c = || if float.bits() == Some(32) { callee.strip_suffix('f') } else { Some(&*callee) };
    let name = intrinsic.or_else(of_c)?;
    let arguments: Vec<Value> = inst.arguments().collect();
    let word = build.module().int_type(32);
    let is_uniform = arguments.iter().all(|argument| argument.ty() == ty);
    let is_pointer = |argument: Value| argument.ty().is_pointer();
    let store_second = |name: &str, arguments: &[Value], second: Type, pointer: Value| {
        let [first, second] = two_results(build, name, arguments, second);
        build.store(second, pointer);
        first
    };
    Some(match (name, &arguments[..]) {
        _ if is_uniform && FROM_LIBRARY.contains(&name) => by_lane(name, &arguments),
        ("ldexp" | "scalbn", &[_, exponent]) if ty == float && exponent.ty().scalar() == word => {
            by_lane("ldexp", &arguments)
        }
        ("ilogb", [_]) if ty == word => by_lane(name, &arguments),
        ("lround" | "llround" | "lrint" | "llrint", &[x]) if ty.scalar().integer_width().is_some() => {
            let rounding = if name.ends_with("round") { "llvm.round" } else { "llvm.rint" };
            build.cast(Opcode::FPToSI, build.intrinsic(rounding, &[x]), ty)
        }
        ("frexp" | "modf" | "sincos", &[x]) if intrinsic.is_some() => {
            let second = ty.member(1).filter(|second| second.scalar() == word || *second == float)?;
            build.compose(ty, two_results(build, name, &[x], second))
        }
        _ if intrinsic.is_some() => return None,
        ("frexp", &[x, to]) if ty == float && is_pointer(to) => store_second(name, &[x], word, to),
        ("modf", &[x, to]) if ty == float && is_pointer(to) => store_second(name, &[x], float, to),
        ("remquo", &[x, y, to]) if [ty, y.ty()] == [float; 2] && is_pointer(to) => {
            store_second(name, &[x, y], word, to)
        }
        ("sincos", &[x, sine, cosine]) if ty.is_void() && is_pointer(sine) && is_pointer(cosine) => {
            build.store(store_second(name, &[x], float, cosine), sine).value()
        }
        _ => {
            let count = match name {
                "fma" => 3,
                "copysign" | "fmax" | "fmin" => 2,
                _ => 1,
            };
            let row = EXACT.iter().find(|row| row.0 == name && is_uniform && arguments.len() == count)?;
            build.intrinsic(row.1, &arguments)
        }
    })
}

/// The builtins that leave a second half behind a pointer are computed in floats.
fn of_halves(build: Builder, builtin: &Builtin) -> Option<Value> {
    let call = builtin.call;
    if !matches!(&*builtin.name, "fract" | "modf" | "sincos") || !builtin.takes(&[is_half, Type::is_pointer])
    {
        return None;
    }
    let floats = call.ty().with_scalar(build.module().float_of_width(32));
    let wide = build.cast(Opcode::FPExt, call.operand(0), floats);
    let [first, second] = two_results(build, &builtin.name, &[wide], floats)
        .map(|value| Number { build, value }.cast(Opcode::FPTrunc, call.ty()));
    build.store(second.value, call.operand(1));
    let is_rounded_up = first.compare(FloatPredicate::OEQ, 1.0);
    let below_one = first.float(1.0 - 2f64.powi(-11));
    Some(if builtin.name == "fract" { is_rounded_up.select(below_one, first) } else { first }.value)
}

/// What a builtin returns, and the value of the type `second` that it leaves behind its last argument.
fn two_results(build: Builder, name: &str, arguments: &[Value], second: Type) -> [Value; 2] {
    let editor = build.editor();
    let slot = editor.before(editor.function().entry().first_after_phis()).alloca(second, c"");
    let mut indices = 0..;
    let first = build.by_lane(arguments[0].ty(), arguments, |lanes| {
        let index = build.module().i32(indices.next().expect("indices do not run out"));
        let place = build.gep(second.scalar(), slot, &[index]);
        let place = build.cast(Opcode::AddrSpaceCast, place, place.ty().in_address_space(0));
        overload(build, name, lanes[0].ty(), &[lanes, &[place]].concat(), Some(second.scalar()))
    });
    [first, build.load(second, slot)]
}

/// Calls the builtin of this name that takes these scalars. A pointer among them is to a `pointee`.
fn overload(build: Builder, name: &str, result: Type, arguments: &[Value], pointee: Option<Type>) -> Value {
    let letter = |ty: Type| match ty.bits() {
        _ if !ty.is_float() => "i",
        Some(16) => HALF,
        Some(32) => "f",
        _ => "d",
    };
    let spell = |argument: &Value| match pointee.filter(|_| argument.ty().is_pointer()) {
        Some(pointee) => format!("P{}", letter(pointee)),
        None => letter(argument.ty()).to_owned(),
    };
    let parameters: String = arguments.iter().map(spell).collect();
    call(build, &format!("_Z{}{name}{parameters}", name.len()), result, arguments)
}

pub fn call(build: Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let signature = result.function_taking(arguments);
    // A name that the module has with another signature is left to be reported as a function without a body.
    let name =
        if build.module().can_declare(name, signature) { name.to_owned() } else { format!("{name}.other") };
    build.call(build.editor().declare(&name, signature, &[]), arguments).value()
}
