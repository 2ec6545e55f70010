//! OpenCL's builtins at edge values and random ones, beside models in Rust.

use fastrand::Rng;

use super::{compile_opencl, launch};
use crate::support::cases;

const COUNT: usize = 256;
const ROUNDINGS: [&str; 4] = ["_rte", "_rtz", "_rtp", "_rtn"];
/// Each has its width, and whether it is signed.
#[rustfmt::skip]
const INTEGERS: [(&str, u32, bool); 8] = [
    ("char", 8, true), ("uchar", 8, false), ("short", 16, true), ("ushort", 16, false),
    ("int", 32, true), ("uint", 32, false), ("long", 64, true), ("ulong", 64, false),
];

/// The value of each expression for each row of `a`, `b` and `c`. All are `ulong`. `H`, `F`, `D` and `BITS` change the type of bits.
fn evaluate(expressions: &[String], rows: &[[u64; 3]]) -> Vec<Vec<u64>> {
    let stores =
        expressions.iter().enumerate().map(|(index, it)| format!("out[{} + i] = {it};\n", index * COUNT));
    let spirv = compile_opencl(&format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
         #define H(x) as_half((ushort)x)\n#define F(x) as_float((uint)x)\n#define D(x) as_double(x)
         __attribute__((overloadable)) ulong BITS(float x) {{ return as_uint(x); }}
         __attribute__((overloadable)) ulong BITS(double x) {{ return as_ulong(x); }}
         kernel void test(global ulong *out, global const ulong *in) {{
           size_t i = get_global_id(0); ulong a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2]; ushort h[1]; half2 pair;\n{}}}",
        String::from_iter(stores)
    ));
    let input = Vec::from_iter(rows.as_flattened().iter().flat_map(|&it| [it as u32, (it >> 32) as u32]));
    let [out, _] = launch(&spirv, "test", COUNT, [vec![0; 2 * COUNT * expressions.len()], input]);
    let results = Vec::from_iter(out.chunks(2).map(|pair| u64::from(pair[0]) | u64::from(pair[1]) << 32));
    results.chunks(COUNT).map(<[u64]>::to_vec).collect()
}

type Model = Box<dyn Fn([u64; 3], u64) -> bool>;

/// Each model says whether a result is right for a row.
fn check(name: &str, row: impl Fn(&mut Rng) -> [u64; 3], tests: Vec<(String, Model)>) {
    let (expressions, models): (Vec<String>, Vec<Model>) = tests.into_iter().unzip();
    for mut rng in cases(name, 1) {
        let rows = Vec::from_iter((0..COUNT).map(|_| row(&mut rng)));
        // A driver takes long over one large kernel.
        let results = expressions.chunks(48).flat_map(|some| evaluate(some, &rows));
        let mut wrong = Vec::new();
        for ((expression, model), results) in expressions.iter().zip(&models).zip(results) {
            let first = rows.iter().zip(results).find(|&(&row, result)| !model(row, result));
            wrong.extend(first.map(|(row, result)| format!("{expression} of {row:x?} is {result:x}")));
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

/// Near a power of two, or with few or many bits.
fn integer(rng: &mut Rng) -> u64 {
    let magnitude = match rng.u8(..3) {
        0 => (1u64 << rng.u32(..64)).wrapping_add_signed(rng.i64(-2..=2)),
        1 => rng.u64(..) >> rng.u32(..64),
        _ => (rng.u64(..) >> 38 | 1) << rng.u32(..39),
    };
    if rng.bool() { magnitude } else { magnitude.wrapping_neg() }
}

fn value_of(bits: u64, width: u32, is_signed: bool) -> i128 {
    let top = bits << (64 - width);
    if is_signed { i128::from(top as i64 >> (64 - width)) } else { i128::from(top >> (64 - width)) }
}

fn range(width: u32, is_signed: bool) -> (i128, i128) {
    if is_signed { (-1 << (width - 1), (1 << (width - 1)) - 1) } else { (0, (1 << width) - 1) }
}

fn round(number: f64, rounding: &str) -> f64 {
    match rounding {
        "_rte" => number.round_ties_even(),
        "_rtp" => number.ceil(),
        "_rtn" => number.floor(),
        _ => number.trunc(),
    }
}

/// The nearest integer of at most `precision` significant bits, in this direction.
fn round_integer(number: i128, precision: u32, rounding: &str) -> i128 {
    let unit = 1i128 << (128 - number.unsigned_abs().leading_zeros()).saturating_sub(precision);
    let (below, rest) = (number.div_euclid(unit), number.rem_euclid(unit));
    let goes_up = match rounding {
        "_rte" => 2 * rest > unit || (2 * rest == unit && below % 2 != 0),
        "_rtz" => rest > 0 && number < 0,
        _ => rest > 0 && rounding == "_rtp",
    };
    (below + i128::from(goes_up)) * unit
}

#[test]
fn conversions_of_integers_in_every_form() {
    let mut tests: Vec<(String, Model)> = Vec::new();
    for (from, width, is_signed) in INTEGERS {
        let source = move |[a, ..]: [u64; 3]| value_of(a, width, is_signed);
        for (to, to_width, to_signed) in INTEGERS {
            let (least, most) = range(to_width, to_signed);
            let wrapped =
                move |row, result| result == value_of(source(row) as u64, to_width, to_signed) as u64;
            tests.push((format!("convert_{to}2_rtp(({from}2)(({from})a)).y"), Box::new(wrapped)));
            let clamped = move |row, result| result == source(row).clamp(least, most) as u64;
            tests.push((format!("convert_{to}_sat(({from})a)"), Box::new(clamped)));
        }
        for rounding in ROUNDINGS {
            let float = move |row, result| {
                result == (round_integer(source(row), 24, rounding) as f32).to_bits().into()
            };
            tests.push((format!("BITS(convert_float{rounding}(({from})a))"), Box::new(float)));
            let double =
                move |row, result| result == (round_integer(source(row), 53, rounding) as f64).to_bits();
            tests.push((format!("BITS(convert_double{rounding}(({from})a))"), Box::new(double)));
        }
    }
    check("integers", |rng| [integer(rng), 0, 0], tests);
}

fn half(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}

fn round_to_half(number: f64, rounding: &str) -> f64 {
    let unit = 2f64.powi((number.abs().log2().floor() as i32).clamp(-14, 200) - 10);
    let rounded = round(number / unit, rounding) * unit;
    let stays_finite = number.is_finite() && round(0.75f64.copysign(number), rounding) == 0.0;
    if rounded.abs() > 65504.0 {
        (if stays_finite { 65504.0 } else { f64::INFINITY }).copysign(number)
    } else {
        rounded
    }
}

fn is_same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

fn float(bits: u64) -> f64 {
    f32::from_bits(bits as u32).into()
}

#[test]
fn conversions_of_floats_in_every_form() {
    let mut tests: Vec<(String, Model)> = Vec::new();
    type Source = (&'static str, fn([u64; 3]) -> f64);
    let sources: [Source; 2] = [("F(a)", |row| float(row[0])), ("D(b)", |row| f64::from_bits(row[1]))];
    for ((source, read), rounding) in sources.into_iter().flat_map(|source| ROUNDINGS.map(|it| (source, it)))
    {
        for (to, width, is_signed) in INTEGERS {
            let (least, most) = range(width, is_signed);
            let model =
                move |row, result| result == (round(read(row), rounding) as i128).clamp(least, most) as u64;
            tests.push((format!("convert_{to}_sat{rounding}({source})"), Box::new(model)));
        }
        let stored = move |row, result| is_same(half(result), round_to_half(read(row), rounding));
        tests.push((format!("(vstore_half{rounding}({source}, 0, (half *)h), h[0])"), Box::new(stored)));
    }
    for rounding in ROUNDINGS {
        let model = move |row: [u64; 3], result| {
            let number = f64::from_bits(row[1]);
            let unit = f64::from_bits(row[1] & 0x7ff << 52) * f64::from(f32::EPSILON);
            is_same(
                float(result),
                if number.is_normal() { round(number / unit, rounding) * unit } else { number },
            )
        };
        tests.push((format!("BITS(convert_float{rounding}(D(b)))"), Box::new(model)));
    }
    let loaded = |row: [u64; 3], result| is_same(float(result), half(row[2] & 0xffff));
    tests.push(("(h[0] = c, BITS(vload_half(0, (half *)h)))".to_owned(), Box::new(loaded)));
    let row = |rng: &mut Rng| {
        let number = match rng.u8(..16) {
            0 => rng.choice([f64::NAN, f64::INFINITY, -f64::INFINITY, -0.0, 65520.0, -65519.0]).unwrap(),
            _ => integer(rng) as i64 as f64 * 2f64.powi(rng.choice([1, 0, -1, -2, -12, -26, -40]).unwrap()),
        };
        [
            (number as f32).to_bits().into(),
            number.to_bits(),
            rng.u64(..) & rng.choice([0xffff, 0x83ff, 0xfc01]).unwrap(),
        ]
    };
    check("floats", row, tests);
}

/// Of any size, often with few bits, so that results lie halfway between two numbers.
fn real(rng: &mut Rng, most_exponent: i32) -> f64 {
    let significand = (rng.u64(..) >> 11 | 1 << 52) & !0 << rng.choice([0, 0, 29, 40, 41, 52]).unwrap();
    let exponent = if rng.bool() { rng.i32(-4..4) } else { rng.i32(1 - most_exponent..=most_exponent) };
    let number = match rng.u8(..24) {
        0 => rng.choice([0.0, f64::INFINITY, f64::NAN]).unwrap(),
        _ => significand as f64 * 2f64.powi(-52) * 2f64.powi(exponent),
    };
    if rng.bool() { number } else { -number }
}

#[test]
fn fma_division_and_roots_give_the_nearest_number() {
    let of_doubles = |expression: &str, model: fn([f64; 3]) -> f64| -> (String, Model) {
        let is_right = move |row: [u64; 3], result| {
            let expected = model(row.map(f64::from_bits));
            expected.is_subnormal() || is_same(f64::from_bits(result), expected)
        };
        (format!("BITS({expression})"), Box::new(is_right))
    };
    let row = |rng: &mut Rng, most_exponent: i32| {
        let [a, b, c] = [0; 3].map(|_| real(rng, most_exponent));
        [
            a,
            b,
            rng.choice([c, -a * b, a * b * 2f64.powi(rng.clone().i32(-60..60))])
                .filter(|it| !it.is_subnormal())
                .unwrap_or(c),
        ]
    };
    let tests = vec![
        of_doubles("fma(D(a), D(b), D(c))", |[a, b, c]| a.mul_add(b, c)),
        of_doubles("D(a) / D(b)", |[a, b, _]| a / b),
        of_doubles("sqrt(D(a))", |[a, ..]| a.sqrt()),
    ];
    check("doubles", |rng| row(rng, 1023).map(f64::to_bits), tests);

    let is_fused = |row: [u64; 3], result| {
        let [a, b, c] = row.map(|bits| f32::from_bits(bits as u32));
        c.is_subnormal() || a.mul_add(b, c).is_subnormal() || is_same(float(result), a.mul_add(b, c).into())
    };
    let tests: Vec<(String, Model)> = vec![("BITS(fma(F(a), F(b), F(c)))".to_owned(), Box::new(is_fused))];
    check("fma", |rng| row(rng, 127).map(|it| (it as f32).to_bits().into()), tests);
}

#[test]
fn math_functions_keep_opencls_limits() {
    type Row = (&'static str, f64, fn(f64, f64) -> f64);
    #[rustfmt::skip]
    let functions: [Row; 21] = [
        ("sin(X)", 4.0, |x, _| x.sin()), ("cos(X)", 4.0, |x, _| x.cos()), ("tan(X)", 5.0, |x, _| x.tan()),
        ("exp(X)", 3.0, |x, _| x.exp()), ("log(X)", 3.0, |x, _| x.ln()), ("log1p(X)", 2.0, |x, _| x.ln_1p()),
        ("pow(X, Y)", 16.0, f64::powf), ("atan2(X, Y)", 6.0, f64::atan2), ("acos(X)", 4.0, |x, _| x.acos()),
        ("cbrt(X)", 2.0, |x, _| x.cbrt()), ("tanh(X)", 5.0, |x, _| x.tanh()), ("hypot(X, Y)", 4.0, f64::hypot),
        ("sqrt(X)", 3.0, |x, _| x.sqrt()), ("rsqrt(X)", 2.0, |x, _| 1.0 / x.sqrt()), ("X / Y", 2.5, |x, y| x / y),
        ("fmod(X, Y)", 0.0, |x, y| x % y), ("floor(X)", 0.0, |x, _| x.floor()), ("ceil(X)", 0.0, |x, _| x.ceil()),
        ("trunc(X)", 0.0, |x, _| x.trunc()), ("round(X)", 0.0, |x, _| x.round()), ("rint(X)", 0.0, |x, _| x.round_ties_even()),
    ];
    let mut tests: Vec<(String, Model)> = Vec::new();
    for ((call, limit, model), is_double) in functions.into_iter().flat_map(|row| [(row, false), (row, true)])
    {
        let is_close = move |[a, b, _]: [u64; 3], result| {
            let exact = model(float(a), float(b));
            let (got, rounded) = if is_double {
                (f64::from_bits(result), exact)
            } else {
                (float(result), (exact as f32).into())
            };
            let (least, epsilon) = if is_double {
                (f64::MIN_POSITIVE, f64::EPSILON)
            } else {
                (f32::MIN_POSITIVE.into(), f32::EPSILON.into())
            };
            let ulp = f64::from_bits(exact.to_bits() & 0x7ff << 52) * epsilon;
            // For doubles, the model's own error counts too.
            let allowed =
                if exact.abs() < least { least } else { (limit + f64::from(u8::from(is_double))) * ulp };
            is_same(got, rounded) || (rounded.is_finite() && (got - exact).abs() <= allowed)
        };
        let cast = if is_double { "(double)" } else { "" };
        let call = call.replace('X', &format!("{cast}F(a)")).replace('Y', &format!("{cast}F(b)"));
        tests.push((format!("BITS({call})"), Box::new(is_close)));
    }
    check("math", |rng| [0; 3].map(|_| (real(rng, 126) as f32).to_bits().into()), tests);
}

#[test]
fn a_saturated_product_of_longs() {
    let model = |row: [u64; 3], result| {
        let [a, b, c] = row.map(|bits| value_of(bits, 64, true));
        result == (a * b + c).clamp(i64::MIN.into(), i64::MAX.into()) as u64
    };
    let tests: Vec<(String, Model)> =
        vec![("mad_sat((long)a, (long)b, (long)c)".to_owned(), Box::new(model))];
    check("mad_sat", |rng| [0; 3].map(|_| if rng.u8(..8) == 0 { 0 } else { integer(rng) }), tests);
}

#[test]
fn builtins_that_depend_on_the_format_of_a_half() {
    let giving = |expression: &str, model: fn(f64, f64) -> f64| -> (String, Model) {
        let is_right = move |[a, b, _]: [u64; 3], result| is_same(half(result), model(half(a), half(b)));
        (format!("as_ushort({expression})"), Box::new(is_right))
    };
    let next = |from: f64, to: f64| {
        let beyond = (0..1 << 16).map(half).filter(|&it| if to > from { it > from } else { it < from });
        let nearest = beyond.reduce(if to > from { f64::min } else { f64::max }).unwrap_or(to);
        match from.partial_cmp(&to) {
            None => f64::NAN,
            Some(std::cmp::Ordering::Equal) => to,
            _ if nearest == 0.0 => 0f64.copysign(from),
            _ => nearest,
        }
    };
    let is_normal = |[a, ..]: [u64; 3], result| result == u64::from(half(a).is_finite() && a & 0x7c00 != 0);
    let tests = vec![
        giving("nextafter(H(a), H(b))", next),
        giving("nan((ushort)a)", |_, _| f64::NAN),
        giving("(modf(H(a), (half *)h), H(h[0]))", |x, _| x.trunc()),
        giving("fract((half2)(isfinite(H(a)) ? H(a) : 0.5h), &pair).y", |x, _| {
            let x = if x.is_finite() { x } else { 0.5 };
            if x == 0.0 { x } else { round_to_half(x - x.floor(), "_rte").min(half(0x3bff)) }
        }),
        ("isnormal(H(a))".to_owned(), Box::new(is_normal)),
    ];
    let number = |rng: &mut Rng| {
        if rng.bool() { rng.u64(..1 << 16) } else { rng.u64(..) & 0x8001 | (rng.u64(..2) * 0x7c00) }
    };
    check("halves", |rng| [number(rng), number(rng), 0], tests);
}
