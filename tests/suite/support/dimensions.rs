//! Inputs that grow along one dimension, where a careless pass would take quadratic time or memory.

use super::scaled::{HANDLES, ORDERED, repeat};

/// The passes, what grows, a large size, and the input of a given size.
pub type Dimension = (&'static str, &'static str, usize, fn(usize) -> String);

pub const TRACKER: &str = "gpu-resolve-resources<callee=use>";
const ANCHOR: &str = "declare token @llvm.experimental.convergence.anchor()\n";
const HANDLE: &str = "%dx.types.Handle";

pub fn all() -> impl Iterator<Item = &'static Dimension> {
    let all = DIMENSIONS.iter();
    #[cfg(with_vulkan)]
    let all = all.chain(super::shader_dimensions::SHADER_DIMENSIONS);
    all
}

const DIMENSIONS: &[Dimension] = &[
    ("gpu-structurize", "functions", 10_000, |count| calling_functions(count, "")),
    ("gpu-structurize<form=strict>", "functions that trap", 10_000, |count| {
        "target triple = \"spirv64\"\n".to_owned() + &calling_functions(count, "  call void @llvm.trap()\n")
    }),
    ("gpu-structurize", "irreducible blocks, beside an unused anchor", 20_000, |count| {
        two_way_chain(count) + ANCHOR
    }),
    ("gpu-structurize<only=cycles>", "irreducible blocks", 20_000, two_way_chain),
    ("gpu-structurize", "anchors in a row", 20_000, anchors),
    ("gpu-legalize-types", "functions", 20_000, wide_functions),
    ("gpu-legalize-types", "phis in one block", 20_000, |count| {
        phis_in_one_block(count, "i33", "add i33 %p#, 1")
    }),
    ("gpu-legalize-types", "phis of structs", 20_000, |count| {
        phis_in_one_block(count, "{ i33, i32 }", "insertvalue { i33, i32 } %p#, i32 %x, 1")
    }),
    ("gpu-legalize-types", "chained insertvalues", 20_000, wide_inserts),
    ("gpu-promote-bools", "phis in one block", 20_000, |count| {
        phis_in_one_block(count, "i1", "xor i1 %p#, %c")
    }),
    ("gpu-normalize-handles", "short-lived slots", 10_000, short_lived_slots),
    ("gpu-normalize-handles", "phis in one block", 20_000, handle_phis),
    ("gpu-normalize-handles", "reads of 1,000 handles", 20_000, |reads| handle_array(1000, reads)),
    ("gpu-normalize-handles", "functions that warn", 10_000, conflicting_functions),
    (TRACKER, "slots behind one pointer", 10_000, slot_choice),
    (TRACKER, "chained insertvalues", 20_000, inserted_images),
    (TRACKER, "functions in a ring", 5000, |count| recursive_ring(count, false)),
    (TRACKER, "functions in a ring, both ways", 5000, |count| recursive_ring(count, true)),
    ("gpu-ray-regions", "queries in one block", 10_000, ray_queries),
    ("gpu-ray-regions<no-simd32>", "functions with IGC's metadata", 5000, ray_functions),
    ("gpu-interlock,verify<gpu-interlock>", "entry points", 10_000, ordered_entry_points),
    ("gpu-interlock", "slots", 10_000, ordered_slots),
    ("gpu-dispatch-resources", "accesses, of 4 resources", 10_000, |count| dispatched(4, 4, count)),
    ("gpu-dispatch-resources", "resources, for 100 accesses", 250, |count| dispatched(count, count, 100)),
    ("gpu-dispatch-resources", "chained selects", 20_000, |count| dispatched(4, count, 1)),
    ("gpu-dispatch-resources", "functions", 5000, conflicting_functions),
    ("gpu-dispatch-resources", "helpers", 5000, |count| handle_helpers(count, false)),
    ("gpu-dispatch-resources", "depth of helpers", 1000, |count| handle_helpers(count, true)),
    ("gpu-dispatch-resources", "array length, and reads", 10_000, |size| handle_array(size, size)),
];

/// Small functions that each call one helper, which runs `body`.
fn calling_functions(count: usize, body: &str) -> String {
    let function = |n| {
        format!(
            "define void @f{n}(i1 %c) {{\n  br i1 %c, label %a, label %b\na:\n  call void @helper()\n  br label %b\nb:\n  ret void\n}}\n"
        )
    };
    format!(
        "declare void @llvm.trap()\ndefine void @helper() {{\n{body}  ret void\n}}\n{}",
        repeat(count, function)
    )
}

/// Each block branches to the next and to the one before, and the entry to both ends.
fn two_way_chain(count: usize) -> String {
    format!(
        "define void @f(i1 %c) {{\n  br i1 %c, label %b0, label %b{}\n{}b{count}:\n  ret void\n}}\n",
        count - 1,
        repeat(count, |n| format!("b{n}:\n  br i1 %c, label %b{}, label %b{}\n", n + 1, n.max(1) - 1))
    )
}

/// Each block has an anchor of its own, a wave operation, and a way to the one return.
fn anchors(count: usize) -> String {
    let block = |n: usize| {
        format!(
            "b{n}:\n  %t{n} = call token @llvm.experimental.convergence.anchor()
  call void @wave() [ \"convergencectrl\"(token %t{n}) ]\n  br i1 %c, label %b{}, label %b{count}\n",
            n + 1
        )
    };
    format!(
        "{ANCHOR}declare void @wave() convergent\ndefine void @f(i1 %c) convergent {{\n{}b{count}:\n  ret void\n}}\n",
        repeat(count, block)
    )
}

fn create_handle(name: &str, resource: usize, index: usize) -> String {
    format!(
        "  %{name} = call {HANDLE} @dx.op.createHandle(i32 57, i8 1, i32 {resource}, i32 {index}, i1 false)\n"
    )
}

/// A loop with so many phis of one type in its header. `next` makes `%v` from `%p`, where `#` stands for their number.
fn phis_in_one_block(count: usize, ty: &str, next: &str) -> String {
    format!(
        "define void @f(i1 %c, i32 %x, ptr %out) {{\nentry:\n  br label %loop\nloop:\n{}{}  br i1 %c, label %loop, label %done\ndone:\n  ret void\n}}\n",
        repeat(count, |n| format!("  %p{n} = phi {ty} [ zeroinitializer, %entry ], [ %v{n}, %loop ]\n")),
        repeat(count, |n| format!(
            "  %v{n} = {}\n  store {ty} %v{n}, ptr %out\n",
            next.replace('#', &n.to_string())
        ))
    )
}

/// So many phis in one block, each of two elements of one array of resources.
fn handle_phis(count: usize) -> String {
    format!(
        "{HANDLES}define void @f(i1 %c) {{\nentry:\n{}{}  br i1 %c, label %side, label %join\nside:\n  br label %join\njoin:\n{}{}  ret void\n}}\n",
        create_handle("a", 0, 0),
        create_handle("b", 0, 1),
        repeat(count, |n| format!("  %p{n} = phi {HANDLE} [ %a, %entry ], [ %b, %side ]\n")),
        repeat(count, |n| format!("  call void @use({HANDLE} %p{n})\n"))
    )
}

/// Each slot is stored twice and read once, and in between is a way to the one return.
fn short_lived_slots(count: usize) -> String {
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
fn handle_array(length: usize, reads: usize) -> String {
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
fn conflicting_functions(count: usize) -> String {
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
fn dispatched(resources: usize, selects: usize, accesses: usize) -> String {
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
fn handle_helpers(count: usize, is_chain: bool) -> String {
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
fn slot_choice(count: usize) -> String {
    let choose =
        |n: usize| format!("  %s{n} = alloca i32\n  %p{} = select i1 %c, ptr %s{n}, ptr %p{n}\n", n + 1);
    format!(
        "declare void @use(ptr)\ndefine void @k(ptr %a, i1 %c) {{\n  %kept = alloca ptr\n  store ptr %a, ptr %kept\n  %p0 = alloca i32
{}  store i32 0, ptr %p{count}\n  %l = load ptr, ptr %kept\n  call void @use(ptr %l)\n  ret void\n}}\n",
        repeat(count, choose)
    )
}

/// An array that is filled with two images, one member at a time.
fn inserted_images(count: usize) -> String {
    let insert =
        |n: usize| format!("  %v{} = insertvalue %A %v{n}, ptr %{}, {n}\n", n + 1, ["a", "b"][n % 2]);
    format!(
        "%A = type [{count} x ptr]\ndeclare void @use(ptr)\ndefine void @k(ptr %a, ptr %b, %A %v0) {{
{}  %l = extractvalue %A %v{count}, 0\n  call void @use(ptr %l)\n  ret void\n}}\n",
        repeat(count, insert)
    )
}

/// Helpers that keep the image in a slot, and each call the next in a ring. With `both_ways`, the one before too.
fn recursive_ring(count: usize, both_ways: bool) -> String {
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
fn ordered_entry_points(count: usize) -> String {
    let function = |n: usize| {
        format!(
            "@v{n} = global i32 0\ndefine void @f{n}() {{\n{}  call void @dx.op.bufferUpdateCounter(i32 70, {HANDLE} %h)\n  ret void\n}}\n",
            create_handle("h", 0, 0)
        )
    };
    format!("{HANDLES}{}{ORDERED}", repeat(count, function))
}

/// Slots of an ordered handle, whose addresses all pass through one helper.
fn ordered_slots(count: usize) -> String {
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
fn ray_queries(count: usize) -> String {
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
fn wide_functions(count: usize) -> String {
    let function = |n: usize| {
        format!(
            "define internal i33 @f{n}(i33 %x) {{\n  %y = add i33 %x, {n}\n  %r = call i33 @f{}(i33 %y)\n  ret i33 %r\n}}\n",
            n + 1
        )
    };
    repeat(count, function) + &format!("define internal i33 @f{count}(i33 %x) {{\n  ret i33 %x\n}}\n")
}

/// A struct of two integers of 33 bits. One member is set again and again, and each time the other is read.
fn wide_inserts(count: usize) -> String {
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
