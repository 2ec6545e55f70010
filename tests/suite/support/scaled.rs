//! Modules of one shape and any size, for the benchmarks and the tests of limits.

use fastrand::Rng;

use super::graphs::{Family, Graph};
use super::program::{DECLARATIONS, Mode, Program};

pub const HANDLES: &str = "%dx.types.Handle = type { ptr }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)\n";
/// An access, and the metadata that makes resource 0 rasterizer-ordered.
pub const ORDERED: &str =
    "declare void @dx.op.bufferUpdateCounter(i32, %dx.types.Handle)\n!dx.resources = !{!0}
!0 = !{null, !{!{i32 0, null, null, i32 0, i32 0, i32 1, i32 11, i1 0, i1 0, i1 1}}, null, null}\n";

pub fn repeat(count: usize, text: impl FnMut(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn function(graph: Graph, number: usize, extra: impl Fn(usize) -> String) -> String {
    Program::new(graph, Mode::Plain, &mut Rng::with_seed(number as u64))
        .function(&format!("f{number}"), extra)
}

fn of_graph(blocks: Vec<Vec<usize>>) -> String {
    function(Graph::new(&blocks), 0, |_| String::new()) + DECLARATIONS
}

/// `count` functions of about `size` blocks each.
pub fn family(family: Family, size: usize, count: usize, extra: impl Fn(usize) -> String) -> String {
    repeat(count, |number| {
        function(Graph::generate(family, size, &mut Rng::with_seed(number as u64)), number, &extra)
    }) + DECLARATIONS
}

pub fn diamonds(blocks: usize) -> String {
    let last = blocks / 3 * 3;
    of_graph(
        (0..last)
            .map(|b| if b.is_multiple_of(3) { vec![b + 1, b + 2] } else { vec![b / 3 * 3 + 3] })
            .chain([vec![]])
            .collect(),
    )
}

pub fn nested_loops(depth: usize) -> String {
    let latches = (0..depth).map(|up| vec![depth - up, depth + up + 2]);
    of_graph((0..=depth).map(|b| vec![b + 1]).chain(latches).chain([vec![]]).collect())
}

/// Each `if` has code after the next, so none can be moved out of the one before.
pub fn nested_ifs(depth: usize) -> String {
    let tails = (depth..2 * depth).map(|b| vec![b + 1]);
    of_graph((0..depth).map(|b| vec![b + 1, 2 * depth - b]).chain(tails).chain([vec![]]).collect())
}

/// An `else if` ladder.
pub fn ladder(rungs: usize) -> String {
    let end = 2 * rungs;
    of_graph(
        (0..end)
            .map(|b| if b.is_multiple_of(2) { vec![b + 1, b + 2] } else { vec![end] })
            .chain([vec![]])
            .collect(),
    )
}

pub fn switch(cases: usize) -> String {
    let all = (1..=cases + 1).rev().collect();
    of_graph([all].into_iter().chain((0..cases).map(|_| vec![cases + 1])).chain([vec![]]).collect())
}

/// Each block uses a value from far above, and has an edge that crosses all the others.
pub fn crossing(blocks: usize) -> String {
    let half = blocks / 2;
    let tests = (0..half).map(|b| vec![b + 1, half + b + 1]);
    of_graph(tests.chain((half..2 * half).map(|b| vec![b + 1])).chain([vec![]]).collect())
}

/// Each slot is stored before a branch and read after it. Every fourth is stored in the branch too.
pub fn handle_slots(count: usize) -> String {
    let make = |name: &str, n: usize, index: usize| {
        format!(
            "  %{name}{n} = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 {}, i32 {index}, i1 false)\n  store %dx.types.Handle %{name}{n}, ptr %s{n}\n",
            n % 16
        )
    };
    let step = |n: usize| {
        let other = if n.is_multiple_of(4) { make("g", n, 1) } else { String::new() };
        format!(
            "{}  br i1 %c, label %t{n}, label %j{n}\nt{n}:\n{other}  br label %j{n}\nj{n}:
  %l{n} = load %dx.types.Handle, ptr %s{n}\n  call void @use(%dx.types.Handle %l{n})\n",
            make("h", n, 0)
        )
    };
    format!(
        "{HANDLES}define void @f(i1 %c) {{\n{}{}  ret void\n}}\n",
        repeat(count, |n| format!("  %s{n} = alloca %dx.types.Handle\n")),
        repeat(count, step)
    )
}

/// A chain of helpers that each keep the image in a slot, use it, and call the next `calls` times.
pub fn helpers(depth: usize, calls: usize, passes_slot: bool) -> String {
    let helper = |n: usize| {
        let image = if passes_slot {
            "  %image = load ptr, ptr %x\n"
        } else {
            "  %image = getelementptr i8, ptr %x, i64 0\n"
        };
        let call = format!("  call void @h{}(ptr {})\n", n + 1, if passes_slot { "%s" } else { "%v" });
        let calls = call.repeat(if n + 1 < depth { calls } else { 0 });
        format!(
            "define internal void @h{n}(ptr %x) {{\n  %s = alloca ptr\n{image}  store ptr %image, ptr %s\n  %v = load ptr, ptr %s\n  call void @use(ptr %v)\n{calls}  ret void\n}}\n"
        )
    };
    let first = if passes_slot { "%s" } else { "%a" };
    format!(
        "declare void @use(ptr)\n{}define void @k(ptr %a) {{\n  %s = alloca ptr\n  store ptr %a, ptr %s\n  call void @h0(ptr {first})\n  ret void\n}}\n",
        repeat(depth, helper)
    )
}

/// One kernel that hands an image from slot to slot through a helper, with a loop after every tenth.
pub fn image_slots(count: usize) -> String {
    let step = |n: usize| {
        let next = if n.is_multiple_of(10) {
            format!("br i1 %c, label %b{n}, label %b{}", n + 1)
        } else {
            format!("br label %b{}", n + 1)
        };
        format!(
            "b{n}:\n  call void @copy(ptr %s{}, ptr %s{n})\n  %v{n} = load ptr, ptr %s{}\n  call void @use(ptr %v{n})\n  {next}\n",
            n + 1,
            n + 1
        )
    };
    format!(
        "declare void @use(ptr)
define internal void @copy(ptr %to, ptr %from) {{\n  %v = load ptr, ptr %from\n  store ptr %v, ptr %to\n  ret void\n}}
define void @k(ptr %a, i1 %c) {{\n{}  store ptr %a, ptr %s0\n  br label %b0\n{}b{count}:\n  ret void\n}}\n",
        repeat(count + 1, |n| format!("  %s{n} = alloca ptr\n")),
        repeat(count, step)
    )
}

/// A Proceed in every eighth block, and a barrier in every thirtieth.
pub fn rays(blocks: usize) -> String {
    let lines = |b: usize| match b {
        0 => "  %q = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)\n".to_owned(),
        _ if b.is_multiple_of(8) => {
            format!("  %more{b} = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)\n")
        }
        _ if b.is_multiple_of(30) => "  call void @dx.op.barrier(i32 80, i32 1)\n".to_owned(),
        _ => String::new(),
    };
    family(Family::Shader, blocks, 1, lines)
        + "declare i32 @dx.op.allocateRayQuery(i32, i32)\ndeclare i1 @dx.op.rayQuery_Proceed.i1(i32, i32)\ndeclare void @dx.op.barrier(i32, i32)\n"
}

/// An ordered access in every eighth block.
pub fn ordered(blocks: usize) -> String {
    let lines = |b: usize| match b {
        0 => "  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)\n",
        _ if b.is_multiple_of(8) => "  call void @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %h)\n",
        _ => "",
    };
    format!("{HANDLES}{}{ORDERED}", family(Family::Shader, blocks, 1, |b| lines(b).to_owned()))
}

pub fn bool_phis(count: usize) -> String {
    let link = |n: usize| format!("  br label %b{0}\nb{0}:\n  %v{0} = phi i1 [ %v{n}, %b{n} ]\n", n + 1);
    format!("define i1 @f(i1 %v0) {{\nb0:\n{}  ret i1 %v{count}\n}}\n", repeat(count, link))
}

/// The outermost struct is only passed along, so LLVM itself never walks down the nest.
pub fn bool_nest(depth: usize) -> String {
    let level = |n: usize| format!("%T{n} = type {{ i8, %T{} }}\n", n + 1);
    format!("{}%T{depth} = type {{ i1 }}\ndeclare void @f(%T0)\n", repeat(depth, level))
}

/// In each block, a byte offset into a tile, a phi of pointers, and a store through it.
pub fn byte_offsets(blocks: usize) -> String {
    let step = |n: usize| {
        format!(
            "  %q{n} = getelementptr i8, ptr %p{n}, i32 20\n  br i1 %c, label %t{n}, label %b{0}\nt{n}:\n  br label %b{0}
b{0}:\n  %p{0} = phi ptr [ %p{n}, %b{n} ], [ %q{n}, %t{n} ]\n  store i32 {n}, ptr %p{0}\n",
            n + 1
        )
    };
    format!(
        "@tile = global [{blocks} x {{ i32, [4 x float] }}] zeroinitializer
define void @f(i1 %c) {{\nb0:\n  %p0 = getelementptr i8, ptr @tile, i32 20\n{}  ret void\n}}\n",
        repeat(blocks / 2, step)
    )
}

/// A store through a pointer that may be into any of so many variables.
pub fn pointer_choice(objects: usize) -> String {
    let choose = |n: usize| format!("  %p{0} = select i1 %c, ptr %p{n}, ptr @v{0}\n", n + 1);
    format!(
        "{}define void @f(i1 %c) {{\n  %p0 = getelementptr i32, ptr @v0, i32 0\n{}  store i32 1, ptr %p{}\n  ret void\n}}\n",
        repeat(objects, |n| format!("@v{n} = global i32 0\n")),
        repeat(objects - 1, choose),
        objects - 1
    )
}

/// A chain of sums and products in an integer of so many bits.
pub fn wide_arithmetic(count: usize, bits: u32) -> String {
    let step = |n: usize| format!("  %v{} = {} i{bits} %v{n}, %v{}\n", n + 1, ["add", "mul"][n % 2], n / 2);
    format!(
        "define i32 @f(i32 %x) {{\n  %v0 = sext i32 %x to i{bits}\n{}  %high = lshr i{bits} %v{count}, {}
  %r = trunc i{bits} %high to i32\n  ret i32 %r\n}}\n",
        repeat(count, step),
        bits - 32
    )
}
