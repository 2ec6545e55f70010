//! Programs over integers of any width and vectors of any length compute the same before and after `gpu-legalize-types`.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use fastrand::Rng;

use crate::support::tools::{assert_unchanged, compile_c, execute, llvm_at_least, opt};
use crate::support::{cases, fail};

const PROGRAMS: usize = 60;
const ROUNDS: usize = 8;

/// An integer, or with lanes a vector of them.
#[derive(Clone, Copy)]
struct Type {
    bits: u32,
    lanes: Option<u32>,
}

impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.lanes {
            Some(lanes) => write!(out, "<{lanes} x i{}>", self.bits),
            None => write!(out, "i{}", self.bits),
        }
    }
}

impl Type {
    fn suffix(self) -> String {
        self.lanes.map_or(String::new(), |lanes| format!("v{lanes}")) + &format!("i{}", self.bits)
    }

    fn splat(self, number: u32) -> String {
        let lane = format!("i{} {number}", self.bits);
        self.lanes.map_or(number.to_string(), |lanes| format!("<{}>", vec![lane; lanes as usize].join(", ")))
    }
}

struct Writer<'r> {
    rng: &'r mut Rng,
    text: String,
    names: usize,
    /// How many bits of an integer go into a float. Vulkan may round either way.
    float_bits: u32,
    declarations: &'r mut BTreeSet<String>,
}

impl Writer<'_> {
    fn value(&mut self, definition: &str) -> String {
        self.names += 1;
        writeln!(self.text, "  %n{} = {definition}", self.names).unwrap();
        format!("%n{}", self.names)
    }

    fn call(&mut self, result: &str, name: &str, ty: Type, arguments: &[String]) -> String {
        let (name, types) = (
            format!("@llvm.{name}.{}", ty.suffix()),
            arguments.iter().map(|typed| typed.rsplit_once(' ').unwrap().0),
        );
        self.declarations.insert(format!("declare {result} {name}({})\n", Vec::from_iter(types).join(", ")));
        self.value(&format!("call {result} {name}({})", arguments.join(", ")))
    }

    fn resize(&mut self, value: &str, from: Type, bits: u32) -> String {
        let opcode = if bits < from.bits { "trunc" } else { self.rng.choice(["zext", "sext"]).unwrap() };
        if bits == from.bits {
            value.to_owned()
        } else {
            self.value(&format!("{opcode} {from} {value} to {}", Type { bits, ..from }))
        }
    }

    /// Mixes the seed into a number that is small about as often as it is large.
    fn random(&mut self, ty: Type) -> String {
        let Some(lanes) = ty.lanes else {
            let (salt, long) = (self.rng.u64(..) | 1, Type { bits: ty.bits.max(64), lanes: None });
            let seed = self.resize("%seed", Type { bits: 32, lanes: None }, long.bits);
            let mixed = self.value(&format!("mul {long} {seed}, {}", salt as i64));
            let squared = self.value(&format!("mul {long} {mixed}, {mixed}"));
            let sum = self.value(&format!("add {long} {squared}, {mixed}"));
            let by = self.rng.choice([7, 20, long.bits - 3]).unwrap();
            let shifted = self.value(&format!("ashr {long} {sum}, {by}"));
            return self.resize(&shifted, long, ty.bits);
        };
        (0..lanes).fold("undef".to_owned(), |vector, lane| {
            let scalar = self.random(Type { lanes: None, ..ty });
            self.value(&format!("insertelement {ty} {vector}, i{} {scalar}, i32 {lane}", ty.bits))
        })
    }

    fn operation(&mut self, ty: Type, a: &str, b: &str) -> String {
        let (bools, typed) = (Type { bits: 1, ..ty }, [a, b].map(|value| format!("{ty} {value}")));
        let pick = |rng: &mut Rng, words: &'static str| rng.choice(Vec::from_iter(words.split(' '))).unwrap();
        let text = match (self.rng.u8(..19), ty.lanes) {
            (0..=1, _) => format!("{} {ty} {a}, {b}", pick(self.rng, "add sub mul and or xor")),
            (2, _) => {
                let by = self.value(&format!("and {ty} {b}, {}", ty.splat((1 << ty.bits.ilog2()) - 1)));
                format!("{} {ty} {a}, {by}", pick(self.rng, "shl lshr ashr"))
            }
            (3, _) => {
                format!("{} {ty} {a}, {}", pick(self.rng, "shl lshr ashr"), ty.splat(self.rng.u32(..ty.bits)))
            }
            // Before 16, LLVM cannot run a division of over 128 bits.
            (4, _) if ty.bits >= 3 && (ty.bits <= 64 || llvm_at_least(16)) => {
                // Neither 0 nor -1.
                let even = self.value(&format!("shl {ty} {b}, {}", ty.splat(2)));
                let divisor = self.value(&format!("or {ty} {even}, {}", ty.splat(1)));
                format!("{} {ty} {a}, {divisor}", pick(self.rng, "udiv sdiv urem srem"))
            }
            (5, _) => {
                let predicate = pick(self.rng, "eq ne ult ule ugt uge slt sle sgt sge");
                let condition = self.value(&format!("icmp {predicate} {ty} {a}, {b}"));
                format!("select {bools} {condition}, {ty} {b}, {ty} {}", self.random(ty))
            }
            (6, _) if ty.bits > 1 => {
                let name = pick(self.rng, "smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat");
                return self.call(&ty.to_string(), name, ty, &typed);
            }
            (7, _) => {
                let name = pick(
                    self.rng,
                    if ty.bits.is_multiple_of(16) {
                        "bswap bitreverse ctpop ctlz"
                    } else {
                        "bitreverse ctpop ctlz cttz abs"
                    },
                );
                let flag = ["ctlz", "cttz", "abs"].contains(&name).then(|| "i1 false".to_owned());
                return self.call(
                    &ty.to_string(),
                    name,
                    ty,
                    &Vec::from_iter(typed.into_iter().take(1).chain(flag)),
                );
            }
            (8, None) if ty.bits >= 2 && (ty.bits <= 64 || llvm_at_least(16)) => {
                let (pair, name) = (format!("{{{ty}, i1}}"), pick(self.rng, "uadd usub sadd ssub umul smul"));
                let both = self.call(&pair, &format!("{name}.with.overflow"), ty, &typed);
                let [result, overflows] =
                    [0, 1].map(|field| self.value(&format!("extractvalue {pair} {both}, {field}")));
                format!("select i1 {overflows}, {ty} {a}, {ty} {result}")
            }
            // The `lli` of LLVM 14 gets funnel shifts of other widths wrong, and so is no reference for them.
            (9, None)
                if ty.bits >= 2 && ((ty.bits.is_power_of_two() && ty.bits <= 64) || llvm_at_least(16)) =>
            {
                let (name, by) = (pick(self.rng, "fshl fshr"), format!("{ty} {}", self.random(ty)));
                return self.call(&ty.to_string(), name, ty, &[&typed[..], &[by]].concat());
            }
            (8, Some(lanes)) => {
                let mask = Vec::from_iter((0..lanes).map(|_| format!("i32 {}", self.rng.u32(..2 * lanes))));
                format!("shufflevector {ty} {a}, {ty} {b}, <{lanes} x i32> <{}>", mask.join(", "))
            }
            (9, Some(lanes)) => {
                let [from, to] = [3, 11].map(|shift| {
                    let bits = self.value(&format!("lshr i32 %seed, {shift}"));
                    self.value(&format!("urem i32 {bits}, {lanes}"))
                });
                let lane = self.value(&format!("extractelement {ty} {b}, i32 {from}"));
                format!("insertelement {ty} {a}, i{} {lane}, i32 {to}", ty.bits)
            }
            (10, Some(lanes)) => {
                let whole = Type { bits: ty.bits * lanes, lanes: None };
                let bits = self.value(&format!("bitcast {ty} {a} to {whole}"));
                let moved = self.value(&format!("lshr {whole} {bits}, {}", whole.bits / 3));
                format!("bitcast {whole} {moved} to {ty}")
            }
            (11, _) => {
                let slot = self.value(&format!("alloca {ty}"));
                writeln!(self.text, "  store {ty} {a}, ptr {slot}").unwrap();
                format!("load {ty}, ptr {slot}")
            }
            (12, _) => {
                let (at, odd) = (format!("b{}", self.names), self.value("trunc i32 %seed to i1"));
                writeln!(self.text, "  br i1 {odd}, label %{at}.a, label %{at}.b").unwrap();
                writeln!(self.text, "{at}.a:\n  br label %{at}\n{at}.b:\n  br label %{at}\n{at}:").unwrap();
                format!("phi {ty} [ {a}, %{at}.a ], [ {b}, %{at}.b ]")
            }
            (14, None) if ty.bits > 3 && (ty.bits <= 64 || llvm_at_least(16)) => {
                // Small enough to stay in range after rounding.
                let (float, sign) = (pick(self.rng, "float double"), pick(self.rng, "u s"));
                let (shift, by) = (
                    if sign == "u" { "lshr" } else { "ashr" },
                    ty.bits.saturating_sub(self.float_bits).max(2),
                );
                let small = self.value(&format!("{shift} {ty} {a}, {by}"));
                format!(
                    "fpto{sign}i {float} {} to {ty}",
                    self.value(&format!("{sign}itofp {ty} {small} to {float}"))
                )
            }
            (15, None) if ty.bits > 2 => {
                let (at, low) = (format!("b{}", self.names), self.value(&format!("and {ty} {a}, 3")));
                let label = self.value(&format!("sub {ty} {low}, 1"));
                writeln!(
                    self.text,
                    "  switch {ty} {label}, label %{at} [ {ty} -1, label %{at}.a {ty} 1, label %{at}.a ]"
                )
                .unwrap();
                writeln!(self.text, "{at}.a:\n  br label %{at}.b\n{at}:\n  br label %{at}.b\n{at}.b:")
                    .unwrap();
                format!("phi {ty} [ {a}, %{at}.a ], [ {b}, %{at} ]")
            }
            (16, _) => {
                let (pair, name) = (format!("{{ i32, {ty} }}"), format!("@mix.{}", ty.suffix()));
                self.declarations.insert(format!(
                    "define {pair} {name}({ty} %a, {ty} %b) {{\n  %sum = add {ty} %a, %b
  %pair = insertvalue {pair} zeroinitializer, {ty} %sum, 1\n  ret {pair} %pair\n}}\n"
                ));
                format!(
                    "extractvalue {pair} {}, 1",
                    self.value(&format!("call {pair} {name}({ty} {a}, {ty} {b})"))
                )
            }
            (17, _) => {
                let pair = format!("[2 x {ty}]");
                let (slot, half) = (
                    self.value(&format!("alloca {pair}")),
                    self.value(&format!("insertvalue {pair} undef, {ty} {a}, 0")),
                );
                let both = self.value(&format!("insertvalue {pair} {half}, {ty} {b}, 1"));
                writeln!(self.text, "  store {pair} {both}, ptr {slot}").unwrap();
                format!(
                    "extractvalue {pair} {}, {}",
                    self.value(&format!("load {pair}, ptr {slot}")),
                    self.rng.u8(..2)
                )
            }
            _ => {
                let bits = if ty.lanes.is_some() {
                    self.rng.choice([1, 8, 16, 32, 64]).unwrap()
                } else {
                    self.rng.u32(1..=130)
                };
                let other = self.resize(a, ty, bits);
                return self.resize(&other, Type { bits, ..ty }, ty.bits);
            }
        };
        self.value(&text)
    }

    /// Mixes every bit of the value into the hash.
    fn hash(&mut self, mut hash: String, ty: Type, value: &str) -> String {
        let scalar = Type { lanes: None, ..ty };
        for lane in 0..ty.lanes.unwrap_or(1) {
            let lane = ty.lanes.map_or(value.to_owned(), |_| {
                self.value(&format!("extractelement {ty} {value}, i32 {lane}"))
            });
            for start in (0..ty.bits).step_by(32) {
                let high = self.value(&format!("lshr {scalar} {lane}, {start}"));
                let (word, scaled) =
                    (self.resize(&high, scalar, 32), self.value(&format!("mul i32 {hash}, 31")));
                hash = self.value(&format!("add i32 {scaled}, {word}"));
            }
        }
        hash
    }
}

/// Functions `@p0` and on, from an `i32` seed to an `i32` hash.
fn programs(count: usize, float_bits: u32, rng: &mut Rng) -> String {
    let (mut text, mut declarations) = (String::new(), BTreeSet::new());
    for number in 0..count {
        let ty = match rng.u8(..3) {
            0 => Type { bits: rng.u32(1..=130), lanes: None },
            1 => Type { bits: rng.choice([1, 2, 4, 8, 16, 24, 32, 33, 64]).unwrap(), lanes: None },
            _ => Type { bits: rng.choice([1, 8, 16, 32, 32, 64]).unwrap(), lanes: Some(rng.u32(1..=9)) },
        };
        let mut writer =
            Writer { rng, text: String::new(), names: 0, float_bits, declarations: &mut declarations };
        let (mut values, mut hash) = (vec![writer.random(ty), writer.random(ty)], "0".to_owned());
        for _ in 0..6 {
            let [a, b] = [(); 2].map(|()| writer.rng.choice(&values).unwrap().clone());
            values.push(writer.operation(ty, &a, &b));
            hash = writer.hash(hash, ty, values.last().unwrap());
        }
        writeln!(text, "define i32 @p{number}(i32 %seed) {{\n{}  ret i32 {hash}\n}}", writer.text).unwrap();
    }
    text + &String::from_iter(declarations)
}

/// What each program gives for each of the seeds, by `lli`: a round for each seed.
fn results(programs: &str) -> Vec<u32> {
    let calls = (0..PROGRAMS).map(|number| {
        format!("  %r{number} = call i32 @p{number}(i32 %seed)\n  call void @print(i32 %r{number})\n")
    });
    let driver = format!(
        "declare void @print(i32)\ndefine void @run(i32 %seed) {{\n{}  ret void\n}}\n",
        String::from_iter(calls)
    );
    let runtime = compile_c(&format!(
        "int printf(const char *, ...); void run(unsigned); void print(unsigned hash) {{ printf(\"%u\\n\", hash); }}
        int main(void) {{ for (unsigned round = 1; round <= {ROUNDS}; round++) run(round * {SEED_STEP}u); }}"
    ));
    let results: Vec<u32> = execute(&(programs.to_owned() + &driver), &runtime)
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert!(results.len() == ROUNDS * PROGRAMS && BTreeSet::from_iter(&results).len() > PROGRAMS);
    results
}

const SEED_STEP: u32 = 2_654_435_761;

fn assert_same(source: &str, expected: &[u32], actual: &[u32]) {
    if let Some(index) = expected.iter().zip(actual).position(|(a, b)| a != b) {
        fail(source, &format!("@p{} differs in round {}", index % PROGRAMS, index / PROGRAMS + 1));
    }
}

#[test]
fn legalized_programs_compute_the_same() {
    for mut rng in cases("types", 3) {
        let source = programs(PROGRAMS, 120, &mut rng);
        let expected = results(&source);
        for rules in ["", "<widths=32>", "<widths=32+64;lanes=2+4>"] {
            let output = opt(&format!("gpu-legalize-types{rules},verify<gpu-types>{rules}"), &source);
            assert_same(&source, &expected, &results(&output));
            assert_unchanged(&format!("gpu-legalize-types{rules}"), &output);
        }
    }
}

#[test]
fn narrow_operations_are_right_for_all_operands() {
    const BINARY: &str = "add sub mul and or xor shl lshr ashr udiv urem sdiv srem";
    const PREDICATES: &str = "eq ne ult ule ugt uge slt sle sgt sge";
    const INTRINSICS: &str = "smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat";
    let (mut source, mut calls) = (String::new(), String::new());
    for (bits, name) in (1..=8).flat_map(|bits| {
        [BINARY, PREDICATES, INTRINSICS]
            .into_iter()
            .flat_map(|names| names.split(' '))
            .map(move |name| (bits, name))
    }) {
        let (ty, is) = (format!("i{bits}"), |names: &str| names.split(' ').any(|known| known == name));
        let operation = match () {
            () if is(BINARY) => format!("%r = {name} {ty} %a, %b"),
            () if is(PREDICATES) => {
                format!("%c = icmp {name} {ty} %a, %b\n  %r = select i1 %c, {ty} -1, {ty} 0")
            }
            () => {
                source += &format!("declare {ty} @llvm.{name}.{ty}({ty}, {ty})\n");
                format!("%r = call {ty} @llvm.{name}.{ty}({ty} %a, {ty} %b)")
            }
        };
        let (function, top) = (format!("{}_{bits}", name.replace('.', "_")), 1 << bits);
        source += &format!(
            "define i32 @{function}(i32 %x, i32 %y) {{\n  %a = trunc i32 %x to {ty}\n  %b = trunc i32 %y to {ty}
  {operation}\n  %wide = zext {ty} %r to i32\n  ret i32 %wide\n}}\n"
        );
        let is_defined = match name {
            "shl" | "lshr" | "ashr" => format!("b < {bits}"),
            "udiv" | "urem" => "b".to_owned(),
            "sdiv" | "srem" => format!("b && (a != {} || b != {})", top / 2, top - 1),
            _ => "1".to_owned(),
        };
        calls += &format!(
            "{{ unsigned {function}(unsigned, unsigned), hash = 0; for (unsigned a = 0; a < {top}; a++) for (unsigned b = 0; b < {top}; b++)
            if ({is_defined}) hash = hash * 31 + {function}(a + {top}, b + 5 * {top}); printf(\"{function} %u\\n\", hash); }}\n"
        );
    }
    let runtime = compile_c(&format!("int printf(const char *, ...); int main(void) {{ {calls} }}"));
    let output = opt("gpu-legalize-types<widths=32>,verify<gpu-types><widths=32>", &source);
    let [before, after] = [&source, &output].map(|module| execute(module, &runtime));
    assert_eq!(before.lines().count(), 8 * 31);
    assert_eq!(before.lines().zip(after.lines()).find(|(old, new)| old != new), None);
}

/// This also judges the list of what the back end gets right by itself.
#[cfg(with_vulkan)]
#[test]
fn they_compute_the_same_on_vulkan() {
    use crate::support::tools::{PLUGIN, llvm, run, validate_spirv};
    use crate::support::vulkan::{Buffer, dispatch};

    const BUFFER: &str = "target(\"spirv.VulkanBuffer\", [0 x i32], 12, 1)";
    for mut rng in cases("types on Vulkan", 1) {
        let programs = programs(PROGRAMS, 24, &mut rng);
        let calls = (0..PROGRAMS).map(|number| {
            format!(
                "  %i{number} = add i32 %first, {number}
  %r{number} = call i32 @p{number}(i32 %seed)
  %to{number} = call ptr addrspace(11) @llvm.spv.resource.getpointer({BUFFER} %buffer, i32 %i{number})
  store i32 %r{number}, ptr addrspace(11) %to{number}\n"
            )
        });
        let source = format!(
            "target triple = \"spirv1.6-unknown-vulkan1.3-compute\"\n@name = private constant [2 x i8] c\"b\\00\"\n{programs}
define void @main() \"hlsl.numthreads\"=\"{ROUNDS},1,1\" \"hlsl.shader\"=\"compute\" {{
  %buffer = call {BUFFER} @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %lane = call i32 @llvm.spv.thread.id(i32 0)
  %first = mul i32 %lane, {PROGRAMS}
  %round = add i32 %lane, 1
  %seed = mul i32 %round, {SEED_STEP}\n{}  ret void\n}}\n",
            String::from_iter(calls)
        );
        let mut buffers = [Buffer::storage(0, vec![0; ROUNDS * PROGRAMS])];
        run(llvm("llc").args(["-load-pass-plugin", &PLUGIN, "-filetype=obj"]), source.as_bytes())
            .and_then(|output| {
                validate_spirv(&output.stdout).and_then(|()| dispatch(&output.stdout, 1, &mut buffers))
            })
            .unwrap_or_else(|error| fail(&source, &error));
        assert_same(&source, &results(&programs), &buffers[0].words);
    }
}
