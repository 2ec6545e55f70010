//! Modules of one shape and any size, for the benchmarks and the tests of limits.

use fastrand::Rng;

use super::graphs::{Family, Graph};
use super::program::{DECLARATIONS, Mode, Program};

const HANDLE: &str = "%dx.types.Handle";
const HANDLES: &str = "%dx.types.Handle = type { ptr }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)\n";
/// An access, and the metadata that makes resource 0 rasterizer-ordered.
const ORDERED: &str = "declare void @dx.op.bufferUpdateCounter(i32, %dx.types.Handle)\n!dx.resources = !{!0}
!0 = !{null, !{!{i32 0, null, null, i32 0, i32 0, i32 1, i32 11, i1 0, i1 0, i1 1}}, null, null}\n";

fn repeat(count: usize, text: impl FnMut(usize) -> String) -> String {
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

fn create_handle(name: &str, resource: usize, index: usize) -> String {
    format!(
        "  %{name} = call {HANDLE} @dx.op.createHandle(i32 57, i8 1, i32 {resource}, i32 {index}, i1 false)\n"
    )
}

/// A loop with so many phis of one type in its header. `next` makes `%v` from `%p`, where `#` stands for their number.
pub fn phis_in_one_block(count: usize, ty: &str, next: &str) -> String {
    format!(
        "@out = external global {ty}\ndefine void @f(i1 %c, i32 %x) {{\nentry:\n  br label %loop\nloop:\n{}{}  br i1 %c, label %loop, label %done\ndone:\n  ret void\n}}\n",
        repeat(count, |n| format!("  %p{n} = phi {ty} [ zeroinitializer, %entry ], [ %v{n}, %loop ]\n")),
        repeat(count, |n| format!(
            "  %v{n} = {}\n  store {ty} %v{n}, ptr @out\n",
            next.replace('#', &n.to_string())
        ))
    )
}

/// So many phis in one block, each of two elements of one array of resources.
pub fn handle_phis(count: usize) -> String {
    format!(
        "{HANDLES}define void @f(i1 %c) {{\nentry:\n{}{}  br i1 %c, label %side, label %join\nside:\n  br label %join\njoin:\n{}{}  ret void\n}}\n",
        create_handle("a", 0, 0),
        create_handle("b", 0, 1),
        repeat(count, |n| format!("  %p{n} = phi {HANDLE} [ %a, %entry ], [ %b, %side ]\n")),
        repeat(count, |n| format!("  call void @use({HANDLE} %p{n})\n"))
    )
}

/// Each slot is stored twice and read once, and in between is a way to the one return.
pub fn short_lived_slots(count: usize) -> String {
    let step = |n: usize| {
        format!(
            "b{n}:\n{}  store {HANDLE} %h{n}, ptr %s{n}\n  br i1 %c, label %u{n}, label %b{count}
u{n}:\n  %l{n} = load {HANDLE}, ptr %s{n}\n  call void @use({HANDLE} %l{n})\n  store {HANDLE} undef, ptr %s{n}\n  br label %b{}\n",
            create_handle(&format!("h{n}"), 0, n),
            n + 1
        )
    };
    format!(
        "{HANDLES}define void @f(i1 %c) {{\n{}  br label %b0\n{}b{count}:\n  ret void\n}}\n",
        repeat(count, |n| format!("  %s{n} = alloca {HANDLE}\n")),
        repeat(count, step)
    )
}

/// An array of handles of one resource, which is read by a run-time index.
pub fn handle_array(length: usize, reads: usize) -> String {
    let place = |name: String, index: String| {
        format!("  %{name} = getelementptr [{length} x {HANDLE}], ptr %s, i32 0, i32 {index}\n")
    };
    let fill = |n: usize| {
        create_handle(&format!("h{n}"), 0, n)
            + &place(format!("w{n}"), n.to_string())
            + &format!("  store {HANDLE} %h{n}, ptr %w{n}\n")
    };
    let read = |n: usize| {
        format!("  %i{n} = add i32 %i, {n}\n")
            + &place(format!("r{n}"), format!("%i{n}"))
            + &format!("  %l{n} = load {HANDLE}, ptr %r{n}\n  call void @use({HANDLE} %l{n})\n")
    };
    format!(
        "{HANDLES}define void @f(i32 %i) {{\n  %s = alloca [{length} x {HANDLE}]\n{}{}  ret void\n}}\n",
        repeat(length, fill),
        repeat(reads, read)
    )
}

/// In each function, unnamed handles of two resources meet.
pub fn conflicting_functions(count: usize) -> String {
    let function = |n: usize| {
        format!(
            "define void @f{n}(i1 %c) {{\n{}{}  %h = select i1 %c, {HANDLE} %1, {HANDLE} %2\n  call void @use({HANDLE} %h)\n  ret void\n}}\n",
            create_handle("1", 0, 0),
            create_handle("2", 1, 0)
        )
    };
    HANDLES.to_owned() + &repeat(count, function)
}

/// A chain of selects among so many resources, and accesses through its end that cannot share a switch.
pub fn dispatched(resources: usize, selects: usize, accesses: usize) -> String {
    let choose = |n: usize| {
        format!(
            "  %c{n} = icmp eq i32 %i, {n}\n  %p{} = select i1 %c{n}, {HANDLE} %h{}, {HANDLE} %p{n}\n",
            n + 1,
            n % resources
        )
    };
    format!(
        "{HANDLES}declare void @work()\ndefine void @f(i32 %i) {{\n{}{}{}{}  ret void\n}}\n",
        repeat(resources, |n| create_handle(&format!("h{n}"), n, 0)),
        create_handle("p0", 0, 0),
        repeat(selects, choose),
        format!("  call void @use({HANDLE} %p{selects})\n  call void @work()\n").repeat(accesses)
    )
}

/// Helpers that take a choice of handles. The kernel calls each, or if `is_chain` each calls the next.
pub fn handle_helpers(count: usize, is_chain: bool) -> String {
    let call = |n: usize| if n < count { format!("  call void @h{n}({HANDLE} %h)\n") } else { String::new() };
    let helper = |n: usize| {
        format!(
            "define internal void @h{n}({HANDLE} %h) {{\n  call void @use({HANDLE} %h)\n{}  ret void\n}}\n",
            call(if is_chain { n + 1 } else { count })
        )
    };
    format!(
        "{HANDLES}{}define void @f(i1 %c) {{\n{}{}  %h = select i1 %c, {HANDLE} %a, {HANDLE} %b\n{}  ret void\n}}\n",
        repeat(count, helper),
        create_handle("a", 0, 0),
        create_handle("b", 1, 0),
        repeat(if is_chain { 1 } else { count }, call)
    )
}

/// A store through a pointer that may lead to any of so many slots, beside a slot that holds an image.
pub fn slot_choice(count: usize) -> String {
    let choose =
        |n: usize| format!("  %s{n} = alloca i32\n  %p{} = select i1 %c, ptr %s{n}, ptr %p{n}\n", n + 1);
    format!(
        "declare void @use(ptr)\ndefine void @k(ptr %a, i1 %c) {{\n  %kept = alloca ptr\n  store ptr %a, ptr %kept\n  %p0 = alloca i32
{}  store i32 0, ptr %p{count}\n  %l = load ptr, ptr %kept\n  call void @use(ptr %l)\n  ret void\n}}\n",
        repeat(count, choose)
    )
}

/// An array that is filled with two images, one member at a time.
pub fn inserted_images(count: usize) -> String {
    let insert =
        |n: usize| format!("  %v{} = insertvalue %A %v{n}, ptr %{}, {n}\n", n + 1, ["a", "b"][n % 2]);
    format!(
        "%A = type [{count} x ptr]\ndeclare void @use(ptr)\ndefine void @k(ptr %a, ptr %b, %A %v0) {{
{}  %l = extractvalue %A %v{count}, 0\n  call void @use(ptr %l)\n  ret void\n}}\n",
        repeat(count, insert)
    )
}

/// Helpers that keep the image in a slot, and each call the next in a ring. With `both_ways`, the one before too.
pub fn recursive_ring(count: usize, both_ways: bool) -> String {
    let call = |n: usize| format!("  call void @h{}(ptr %l, i1 %c)\n", n % count);
    let helper = |n: usize| {
        format!(
            "define internal void @h{n}(ptr %p, i1 %c) {{\n  %s = alloca ptr\n  store ptr %p, ptr %s\n  %l = load ptr, ptr %s
  call void @use(ptr %l)\n  br i1 %c, label %more, label %done\nmore:\n{}{}  br label %done\ndone:\n  ret void\n}}\n",
            call(n + 1),
            if both_ways { call(n.max(1) - 1) } else { String::new() }
        )
    };
    format!(
        "declare void @use(ptr)\n{}define void @k(ptr %l, i1 %c) {{\n{}  ret void\n}}\n",
        repeat(count, helper),
        call(0)
    )
}

/// Entry points that each have a variable and an ordered access.
pub fn ordered_entry_points(count: usize) -> String {
    let function = |n: usize| {
        format!(
            "@v{n} = global i32 0\ndefine void @f{n}() {{\n{}  call void @dx.op.bufferUpdateCounter(i32 70, {HANDLE} %h)\n  ret void\n}}\n",
            create_handle("h", 0, 0)
        )
    };
    format!("{HANDLES}{}{ORDERED}", repeat(count, function))
}

/// Slots of an ordered handle, whose addresses all pass through one helper.
pub fn ordered_slots(count: usize) -> String {
    let slot = |n: usize| {
        format!(
            "  %s{n} = alloca {HANDLE}\n  store {HANDLE} %h, ptr %s{n}\n  %r{n} = call ptr @pass(ptr %s{n})\n"
        )
    };
    format!(
        "{HANDLES}define internal ptr @pass(ptr %p) {{\n  ret ptr %p\n}}\ndefine void @f() {{\n{}{}  %l = load {HANDLE}, ptr %r0
  call void @dx.op.bufferUpdateCounter(i32 70, {HANDLE} %l)\n  ret void\n}}\n{ORDERED}",
        create_handle("h", 0, 0),
        repeat(count, slot)
    )
}

const QUERIES: &str = "declare i32 @dx.op.allocateRayQuery(i32, i32)
declare void @dx.op.rayQuery_TraceRayInline(i32, i32)\ndeclare i1 @dx.op.rayQuery_Proceed.i1(i32, i32)\n";

/// One block that allocates so many queries, then traces them all, and then walks them all.
pub fn ray_queries(count: usize) -> String {
    format!(
        "{QUERIES}define void @f() {{\n{}{}{}  ret void\n}}\n",
        repeat(count, |n| format!("  %q{n} = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)\n")),
        repeat(count, |n| format!("  call void @dx.op.rayQuery_TraceRayInline(i32 179, i32 %q{n})\n")),
        repeat(count, |n| format!("  call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q{n})\n"))
    )
}

/// Functions that each keep a query in a slot, and each have an entry in `!IGCMetadata`.
pub fn ray_functions(count: usize) -> String {
    let function = |n: usize| {
        format!(
            "define void @f{n}() {{\n  %s = alloca i32\n  %q = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)\n  store i32 %q, ptr %s
  %l = load i32, ptr %s\n  call void @dx.op.rayQuery_TraceRayInline(i32 179, i32 %l)
  call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %l)\n  ret void\n}}\n"
        )
    };
    format!(
        "{QUERIES}{}!IGCMetadata = !{{!0}}\n!0 = !{{!\"ModuleMD\", !{{!\"FuncMD\"{}}}}}\n",
        repeat(count, function),
        repeat(count, |n| format!(", !{{!\"FuncMDMap[{n}]\", ptr @f{n}}}, !{{!\"FuncMDValue[{n}]\"}}"))
    )
}

/// Internal functions that take and return an integer of 33 bits, and each call the next.
pub fn wide_functions(count: usize) -> String {
    let function = |n: usize| {
        format!(
            "define internal i33 @f{n}(i33 %x) {{\n  %y = add i33 %x, {n}\n  %r = call i33 @f{}(i33 %y)\n  ret i33 %r\n}}\n",
            n + 1
        )
    };
    repeat(count, function) + &format!("define internal i33 @f{count}(i33 %x) {{\n  ret i33 %x\n}}\n")
}

/// A struct of two integers of 33 bits. One member is set again and again, and each time the other is read.
pub fn wide_inserts(count: usize) -> String {
    let step = |n: usize| {
        format!(
            "  %m{n} = extractvalue %S %v{n}, 0\n  %x{0} = add i33 %x{n}, %m{n}\n  %v{0} = insertvalue %S %v{n}, i33 %x{0}, 1\n",
            n + 1
        )
    };
    format!(
        "%S = type {{ i33, i33 }}\ndefine i32 @f(i32 %x) {{\n  %x0 = sext i32 %x to i33\n  %v0 = insertvalue %S undef, i33 %x0, 0
{}  %last = extractvalue %S %v{count}, 1\n  %r = trunc i33 %last to i32\n  ret i32 %r\n}}\n",
        repeat(count, step)
    )
}
