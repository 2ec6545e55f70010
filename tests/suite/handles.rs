//! Handles in slots, arrays, phis and selects, over every kind of control flow.

use fastrand::Rng;

use crate::support::graphs::{FAMILIES, Graph};
use crate::support::program::{Mode, Program};
use crate::support::tools::{assert_unchanged, compile_c, execute, opt};
use crate::support::{cases, fail};

const HANDLE: &str = "%dx.types.Handle";
/// The constant indices. One that is computed is below these.
const CONSTANTS: std::ops::Range<u32> = 3..6;
const FUNCTIONS: usize = 60;

/// A handle is the number `range * 1000 + index`, with the non-uniform flag below it.
fn runtime() -> String {
    let calls: String = (0..FUNCTIONS)
        .map(|f| format!("int f{f}(int); fuel = 60; if (!setjmp(out)) f{f}(seed);\n"))
        .collect();
    compile_c(&format!(
        "int printf(const char *, ...), setjmp(void *) __asm__(\"_setjmp\") __attribute__((returns_twice)); void longjmp(void *, int);
        static long out[64], fuel, seed;
        unsigned visit(unsigned b, unsigned p, unsigned a) {{ if (!fuel--) longjmp(out, 1); p = (p + b + 1 ^ a >> 3) * 0x2c1b3c6d; return p ^ p >> 15; }}
        long create(int, char, int, int, _Bool) __asm__(\"dx.op.createHandle\");
        long create(int op, char class, int range, int index, _Bool flag) {{ return (range * 1000 + index) * 2 + flag; }}
        void use(long handle) {{ printf(\"%ld %ld\\n\", handle / 2, handle % 2); }}
        void both(long a, long b) {{ use(a); use(b); }}
        long annotate(int, long, int) __asm__(\"dx.op.annotateHandle\");
        long annotate(int op, long handle, int kind) {{ return handle % 100000 + (kind + 1) * 100000; }}
        int main(void) {{ for (; seed < 6; ++seed) {{ {calls} }} return 0; }}"
    ))
}

/// The slots are `%s0` to `%s2`, and the three of `%array`.
fn function(number: usize, ranges: u32, is_wild: bool, rng: &mut Rng) -> String {
    let graph = Graph::generate(*rng.choice(&FAMILIES).unwrap(), rng.usize(4..25), rng);
    let program = Program::new(graph, Mode::Plain, rng);
    let lines: Vec<String> =
        (0..program.graph.len()).map(|block| lines(&program, block, ranges, is_wild, rng)).collect();
    program.function(&format!("f{number}"), |block| lines[block].clone())
}

fn lines(program: &Program, b: usize, ranges: u32, is_wild: bool, rng: &mut Rng) -> String {
    let (sources, mut text) = (&program.graph.predecessors[b], String::new());
    let number = if b == 0 { "%seed".to_owned() } else { format!("%v{}", program.above[b]) };
    let mut handles = vec![format!("%made{b}")];
    if b > 0 && rng.u8(..3) == 0 {
        let entries: Vec<String> = sources.iter().map(|from| format!("[ %h{from}, %b{from} ]")).collect();
        text += &format!("  %merged{b} = phi {HANDLE} {}\n", entries.join(", "));
        handles.push(format!("%merged{b}"));
    }
    let index = if rng.bool() { rng.u32(CONSTANTS).to_string() } else { format!("%i{b}") };
    text += &format!("  %i{b} = urem i32 {number}, 3\n  %odd{b} = trunc i32 {number} to i1\n");
    text += &format!(
        "  %made{b} = call {HANDLE} @dx.op.createHandle(i32 57, i8 1, i32 {}, i32 {index}, i1 zeroext {})\n",
        rng.u32(..ranges),
        rng.u8(..8) == 0
    );
    if b == 0 {
        // So many reads of so long an array make it a table.
        let (length, reads) = if !is_wild && rng.u8(..6) == 0 { (1024, 70) } else { (3, 0) };
        text += &format!(
            "  %array = alloca [{length} x {HANDLE}]\n  %far = getelementptr {HANDLE}, ptr %array, i32 %i0\n"
        );
        text.extend((0..reads).map(|read| format!("  %unused{read} = load {HANDLE}, ptr %far\n")));
        for slot in 0..3 {
            text += &format!(
                "  %s{slot}.slot = alloca {HANDLE}\n  %e{slot} = getelementptr {HANDLE}, ptr %array, i32 {slot}\n"
            );
            text += &format!(
                "  store {HANDLE} %made0, ptr %s{slot}.slot\n  store {HANDLE} %made0, ptr %e{slot}\n"
            );
        }
    } else {
        handles.push(format!("%h{}", program.above[b]));
    }
    text += &format!("  %any{b} = getelementptr [3 x {HANDLE}], ptr %array, i32 0, i32 %i{b}\n");
    for step in 0..rng.u8(..5) {
        let places = ["%s0.slot", "%s1.slot", "%s2.slot", "%e0", "%e2", &format!("%any{b}")];
        let (place, handle) = (rng.choice(places).unwrap(), rng.choice(&handles).unwrap().clone());
        text += &match rng.u8(..4) {
            0 | 1 => {
                handles.push(format!("%loaded{b}.{step}"));
                format!("  %loaded{b}.{step} = load {HANDLE}, ptr {place}\n")
            }
            _ => format!("  store {HANDLE} {handle}, ptr {place}\n"),
        };
    }
    if is_wild {
        text += &detours(b, &mut handles, rng);
    }
    let [yes, no, used] = [(); 3].map(|()| rng.choice(&handles).unwrap());
    text + &format!(
        "  %h{b} = select i1 %odd{b}, {HANDLE} {yes}, {HANDLE} {no}\n  call void @use({HANDLE} {used})\n"
    )
}

/// What [`detours`] calls and stores in.
const HELPERS: &str = "
%Job = type { i32, [2 x %dx.types.Handle], i16 }
@current = internal global %dx.types.Handle undef
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, i32)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
define internal %dx.types.Handle @either(i1 %first, %dx.types.Handle %a, %dx.types.Handle %b) noinline {
  call void @use(%dx.types.Handle %b)
  %chosen = select i1 %first, %dx.types.Handle %a, %dx.types.Handle %b
  ret %dx.types.Handle %chosen
}
define internal void @swap(ptr %place) {
  %old = load %dx.types.Handle, ptr %place
  %new = load %dx.types.Handle, ptr @current
  store %dx.types.Handle %old, ptr @current
  store %dx.types.Handle %new, ptr %place
  ret void
}
define internal void @use_current() {
  %handle = load %dx.types.Handle, ptr @current
  call void @use(%dx.types.Handle %handle)
  ret void
}
";

/// Sends handles through helpers, a global, an array of structs, whole copies and annotations.
fn detours(b: usize, handles: &mut Vec<String>, rng: &mut Rng) -> String {
    let mut text = String::new();
    if b == 0 {
        text += &format!("  %jobs = alloca [3 x %Job]\n  store {HANDLE} %made0, ptr @current\n");
        text += &format!(
            "  %half = insertvalue %Job zeroinitializer, {HANDLE} %made0, 1, 0\n  %job = insertvalue %Job %half, {HANDLE} %made0, 1, 1\n"
        );
        for job in 0..3 {
            text += &format!(
                "  %job{job} = getelementptr [3 x %Job], ptr %jobs, i32 0, i32 {job}\n  store %Job %job, ptr %job{job}\n"
            );
        }
    }
    text += &format!("  %mine{b} = getelementptr [3 x %Job], ptr %jobs, i32 0, i32 %i{b}\n");
    for step in 0..rng.u8(..4) {
        let [x, y] = [(); 2].map(|()| rng.choice(&*handles).unwrap().clone());
        let (new, job, member) = (format!("%wild{b}.{step}"), rng.u8(..3), rng.u8(..2));
        let place = format!("  {new}.at = getelementptr %Job, ptr %mine{b}, i32 0, i32 1, i32 {member}\n");
        let code = match rng.u8(..10) {
            0 => format!("  {new} = call {HANDLE} @either(i1 %odd{b}, {HANDLE} {x}, {HANDLE} {y})\n"),
            1 => format!("  call void @swap(ptr {})\n  call void @use_current()\n", rng.choice(["%s0.slot", &format!("%any{b}")]).unwrap()),
            2 => format!("{place}  store {HANDLE} {x}, ptr {new}.at\n"),
            3 | 4 => format!("{place}  {new} = load {HANDLE}, ptr {new}.at\n"),
            5 => format!("  call void @llvm.memcpy.p0.p0.i32(ptr %job{job}, ptr %mine{b}, i32 24, i1 false)\n"),
            6 => format!(
                "  {new}.a = load %Job, ptr %mine{b}\n  {new}.b = insertvalue %Job {new}.a, {HANDLE} {x}, 1, {member}
  {new}.c = select i1 %odd{b}, %Job {new}.a, %Job {new}.b\n  {new} = extractvalue %Job {new}.c, 1, 0\n"
            ),
            7 => format!("  {new} = call {HANDLE} @dx.op.annotateHandle(i32 216, {HANDLE} {x}, i32 {member})\n"),
            8 => format!("  {new}.at = select i1 %odd{b}, ptr %s1.slot, ptr %e2\n  {new} = load {HANDLE}, ptr {new}.at\n"),
            _ => format!("  call void @use({HANDLE} {x})\n  call void @use({HANDLE} {x})\n  call void @both({HANDLE} {x}, {HANDLE} {y})\n"),
        };
        handles.extend(code.contains(&format!("{new} = ")).then_some(new));
        text += &code;
    }
    text
}

/// Returns the module before and after.
fn check(name: &str, ranges: u32, passes: &str) -> Vec<[String; 2]> {
    let (runtime, is_wild) = (runtime(), passes.contains("dispatch"));
    let module = |mut rng: Rng| {
        let functions: String =
            (0..FUNCTIONS).map(|number| function(number, ranges, is_wild, &mut rng)).collect();
        let (inside, helpers) = if is_wild { ("ptr", HELPERS) } else { ("i64", "") };
        let source = format!(
            "{HANDLE} = type {{ {inside} }}\n{helpers}{functions}declare void @both({HANDLE}, {HANDLE})\ndeclare i32 @visit(i32, i32, i32)\ndeclare void @use({HANDLE})
declare {HANDLE} @dx.op.createHandle(i32, i8, i32, i32, i1 zeroext)\n"
        );
        let output = opt(passes, &source);
        let [before, after] = [&source, &output].map(|module| execute(module, &runtime));
        // A constant index needs no flag.
        let keeps = |(old, new): (&str, &str)| {
            let is_constant =
                CONSTANTS.contains(&(old.split(' ').next().unwrap().parse::<u32>().unwrap() % 1000));
            old == new
                || old.replace(" 0", " 1") == new
                || (is_wild && is_constant && old.replace(" 1", " 0") == new)
        };
        if before.lines().count() != after.lines().count() || !before.lines().zip(after.lines()).all(keeps) {
            fail(&source, "a use gets another handle, or loses its non-uniform flag");
        }
        assert_unchanged(if is_wild { "gpu-dispatch-resources" } else { "gpu-normalize-handles" }, &output);
        [source, output]
    };
    cases(name, 2).map(module).collect()
}

#[test]
fn handles_of_one_resource_always_merge() {
    for [_, output] in check("one resource", 1, "gpu-normalize-handles<strict>,verify<gpu-handles>") {
        let tables = output.matches("alloca [1024 x i32]").count();
        assert!(
            tables > 0
                && output.matches("alloca").count() == tables
                && !output.contains(&format!("phi {HANDLE}"))
        );
    }
}

#[test]
fn other_slots_stay_after_reg2mem() {
    for [source, output] in
        check("reg2mem", 1, "function(reg2mem),gpu-normalize-handles<strict>,verify<gpu-handles>")
    {
        assert!(!output.contains(&format!("alloca {HANDLE}")));
        assert_eq!(
            output.matches("alloca i32").count(),
            opt("function(reg2mem)", &source).matches("alloca i32").count()
        );
    }
}

#[test]
fn handles_of_two_resources_gain_no_phi() {
    for [source, output] in check("two resources", 2, "gpu-normalize-handles") {
        let names = |module: &str| {
            module
                .lines()
                .filter(|line| line.contains(&format!("phi {HANDLE}")))
                .all(|line| line.starts_with("  %merged"))
        };
        assert!(names(&output) && output.matches("alloca").count() < source.matches("alloca").count());
    }
}

#[test]
fn every_choice_is_dispatched() {
    for before in ["", "gpu-normalize-handles<no-warn>,", "default<O1>,"] {
        let passes = format!("{before}gpu-dispatch-resources<limit=4096>,verify<gpu-handles><no-memory>");
        for [_, output] in check(&passes, 3, &passes) {
            // Each operand comes straight from a creation.
            assert!(!output.contains(&format!("insertvalue {HANDLE}")) && !output.contains("@either"));
        }
    }
}
