//! Programs that treat memory as bytes leave the same bytes under `lli` before and after `gpu-lower-pointers`.

use std::fmt::Write;

use fastrand::Rng;

use crate::support::tools::{assert_unchanged, compile_c, execute, opt};
use crate::support::{cases, fail};

const PROGRAMS: usize = 40;
const VARIABLES: usize = 3;
const LEAVES: [(&str, u32); 9] = [
    ("i8", 1),
    ("i16", 2),
    ("i32", 4),
    ("i32", 4),
    ("float", 4),
    ("i64", 8),
    ("double", 8),
    ("<2 x i16>", 4),
    ("<4 x float>", 16),
];

/// A type and its size. It has no padding, whose bytes the pass need not keep.
fn random_type(depth: u32, rng: &mut Rng) -> (String, u32) {
    match if depth == 0 { 0 } else { rng.u8(..4) } {
        0 => rng.choice(LEAVES).map(|(ty, size)| (ty.to_owned(), size)).unwrap(),
        1..=2 => {
            let (element, size) = random_type(depth - 1, rng);
            let count = rng.u32(1..=(200 / size).clamp(2, 24));
            (format!("[{count} x {element}]"), count * size)
        }
        _ => {
            let (fields, sizes): (Vec<String>, Vec<u32>) =
                (0..rng.u8(1..5)).map(|_| random_type(depth - 1, rng)).unzip();
            (format!("<{{ {} }}>", fields.join(", ")), sizes.iter().sum())
        }
    }
}

struct Writer<'r> {
    rng: &'r mut Rng,
    program: usize,
    sizes: Vec<u32>,
    text: String,
    names: usize,
}

impl Writer<'_> {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn value(&mut self, definition: &str) -> String {
        let name = format!("%{}", self.name());
        writeln!(self.text, "  {name} = {definition}").unwrap();
        name
    }

    /// A run-time number below `bound`, whose range LLVM may or may not know.
    fn below(&mut self, bound: u32) -> String {
        let salt = self.rng.u32(..1000);
        match self.rng.bool() {
            true => self.value(&format!("call i32 @below(i32 {bound})")),
            false => {
                let salted = self.value(&format!("add i32 %seed, {salt}"));
                self.value(&format!("urem i32 {salted}, {bound}"))
            }
        }
    }

    /// A pointer with `size` bytes of its variable ahead of it.
    fn pointer(&mut self, size: u32, depth: u32) -> String {
        if depth > 0 && self.rng.u8(..4) == 0 {
            return self.choice(size, depth - 1);
        }
        let variable = self.rng.usize(..VARIABLES);
        let (mut pointer, mut room) = (format!("@v{}.{variable}", self.program), self.sizes[variable] - size);
        for _ in 0..self.rng.u8(..3) {
            let step = self.rng.choice([1, 2, 4, 4, 8, 12, 16, 20]).unwrap();
            let most = self.rng.u32(..=room / step);
            room -= most * step;
            let index = self.below(most + 1);
            pointer = match self.rng.u8(..4) {
                0 => self.value(&format!("getelementptr i8, ptr {pointer}, i32 {}", most * step)),
                1 => {
                    let bytes = self.value(&format!("mul nsw i32 {index}, {step}"));
                    self.value(&format!("getelementptr i8, ptr {pointer}, i32 {bytes}"))
                }
                // One step too far and one back, as the optimizer writes `a[i - 1]`.
                2 => {
                    let further = self.value(&format!("add i32 {index}, 1"));
                    let past =
                        self.value(&format!("getelementptr [{step} x i8], ptr {pointer}, i32 {further}"));
                    self.value(&format!("getelementptr i8, ptr {past}, i64 -{step}"))
                }
                _ => self.value(&format!("getelementptr [{step} x i8], ptr {pointer}, i32 {index}")),
            };
        }
        pointer
    }

    fn choice(&mut self, size: u32, depth: u32) -> String {
        let (bit, [yes, no]) = (self.below(2), [(); 2].map(|()| self.pointer(size, depth)));
        let condition = self.value(&format!("trunc i32 {bit} to i1"));
        if self.rng.bool() {
            return self.value(&format!("select i1 {condition}, ptr {yes}, ptr {no}"));
        }
        let at = self.name();
        writeln!(self.text, "  br i1 {condition}, label %{at}.a, label %{at}.b").unwrap();
        writeln!(self.text, "{at}.a:\n  br label %{at}\n{at}.b:\n  br label %{at}\n{at}:").unwrap();
        self.value(&format!("phi ptr [ {yes}, %{at}.a ], [ {no}, %{at}.b ]"))
    }

    fn statement(&mut self) {
        let smallest = *self.sizes.iter().min().unwrap();
        let (ty, size) = std::iter::repeat_with(|| random_type(self.rng.u32(..4) / 3, self.rng))
            .find(|ty| ty.1 <= smallest)
            .unwrap();
        let unit = self.rng.choice([1, 4, 4, 8]).unwrap();
        let units = self.rng.u32(..=smallest / unit);
        let count = if self.rng.bool() { units.to_string() } else { self.below(units + 1) };
        let length = if count.starts_with('%') {
            self.value(&format!("mul nsw i32 {count}, {unit}"))
        } else {
            (units * unit).to_string()
        };
        let line = match self.rng.u8(..8) {
            0..=3 => {
                let from = self.pointer(size, 2);
                let value = self.value(&format!("load {ty}, ptr {from}, align 1"));
                format!("store {ty} {value}, ptr {}, align 1", self.pointer(size, 2))
            }
            4..=5 => {
                let [to, from] = [(); 2].map(|()| self.pointer(units * unit, 1));
                format!("call void @llvm.memmove.p0.p0.i32(ptr {to}, ptr {from}, i32 {length}, i1 false)")
            }
            6 => {
                let (to, byte) = (self.pointer(units * unit, 1), self.value("trunc i32 %seed to i8"));
                format!("call void @llvm.memset.p0.i32(ptr {to}, i8 {byte}, i32 {length}, i1 false)")
            }
            _ => return self.walk(&ty, size, smallest / size),
        };
        writeln!(self.text, "  {line}").unwrap();
    }

    /// A loop whose pointer steps through a variable until it meets the end, as clang initializes an array.
    fn walk(&mut self, ty: &str, size: u32, count: u32) {
        let (start, from) = (self.pointer(size * count, 0), self.pointer(size, 1));
        let end = self.value(&format!("getelementptr {ty}, ptr {start}, i32 {count}"));
        let (value, at) = (self.value(&format!("load {ty}, ptr {from}, align 1")), self.name());
        writeln!(
            self.text,
            "  br label %{at}.before\n{at}.before:\n  br label %{at}\n{at}:
  %{at}.here = phi ptr [ {start}, %{at}.before ], [ %{at}.next, %{at} ]
  store {ty} {value}, ptr %{at}.here, align 1
  %{at}.next = getelementptr {ty}, ptr %{at}.here, i32 1
  %{at}.more = icmp ult ptr %{at}.next, {end}
  br i1 %{at}.more, label %{at}, label %{at}.done\n{at}.done:"
        )
        .unwrap();
    }
}

fn program(program: usize, rng: &mut Rng) -> String {
    let mut large_type = || std::iter::repeat_with(|| random_type(3, rng)).find(|ty| ty.1 >= 16).unwrap();
    let (types, sizes): (Vec<String>, Vec<u32>) = (0..VARIABLES).map(|_| large_type()).unzip();
    let each = |line: &dyn Fn(usize) -> String| String::from_iter((0..VARIABLES).map(line));
    let call = |name: &str| {
        each(&|variable| {
            format!("  call void @{name}(ptr @v{program}.{variable}, i32 {})\n", sizes[variable])
        })
    };
    let mut writer = Writer { rng, program, sizes: sizes.clone(), text: String::new(), names: 0 };
    (0..6).for_each(|_| writer.statement());
    let globals =
        each(&|variable| format!("@v{program}.{variable} = global {} zeroinitializer\n", types[variable]));
    format!(
        "{globals}define void @p{program}(i32 %seed) {{\n{}{}{}  ret void\n}}\n",
        call("scramble"),
        writer.text,
        call("print")
    )
}

#[test]
fn lowered_programs_leave_the_same_bytes() {
    let runtime = compile_c(
        "int printf(const char *, ...); void run(unsigned); static unsigned state;
        unsigned below(unsigned bound) { state = state * 1664525 + 1013904223; return (state >> 8) % bound; }
        void scramble(unsigned char *bytes, int size) { while (size--) *bytes++ = below(256); }
        void print(unsigned char *bytes, int size) { while (size--) printf(\"%02x\", *bytes++); printf(\"\\n\"); }
        int main(void) { for (int round = 0; round < 8; round++) run(below(1000000)); }",
    );
    for mut rng in cases("pointers", 3) {
        let programs = String::from_iter((0..PROGRAMS).map(|number| program(number, &mut rng)));
        let calls =
            String::from_iter((0..PROGRAMS).map(|number| format!("  call void @p{number}(i32 %seed)\n")));
        let source = format!(
            "{programs}define void @run(i32 %seed) {{\n{calls}  ret void\n}}
declare i32 @below(i32)\ndeclare void @scramble(ptr, i32)\ndeclare void @print(ptr, i32)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)\ndeclare void @llvm.memset.p0.i32(ptr, i8, i32, i1)\n"
        );
        let output = opt("gpu-lower-pointers,verify<gpu-pointers>", &source);
        let (before, after) = (execute(&source, &runtime), execute(&output, &runtime));
        assert_eq!(before.lines().count(), 8 * PROGRAMS * VARIABLES);
        if let Some(line) = before.lines().zip(after.lines()).position(|(old, new)| old != new) {
            fail(
                &source,
                &format!(
                    "@p{} leaves other bytes in variable {}",
                    line / VARIABLES % PROGRAMS,
                    line % VARIABLES
                ),
            );
        }
        assert_eq!(before, after);
        assert_unchanged("gpu-lower-pointers", &output);
    }
}
