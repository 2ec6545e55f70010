//! Runs each expansion of an intrinsic at its edge values, beside LLVM's own code for it or a model.

use std::fmt::Write;

use crate::support::tools::{ROOT, compile_c, execute, opt};

const INTEGERS: &str =
    "0, 1, 2, 23, 24, 0x7f, 0x80, 0x7fff, 0x8000, 0x7fffff, 0x800000, 0x80ff7f01, 1L << 47, -2, -1";
const FLOATS: &str =
    "0, -0.0, 0.49999997, 0.5, -0.5, 1, -1.5, 2.5, 3, 10, 0x1p-120, 0x1p23 + 1, 0x1p120, 1.0 / 0, -1.0 / 0";
const EXPONENTS: &str =
    "0, 1, -1, 2, 3, -3, 127, 128, -126, 240, -240, 400, -400, 0x7fffffff, -0x7fffffff - 1";
const EDGES: usize = 15;

/// The intrinsics, and a call of each, with `T` for the type. `%a`, `%b` and `%c` have that type, and `%n` is an `i32`.
const CALLS: &[(&str, &str, &[&str])] = &[
    ("smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat", "T @(T %a, T %b)", &["i24", "i48"]),
    ("abs ctlz cttz", "T @(T %a, i1 false)", &["i24", "i48"]),
    ("scmp ucmp", "i32 @(T %a, T %b)", &["i24"]),
    (
        "uadd.with.overflow usub.with.overflow umul.with.overflow sadd.with.overflow ssub.with.overflow smul.with.overflow",
        "{ T, i1 } @(T %a, T %b)",
        &["i24", "i48"],
    ),
    ("ctpop bitreverse bswap", "T @(T %a)", &["i16", "i48", "i64"]),
    ("fshl fshr", "T @(T %a, T %b, T %c)", &["i1", "i24", "i32"]),
    ("umul.fix.sat smul.fix.sat", "T @(T %a, T %b, i32 0)", &["i16", "i32"]),
    ("ushl.sat sshl.sat", "T @(T %a, T 3)", &["i16", "i32"]),
    ("fptoui.sat fptosi.sat", "i32 @(T %a)", &["float", "double"]),
    ("minimum maximum minimumnum maximumnum", "T @(T %a, T %b)", &["float", "double"]),
    ("expect", "T @(T %a, T 1)", &["i32"]),
    ("assume", "void @(i1 true)", &["i32"]),
    ("copysign", "T @(T %a, T %b)", &["float", "double"]),
    ("canonicalize round", "T @(T %a)", &["float", "double"]),
    ("exp10", "T @(T %a)", &["float"]),
    ("log10", "T @(T %a)", &["half"]),
    ("lround llround", "i64 @(T %small)", &["float"]),
    ("ldexp", "T @(T %a, i32 %n)", &["float", "double"]),
    ("powi", "T @(T %a, i32 %n)", &["float"]),
    (
        "vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor \
         vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax",
        "T @(<5 x T> %v)",
        &["i32"],
    ),
    ("experimental.cttz.elts", "i32 @(<5 x T> %v, i1 false)", &["i32"]),
    ("vector.reduce.fadd vector.reduce.fmul", "T @(T %c, <5 x T> %v)", &["float"]),
];

/// SPIR-V's own have no code for a CPU. Each comes with what it gives, in C.
const MODELS: &[(&str, &str, &str, &str)] = &[
    ("spv.firstbituhigh", "i32 @(T %a)", "i64", "(unsigned)(a ? 63 - __builtin_clzl(a) : -1)"),
    (
        "spv.firstbitshigh",
        "i32 @(T %a)",
        "i64",
        "(unsigned)(a && ~a ? 63 - __builtin_clzl(a < 0 ? ~a : a) : -1)",
    ),
    ("spv.firstbitlow", "i32 @(T %a)", "i64", "(unsigned)(a ? __builtin_ctzl(a) : -1)"),
    ("spv.dot4add.i8packed", "T @(T %c, T %a, T %b)", "i32", "(unsigned)(c + BYTES(signed char))"),
    ("spv.dot4add.u8packed", "T @(T %c, T %a, T %b)", "i32", "(unsigned)(c + BYTES(unsigned char))"),
    ("spv.any", "i1 @(<5 x T> %v)", "i32", "(int)a || (int)b || (int)c"),
    ("spv.all", "i1 @(<5 x T> %v)", "i32", "(int)a && (int)b && (int)c"),
    ("spv.sdot", "T @(<5 x T> %v, <5 x T> %v)", "i32", "(unsigned)(2UL * a * a + 2UL * b * b + 1UL * c * c)"),
    ("spv.udot", "T @(<5 x T> %v, <5 x T> %v)", "i32", "(unsigned)(2UL * a * a + 2UL * b * b + 1UL * c * c)"),
    ("spv.fdot", "T @(<5 x T> %v, <5 x T> %v)", "double", "2 * a * a + 2 * b * b + c * c"),
];

fn is_float(ty: &str) -> bool {
    !ty.starts_with('i')
}

/// A function `@f` that takes its arguments and gives its result in 64 bits.
fn module(name: &str, call: &str, ty: &str) -> String {
    let convert = |from: &str, to: &str, value: &str| {
        let widens = to == "double" || to == "i64";
        let cast =
            ["trunc", "zext", "fptrunc", "fpext"][2 * usize::from(is_float(from)) + usize::from(widens)];
        format!("{} {from} {value} to {to}", if from == to { "bitcast" } else { cast })
    };
    let wide = |ty: &str| if is_float(ty) { "double" } else { "i64" };
    let mut body = String::from_iter(
        ["a", "b", "c"].map(|it| format!("%{it} = {}\n", convert(wide(ty), ty, &format!("%{it}64")))),
    );
    let mut vector = "poison".to_owned();
    for (lane, value) in ["a", "b", "c", "b", "a"].iter().enumerate().filter(|_| call.contains("%v")) {
        let name = if lane == 4 { "%v".to_owned() } else { format!("%v{lane}") };
        writeln!(body, "{name} = insertelement <5 x T> {vector}, T %{value}, i32 {lane}").unwrap();
        vector = name;
    }
    if call.contains("%small") {
        body += "%size = call T @llvm.fabs(T %a)\n%fits = fcmp olt T %size, 0x41E0000000000000\n%small = select i1 %fits, T %a, T 0.0\n";
    }
    let call = call.replace('@', &format!("@llvm.{name}"));
    let result = call.split(" @").next().unwrap().replace('T', ty);
    let (returned, end) = match &result[..] {
        "void" => ("i64", format!("call {call}\n%out = add i64 %a64, 0")),
        _ if result.starts_with('{') => (
            "i64",
            format!(
                "%r = call {call}\n%low = extractvalue {result} %r, 0\n%flag = extractvalue {result} %r, 1\n\
                 %wide = zext T %low to i64\n%inverse = xor i64 %wide, -1\n%out = select i1 %flag, i64 %inverse, i64 %wide"
            ),
        ),
        _ => (wide(&result), format!("%r = call {call}\n%out = {}", convert(&result, wide(&result), "%r"))),
    };
    let parameters = format!("{0} %a64, {0} %b64, {0} %c64, i32 %n", wide(ty));
    format!("define {returned} @f({parameters}) {{\n{body}{end}\nret {returned} %out\n}}\n").replace('T', ty)
}

/// Prints `value` for all edge values of `a`, `b` and `c`.
fn driver(module: &str, ty: &str, value: &str) -> String {
    let (argument, edges) = if is_float(ty) { ("double", FLOATS) } else { ("long", INTEGERS) };
    let (result, format) =
        if module.starts_with("define double") { ("double", "%.17g") } else { ("long", "%ld") };
    compile_c(&format!(
        "#define BYTE(T, n) (T)(a >> n) * (T)(b >> n)\n#define BYTES(T) BYTE(T, 0) + BYTE(T, 8) + BYTE(T, 16) + BYTE(T, 24)
         int printf(const char *, ...); {result} f({argument}, {argument}, {argument}, int);
         {argument} edges[] = {{{edges}}}; int exponents[] = {{{EXPONENTS}}};
         int main(void) {{
           for (int i = 0; i < {EDGES}; i++) for (int j = 0; j < {EDGES}; j++) for (int k = 0; k < {EDGES}; k++) {{
             {argument} a = edges[i], b = edges[j], c = edges[k];
             printf(\"%d %d %d {format}\\n\", i, j, k, ({result})({value}));
           }}
         }}"
    ))
}

fn check(name: &str, call: &str, ty: &str, model: Option<&str>) {
    let source = module(name, call, ty);
    let expanded = opt("gpu-legalize-types,verify<gpu-types>", &source);
    let is_left = |line: &str| {
        line.contains("call") && line.contains(&format!("@llvm.{name}")) && !line.contains(".i32(i32")
    };
    assert!(!expanded.lines().any(is_left), "{name} of {ty} is not expanded");
    let actual = execute(&expanded, &driver(&source, ty, "f(a, b, c, exponents[j])"));
    let expected = match model {
        Some(model) => execute(&expanded, &driver(&source, ty, model)),
        None => execute(&source, &driver(&source, ty, "f(a, b, c, exponents[j])")),
    };
    assert_eq!([actual.lines().count(), expected.lines().count()], [EDGES.pow(3); 2]);
    // These are only as exact as Vulkan's own functions.
    let tolerance = if ["exp10", "log10", "powi", "spv.fdot"].contains(&name) { 2e-3 } else { 0.0 };
    for (actual, expected) in actual.lines().zip(expected.lines()) {
        let [got, wanted] =
            [actual, expected].map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap());
        let is_close = (got - wanted).abs() < tolerance * wanted.abs().max(f32::MIN_POSITIVE.into())
            && wanted.is_finite();
        assert!(
            actual == expected || (got.is_nan() && wanted.is_nan()) || is_close,
            "{name} of {ty}: {actual}, not {expected}"
        );
    }
}

#[test]
fn llvms_own_keep_their_values() {
    for (names, call, types) in CALLS {
        names.split_whitespace().for_each(|name| types.iter().for_each(|ty| check(name, call, ty, None)));
    }
}

#[test]
fn spirvs_own_give_what_their_models_do() {
    MODELS.iter().for_each(|(name, call, ty, model)| check(name, call, ty, Some(model)));
}

#[test]
fn each_expansion_is_among_them() {
    let source = std::fs::read_to_string(format!("{ROOT}/src/passes/legalize_types/operations.rs")).unwrap();
    let rows = source.lines().filter(|line| line.contains(", |["));
    let expanded = Vec::from_iter(rows.filter_map(|row| row.split('"').nth(1)));
    let tested = Vec::from_iter(
        CALLS.iter().flat_map(|row| row.0.split_whitespace()).chain(MODELS.iter().map(|row| row.0)),
    );
    assert_eq!(Vec::from_iter(expanded.iter().filter(|name| !tested.contains(name))), [""; 0].each_ref());
    assert_eq!(expanded.len(), tested.len());
}
