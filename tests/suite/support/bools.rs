//! Random programs that send bools through memory, calls, phis and aggregates, and hash what arrives.
//!
//! They are written with typed pointers, which LLVM 14 keeps and later versions read as `ptr`.

use std::fmt::Write;

use fastrand::Rng;

use super::tools::LLVM_VERSION;

/// Each type, with the path to each of its bools. A vector's lane ends its path, after a `:`.
const TYPES: &[(&str, &[&str])] = &[
    ("i1", &[""]),
    ("<4 x i1>", &[":0", ":1", ":2", ":3"]),
    ("<8 x i1>", &[":0", ":1", ":2", ":3", ":4", ":5", ":6", ":7"]),
    ("[3 x i1]", &["0", "1", "2"]),
    ("{ i32, i1 }", &["1"]),
    ("<{ i1, i16, i1 }>", &["0", "2"]),
    ("%Nest", &["1", "2, 0", "2, 1", "3, 1"]),
    ("%List", &["0"]),
    ("%Lanes", &["0", "1:0", "1:1", "1:2", "1:3"]),
];

/// LLVM 16's x86 back end crashes on the last, before any pass of ours has run.
fn types() -> &'static [(&'static str, &'static [&'static str])] {
    &TYPES[..TYPES.len() - usize::from(LLVM_VERSION == "16")]
}

pub fn module(programs: impl Iterator<Item = Rng>, assumes_layout: bool) -> String {
    let mut text = "%Nest = type { i8, i1, [2 x i1], { i32, i1 } }
%List = type { i1, %List* }
%Lanes = type { i1, <4 x i1>, i16 }
declare void @print(i32)
declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)
declare void @llvm.va_start(i8*)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
@unaliased = alias i1 (i1), i1 (i1)* @same0
define zeroext i1 @extended(i1 signext %v) {\n  ret i1 %v\n}
define signext i1 @signed(i1 zeroext %v) {\n  ret i1 %v\n}
define i1 @variadic(i32 %n, ...) {
  %list = alloca [4 x i64]
  %bytes = bitcast [4 x i64]* %list to i8*
  call void @llvm.va_start(i8* %bytes)
  %word = va_arg i8* %bytes, i32
  %v = trunc i32 %word to i1
  ret i1 %v
}\n"
    .to_owned();
    for (n, (ty, _)) in types().iter().enumerate() {
        write!(
            text,
            "@global{n} = global {ty} zeroinitializer
@table{n} = constant [1 x {ty} ({ty})*] [{ty} ({ty})* @same{n}]
define {ty} @same{n}({ty} %v) {{\n  ret {ty} %v\n}}
define {ty} @kept{n}({ty} %v) {{\n  %w = call {ty} @same{n}({ty} %v)\n  ret {ty} %w\n}}
define void @copy{n}({ty}* sret({ty}) %to, {ty}* byval({ty}) %from) {{
  %v = load {ty}, {ty}* %from
  store {ty} %v, {ty}* %to
  ret void
}}\n"
        )
        .unwrap();
    }
    let mut main = "define i32 @run() {\n".to_owned();
    for (number, rng) in programs.enumerate() {
        let mut writer = Writer {
            rng,
            text: String::new(),
            count: 0,
            block: "%entry".to_owned(),
            bools: vec!["true".to_owned()],
            assumes_layout,
        };
        writer.body();
        write!(text, "define void @p{number}(i32 %seed) {{\nentry:\n{}}}\n", writer.text).unwrap();
        [0x1234_5678, 0x0f0f_aa55, -1]
            .iter()
            .for_each(|seed| writeln!(main, "  call void @p{number}(i32 {seed})").unwrap());
    }
    text + &main + "  ret i32 0\n}\n"
}

struct Writer {
    rng: Rng,
    text: String,
    count: usize,
    block: String,
    bools: Vec<String>,
    /// Whether it may count on the sizes and offsets of the input.
    assumes_layout: bool,
}

impl Writer {
    fn line(&mut self, line: String) {
        writeln!(self.text, "  {line}").unwrap();
    }

    fn value(&mut self, definition: String) -> String {
        self.count += 1;
        self.line(format!("%v{} = {definition}", self.count));
        format!("%v{}", self.count)
    }

    fn bool(&mut self) -> String {
        self.rng.choice(&self.bools).unwrap().clone()
    }

    fn body(&mut self) {
        let mut hash = "0".to_owned();
        for _ in 0..6 {
            let new = self.compute();
            self.bools.push(new);
            let n = self.rng.usize(..types().len());
            let mut value = self.build(n);
            for _ in 0..self.rng.u8(1..4) {
                value = self.route(n, &value);
            }
            for path in TYPES[n].1 {
                let bool = self.extract(TYPES[n].0, &value, path);
                let cast = *self.rng.choice(&["zext", "sext"]).unwrap();
                let (wide, scaled) = (
                    self.value(format!("{cast} i1 {bool} to i32")),
                    self.value(format!("mul i32 {hash}, 31")),
                );
                hash = self.value(format!("add i32 {scaled}, {wide}"));
                self.bools.push(bool);
            }
        }
        self.line(format!("call void @print(i32 {hash})\n  ret void"));
    }

    fn compute(&mut self) -> String {
        let (a, b, shift) = (self.bool(), self.bool(), self.rng.u8(..24));
        let bits = self.value(format!("lshr i32 %seed, {shift}"));
        let definition = match self.rng.u8(..11) {
            0 => format!(
                "{} i1 {a}, {b}",
                self.rng.choice(["xor", "and", "or", "add", "icmp slt", "icmp ugt"]).unwrap()
            ),
            1 => format!("trunc i8 {} to i1", self.value(format!("trunc i32 {bits} to i8"))),
            2 => {
                let sum = self
                    .value(format!("call {{ i32, i1 }} @llvm.uadd.with.overflow.i32(i32 %seed, i32 {bits})"));
                format!("extractvalue {{ i32, i1 }} {}, 1", self.route(4, &sum))
            }
            3 => {
                let slot = self.slot("i32", "%seed");
                let swapped =
                    self.value(format!("cmpxchg i32* {slot}, i32 {bits}, i32 0 monotonic monotonic"));
                format!("extractvalue {{ i32, i1 }} {}, 1", self.route(4, &swapped))
            }
            4 => format!(
                "call signext i1 @signed(i1 zeroext {})",
                self.value(format!("call zeroext i1 @extended(i1 signext {a})"))
            ),
            5 => format!("call i1 (i32, ...) @variadic(i32 1, i1 zeroext {a})"),
            6 => format!("call i1 asm \"\", \"=r,0\"(i1 {a})"),
            7 => format!("call i1 @unaliased(i1 {a})"),
            _ => format!("trunc i32 {bits} to i1"),
        };
        self.value(definition)
    }

    fn build(&mut self, n: usize) -> String {
        let (ty, paths) = TYPES[n];
        let constants = [
            (1, "<i1 true, i1 false, i1 true, i1 true>"),
            (3, "[i1 false, i1 true, i1 true]"),
            (8, "{ i1 true, <4 x i1> <i1 false, i1 true, i1 true, i1 false>, i16 7 }"),
        ];
        let mut value = constants
            .iter()
            .find(|constant| constant.0 == n)
            .map_or("zeroinitializer", |constant| constant.1)
            .to_owned();
        for path in paths {
            let bool = self.bool();
            value = match path.split_once(':') {
                _ if path.is_empty() => bool,
                _ if self.rng.u8(..4) == 0 => value,
                None => self.value(format!("insertvalue {ty} {value}, i1 {bool}, {path}")),
                Some(("", lane)) => self.value(format!("insertelement {ty} {value}, i1 {bool}, i32 {lane}")),
                Some((field, lane)) => {
                    let old = self.value(format!("extractvalue {ty} {value}, {field}"));
                    let new = self.value(format!("insertelement <4 x i1> {old}, i1 {bool}, i32 {lane}"));
                    self.value(format!("insertvalue {ty} {value}, <4 x i1> {new}, {field}"))
                }
            };
        }
        value
    }

    fn extract(&mut self, ty: &str, value: &str, path: &str) -> String {
        match path.split_once(':') {
            _ if path.is_empty() => value.to_owned(),
            None if self.rng.bool() => {
                let slot = self.slot(ty, value);
                let place = self.value(format!(
                    "getelementptr {ty}, {ty}* {slot}, i32 0, i32 {}",
                    path.replace(", ", ", i32 ")
                ));
                self.value(format!("load i1, i1* {place}"))
            }
            None => self.value(format!("extractvalue {ty} {value}, {path}")),
            Some(("", lane)) => self.value(format!("extractelement {ty} {value}, i32 {lane}")),
            Some((field, lane)) => {
                let vector = self.value(format!("extractvalue {ty} {value}, {field}"));
                self.extract("<4 x i1>", &vector, &format!(":{lane}"))
            }
        }
    }

    fn slot(&mut self, ty: &str, value: &str) -> String {
        let slot = self.value(format!("alloca {ty}, align 8"));
        self.line(format!("store {ty} {value}, {ty}* {slot}"));
        slot
    }

    /// Gives the same value back by some detour.
    fn route(&mut self, n: usize, value: &str) -> String {
        let ty = TYPES[n].0;
        let definition = match self.rng.u8(..if self.assumes_layout { 11 } else { 9 }) {
            0 => format!("load volatile {ty}, {ty}* {}", self.slot(ty, value)),
            1 => {
                self.line(format!("store {ty} {value}, {ty}* @global{n}"));
                format!("load {ty}, {ty}* @global{n}")
            }
            2 => format!("call {ty} @same{n}({ty} {value})"),
            3 => format!("call {ty} @kept{n}({ty} {value})"),
            4 => {
                let table = format!("[1 x {ty} ({ty})*]");
                let callee = self.value(format!("load {ty} ({ty})*, {ty} ({ty})** getelementptr ({table}, {table}* @table{n}, i32 0, i32 0)"));
                format!("call {ty} {callee}({ty} {value})")
            }
            5 => {
                let (to, from) = (self.slot(ty, "zeroinitializer"), self.slot(ty, value));
                self.line(format!("call void @copy{n}({ty}* sret({ty}) {to}, {ty}* byval({ty}) {from})"));
                format!("load {ty}, {ty}* {to}")
            }
            6 => format!("select i1 {}, {ty} {value}, {ty} {}", self.bool(), self.build(n)),
            7 | 8 => return self.through_loop(ty, value),
            9 => {
                let [to, from] = ["zeroinitializer", value].map(|value| self.slot(ty, value));
                let [to_bytes, from_bytes] =
                    [&to, &from].map(|slot| self.value(format!("bitcast {ty}* {slot} to i8*")));
                let size = format!("ptrtoint ({ty}* getelementptr ({ty}, {ty}* null, i32 1) to i64)");
                let size = if n == 8 { "4" } else { &size };
                self.line(format!("call void @llvm.memcpy.p0i8.p0i8.i64(i8* {to_bytes}, i8* {from_bytes}, i64 {size}, i1 false)"));
                format!("load {ty}, {ty}* {to}")
            }
            _ if n == 2 => {
                let slot = self.slot(ty, value);
                let byte = self.value(format!("bitcast {ty}* {slot} to i8*"));
                format!("bitcast i8 {} to {ty}", self.value(format!("load i8, i8* {byte}")))
            }
            _ => format!("freeze {ty} {value}"),
        };
        self.value(definition)
    }

    /// Two rounds, with a bool that ends the second.
    fn through_loop(&mut self, ty: &str, value: &str) -> String {
        self.count += 1;
        let (l, from) = (self.count, std::mem::take(&mut self.block));
        write!(
            self.text,
            "  br label %loop{l}
loop{l}:
  %held{l} = phi {ty} [ zeroinitializer, {from} ], [ {value}, %loop{l} ]
  %last{l} = phi i1 [ false, {from} ], [ true, %loop{l} ]
  br i1 %last{l}, label %after{l}, label %loop{l}
after{l}:\n"
        )
        .unwrap();
        self.block = format!("%after{l}");
        format!("%held{l}")
    }
}
