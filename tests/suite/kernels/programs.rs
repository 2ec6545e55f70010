//! Whole programs, each beside the same source on the CPU.

use std::path::Path;
use std::process::Command;

use super::{compile, compile_opencl, launch};
use crate::support::tools::{ROOT, llvm, run};
use crate::support::{cases, keep};

fn text(command: &mut Command, input: &str) -> String {
    String::from_utf8(run(command, input.as_bytes()).unwrap().stdout).unwrap()
}

fn words(text: &str) -> Vec<u32> {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

fn spaced(words: &[u32]) -> String {
    Vec::from_iter(words.iter().map(u32::to_string)).join(" ")
}

/// Reads 64 words, runs `KERNEL` for 8 invocations, and prints 64 words.
const HOST: &str = r#"
    int scanf(const char *, ...), printf(const char *, ...);
    void KERNEL(unsigned *, unsigned *);
    static _Alignas(64) unsigned in[64], out[64];
    static unsigned long id;
    unsigned long _Z13get_global_idj(unsigned dimension) { return id; }
    int main(void) {
      for (int i = 0; i < 64; i++) scanf("%u", in + i);
      for (; id < 8; id++) KERNEL(out, in);
      for (int i = 0; i < 64; i++) printf("%u ", out[i]);
    }"#;

#[test]
fn pointers_of_opencl_c_mean_what_they_do_on_the_cpu() {
    let folder = tempfile::tempdir().unwrap();
    let [object, program] = ["kernels.o", "host"].map(|name| folder.path().join(name));
    let file = Path::new(ROOT).join("tests/kernels/pointers.cl");
    let flags = ["-cl-std=CL2.0", "-fno-strict-aliasing", "-fPIC", "-w", "-O0", "-c", "-o"];
    text(llvm("clang").args(flags).arg(&object).arg(&file), "");
    let modules = ["-O0", "-O2"].map(|level| compile(&file, &["-cl-std=CL2.0", level]).unwrap());

    let source = std::fs::read_to_string(&file).unwrap();
    let kernels =
        Vec::from_iter(source.lines().filter_map(|line| line.strip_prefix("KERNEL(")?.split(')').next()));
    assert!(kernels.len() > 8);
    for kernel in kernels {
        // A kernel's own symbol has a device's calling convention.
        let mut link = Command::new("c++");
        link.arg(format!("-DKERNEL=__clang_ocl_kern_imp_{kernel}")).arg(&object);
        text(link.args(["-xc", "-", "-o"]).arg(&program), HOST);
        compare(&program, kernel, &modules);
    }
}

/// `program` is [`HOST`], linked with the kernel.
fn compare(program: &Path, kernel: &str, modules: &[Vec<u8>]) {
    for mut rng in cases(kernel, 1) {
        let input = Vec::from_iter((0..64).map(|_| rng.u32(..)));
        let expected = words(&text(&mut Command::new(program), &spaced(&input)));
        for spirv in modules {
            assert_eq!(launch(spirv, kernel, 8, [vec![0; 64], input.clone()])[0], expected, "{kernel}");
        }
    }
}

#[test]
fn a_restrict_pointer_sees_what_another_invocation_wrote_before_a_barrier() {
    let spirv = compile_opencl(
        "kernel void k(global int *restrict data) {
           int own = get_local_id(0), before = data[0];
           barrier(CLK_GLOBAL_MEM_FENCE);
           if (own == 0) data[0] = 5;
           barrier(CLK_GLOBAL_MEM_FENCE);
           data[1 + own] = data[0] - before;
         }",
    );
    assert_eq!(launch(&spirv, "k", 2, [vec![1, 0, 0]]), [[5, 4, 4]]);
}

#[test]
fn a_root_is_the_nearest_number_on_request() {
    let file = keep("kernel void k(global float *x) { x += get_global_id(0); *x = sqrt(*x); }", ".cl");
    let spirv = compile(&file, &["-cl-fp32-correctly-rounded-divide-sqrt"]).unwrap();
    for mut rng in cases("roots", 1) {
        let input = Vec::from_iter((0..256).map(|_| rng.u32(1 << 23..255 << 23)));
        let expected = Vec::from_iter(input.iter().map(|&bits| f32::from_bits(bits).sqrt().to_bits()));
        assert_eq!(launch(&spirv, "k", 256, [input]), [expected]);
    }
}

#[test]
fn c_that_was_compiled_for_the_cpu_means_what_it_does_there() {
    let folder = tempfile::tempdir().unwrap();
    let [object, program, ir] = ["kernels.o", "host", "kernels.bc"].map(|name| folder.path().join(name));
    let file = Path::new(ROOT).join("tests/kernels/host.c");
    text(llvm("clang").args(["-fPIC", "-c", "-o"]).arg(&object).arg(&file), "");
    let kernels = ["bytes", "relative_table", "masked", "exact_math", "aliased"];
    let named = kernels.map(|kernel| format!("--kernel={kernel}"));
    let levels: [&[&str]; 2] = [&["-O0"], &["-O2", "-mavx2", "-fno-math-errno"]];
    let modules = levels.map(|level| {
        text(llvm("clang").args(level).args(["-fPIC", "-c", "-emit-llvm", "-o"]).arg(&ir).arg(&file), "");
        compile(&ir, &named.each_ref().map(String::as_str)).unwrap()
    });
    for kernel in kernels {
        let mut link = Command::new("c++");
        text(
            link.arg(format!("-DKERNEL={kernel}")).arg(&object).args(["-xc", "-", "-o"]).arg(&program),
            HOST,
        );
        compare(&program, kernel, &modules);
    }
}

/// Takes a number and a program, and prints what the kernel leaves of the number, also if it panics.
const RUST_HOST: &str = r#"
    #[unsafe(no_mangle)] extern "C" fn get_global_id(_: u32) -> usize { 0 }
    fn main() {
        let words = Vec::from_iter(std::env::args().skip(1).map(|word| word.parse::<u32>().unwrap()));
        for &(mut number) in &words[..8] {
            let evaluate = || stack_machine::evaluate(std::slice::from_mut(&mut number), &words[8..]);
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(evaluate));
            println!("{number}");
        }
    }"#;

#[test]
fn the_rust_example_gives_what_it_does_on_the_cpu() {
    let folder = tempfile::tempdir().unwrap();
    let [bitcode, ir, library, host] =
        ["k.bc", "k.ll", "libstack_machine.rlib", "host"].map(|name| folder.path().join(name));
    let rustc = || {
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition", "2024"]);
        rustc
    };
    let example = Path::new(ROOT).join("examples/rust-kernel/stack_machine.rs");
    let emit =
        format!("--emit=llvm-bc={},llvm-ir={},link={}", bitcode.display(), ir.display(), library.display());
    text(rustc().args(["--crate-type=lib", "-O", "-g", &emit]).arg(example), "");
    text(
        rustc().arg(format!("--extern=stack_machine={}", library.display())).args(["-", "-o"]).arg(&host),
        RUST_HOST,
    );
    let modules = [bitcode, ir].map(|file| compile(&file, &["--kernel", "evaluate"]).unwrap());

    let mut outcomes = [0; 2];
    for (mut rng, spirv) in cases("rust", 12).zip(modules.iter().cycle()) {
        let numbers = Vec::from_iter((0..8).map(|_| rng.u32(..) >> rng.u32(..32) >> 1));
        let mut step = |kinds: std::ops::Range<u32>| rng.u32(kinds) | rng.u32(..3) << 8;
        let program =
            vec![step(0..1), step(0..1), step(0..2), step(0..5), step(2..5), step(2..5), step(0..6)];
        let expected =
            words(&text(Command::new(&host).args(spaced(&[&numbers[..], &program].concat()).split(' ')), ""));
        let lengths = vec![8, 0, program.len() as u32, 0];
        assert_eq!(launch(spirv, "evaluate", 8, [numbers.clone(), program, lengths])[0], expected);
        outcomes[usize::from(expected == numbers)] += 1;
    }
    assert!(!outcomes.contains(&0), "either no program changed its numbers, or each did: {outcomes:?}");
}

/// What a csmith program needs of its header, with the checksum in a buffer.
const CSMITH: &str = r#"
    #include <float.h>
    #include <math.h>
    #include <stdint.h>
    #include "safe_math.h"
    static _Thread_local uint32_t checksum;
    static void transparent_crc(uint64_t value, char *name, int flag) { checksum = checksum * 31 + value + (value >> 32); }
    #define printf(...)
    #define strcmp(...) 1
    #define platform_main_begin()
    #define crc32_gentab()
    #define platform_main_end(...)
    #define main program"#;

#[test]
fn csmith_programs_keep_their_checksums() {
    let folder = tempfile::tempdir().unwrap();
    let [file, native] = ["program.ll", "program"].map(|name| folder.path().join(name));
    let mut compared = 0;
    for mut rng in cases("csmith kernels", 6) {
        let mut csmith = Command::new("sh");
        // In a packed struct, csmith would take the address of a member and forget that it is not aligned.
        let options = "--no-packed-struct --max-funcs 3 --max-array-dim 2 --max-array-len-per-dim 4 --no-argc --no-volatiles";
        csmith
            .args(["-c", &format!("cd \"$0\" && exec csmith {options} --seed {}", rng.u32(..))])
            .arg(folder.path());
        let program = text(&mut csmith, "").replace("#include \"csmith.h\"", CSMITH);
        let source =
            format!("{program}\n#undef main\nvoid run(uint32_t *out) {{ program(); *out = checksum; }}");
        let flags = [
            "-xc",
            "-",
            "-w",
            "-I/usr/include/csmith",
            "-include",
            "limits.h",
            "-DNO_PRINTF",
            "-DSTATIC=static",
        ];
        let flags =
            [&flags[..], &["-DFUNC_NAME(x)=(safe_##x)", "-DUNDEFINED(x)=(x)", "-DLOG_INDEX=", "-DLOG_EXEC="]]
                .concat();

        let main = "\n#undef printf\nint printf(const char *, ...);\nint main() { uint32_t out; run(&out); printf(\"%u\", out); }";
        text(Command::new("c++").args(&flags).arg("-o").arg(&native), &(source.clone() + main));
        let Ok(expected) = run(Command::new("timeout").arg("1").arg(&native), b"") else { continue };
        let ir = text(llvm("clang").args(&flags).args(["-O0", "-S", "-emit-llvm", "-o", "-"]), &source);
        // Each invocation gets its own globals. C itself would let none start with the address of another.
        std::fs::write(&file, ir.replace("= internal global", "= internal thread_local global")).unwrap();
        let level = rng.choice(["-O0", "-O2"]).unwrap();
        let spirv = compile(&file, &["--kernel", "run", level]);
        let spirv =
            spirv.unwrap_or_else(|error| panic!("{} at {level}: {error}", keep(&source, ".c").display()));
        if launch(&spirv, "run", 1, [vec![0]])[0] != words(&String::from_utf8(expected.stdout).unwrap()) {
            panic!("{} has another checksum at {level}", keep(&source, ".c").display());
        }
        compared += 1;
    }
    assert!(compared >= 3, "only {compared} programs ended");
}
