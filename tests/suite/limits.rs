//! Each limit of docs/limits.md, from both sides, with little memory, stack and processor time.

use std::process::Command;

use crate::support::tools::{opt, opt_command, run};
use crate::support::{dimensions, scaled};

/// What the passes print. The caps turn runaway growth into a failure, and are far from any normal run.
fn capped(passes: &str, source: &str) -> Result<String, String> {
    let opt = opt_command(passes, source);
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 2000000; ulimit -s 512; ulimit -t 60; exec \"$@\" -disable-output -pass-remarks-missed=gpu", "sh"]);
    run(shell.arg(opt.get_program()).args(opt.get_args()), source.as_bytes())
        .map(|output| String::from_utf8(output.stderr).unwrap())
}

fn assert_refused(passes: &str, source: &str, message: &str) {
    let error = capped(passes, source).unwrap_err();
    assert!(error.contains(message), "{error}");
}

const STRUCTURIZE: &str = "gpu-structurize,verify<gpu-structure>";

#[test]
fn constructs_nest_1023_deep() {
    capped(STRUCTURIZE, &scaled::nested_loops(1023)).unwrap();
    capped(STRUCTURIZE, &scaled::nested_ifs(1023)).unwrap();
    assert_refused(STRUCTURIZE, &scaled::nested_loops(1024), "loops nest more than 1023 deep");
    assert_refused(STRUCTURIZE, &scaled::nested_loops(20_000), "loops nest more than 1023 deep");
    assert_refused(STRUCTURIZE, &scaled::nested_ifs(20_000), "deep, and SPIR-V allows 1023");
}

#[test]
fn long_chains_do_not_nest() {
    for source in [scaled::ladder(5000), scaled::diamonds(30_000)] {
        capped(STRUCTURIZE, &source).unwrap();
        capped("gpu-structurize<form=strict>,verify<gpu-structure><form=strict>", &source).unwrap();
    }
}

#[test]
fn edges_that_all_cross_stay_linear() {
    let growth = |blocks: usize| {
        let source = scaled::crossing(blocks);
        capped(STRUCTURIZE, &source).unwrap();
        opt(STRUCTURIZE, &source).len() as f64 / source.len() as f64
    };
    // Bytes, so that the operands of phis count too. Quadratic output would grow ten times as much.
    let (small, large) = (growth(1000), growth(10_000));
    assert!(large < 1.5 * small && large < 6.0, "the text grows {small} and {large} times");
}

#[test]
fn a_switch_has_16383_cases() {
    capped(STRUCTURIZE, &scaled::switch(16_383)).unwrap();
    assert_refused(STRUCTURIZE, &scaled::switch(16_384), "a switch of 16384 cases, and SPIR-V allows 16383");
}

#[test]
fn the_tracker_gives_up_on_an_exponential_call_tree() {
    let print = "print<gpu-resources><callee=use>";
    assert_eq!(capped(print, &scaled::helpers(20_000, 1, true)).unwrap().matches("= @k:%a").count(), 20_000);
    assert_eq!(capped(print, &scaled::image_slots(20_000)).unwrap().matches("= %a").count(), 20_000);
    assert_eq!(capped(print, &scaled::helpers(40, 2, false)).unwrap().matches("= @k:%a").count(), 40);
    assert!(
        capped(print, &scaled::helpers(40, 2, true))
            .unwrap()
            .contains("unknown: the tracker's budget is spent")
    );
}

#[test]
fn an_answer_lists_64_sources() {
    let answer = |count: usize| {
        let selects: String =
            (1..count).map(|n| format!("  %v{n} = select i1 %c, i32 %v{}, i32 {n}\n", n - 1)).collect();
        let source = format!(
            "declare void @use(i32)\ndefine void @k(i1 %c, i32 %v0) {{\n{selects}  call void @use(i32 %v{})\n  ret void\n}}\n",
            count - 1
        );
        capped("print<gpu-resources><callee=use>", &source).unwrap()
    };
    assert!(answer(64).ends_with("i32 63\n"));
    assert!(answer(65).ends_with("unknown: it has more than 64 possible sources\n"));
}

#[test]
fn a_slot_holds_1024_handles() {
    let source = |count: u64| {
        format!(
            "%dx.types.Handle = type {{ i64 }}\ndefine void @f() {{\n  %s = alloca [{count} x %dx.types.Handle]\n  ret void\n}}\n"
        )
    };
    let stays = |count| opt("gpu-normalize-handles", &source(count)).contains("alloca");
    assert!(!stays(1024) && stays(1025));
    capped("gpu-normalize-handles", &source(1 << 40)).unwrap();
}

#[test]
fn the_other_passes_have_no_limit_of_size() {
    capped("gpu-normalize-handles,verify<gpu-handles>", &scaled::handle_slots(10_000)).unwrap();
    capped("gpu-ray-regions,verify<gpu-ray-regions>", &scaled::rays(20_000)).unwrap();
    capped("gpu-interlock,verify<gpu-interlock>", &scaled::ordered(20_000)).unwrap();
    capped("gpu-promote-bools,verify<gpu-bools>", &scaled::bool_phis(100_000)).unwrap();
    capped("gpu-promote-bools,verify<gpu-bools>", &scaled::bool_nest(20_000)).unwrap();
    capped(POINTERS, &scaled::byte_offsets(20_000)).unwrap();
    capped(TYPES, &scaled::wide_arithmetic(20_000, 33)).unwrap();
}

#[test]
fn no_dimension_of_the_input_outgrows_the_caps() {
    for &(passes, dimension, size, generate) in dimensions::all() {
        capped(passes, &generate(size)).unwrap_or_else(|error| panic!("{passes}, {dimension}: {error}"));
    }
}

const POINTERS: &str = "gpu-lower-pointers,verify<gpu-pointers>";
const TYPES: &str = "gpu-legalize-types,verify<gpu-types>";

#[test]
fn an_accessed_type_nests_255_deep() {
    let source = |depth: usize| {
        let levels = String::from_iter((1..depth).map(|n| format!("%T{n} = type {{ %T{} }}\n", n + 1)));
        format!(
            "{levels}%T{depth} = type {{ i32 }}\n@v = external global %T1\ndefine void @f() {{\n  store i32 1, ptr @v\n  ret void\n}}\n"
        )
    };
    capped(POINTERS, &source(255)).unwrap();
    assert_refused(POINTERS, &source(256), "nests over 255 deep");
    assert_refused(POINTERS, &source(1000), "nests over 255 deep");
}

#[test]
fn a_whole_value_has_65536_members_and_a_copy_any_number() {
    let source = |count: u64, body: &str| {
        format!(
            "%A = type [{count} x i32]\n@a = external global %A\n@b = external global %A
define void @f(%A %x) {{\n  {body}\n  ret void\n}}\n"
        )
    };
    capped(POINTERS, &source(65_536, "store %A %x, ptr @a")).unwrap();
    assert_refused(POINTERS, &source(65_537, "store %A %x, ptr @a"), "has over 65536 members");
    capped(POINTERS, &source(1 << 28, "%v = load %A, ptr @a\n  store %A %v, ptr @b")).unwrap();
}

#[test]
fn a_pointer_is_into_256_objects() {
    capped(POINTERS, &scaled::pointer_choice(256)).unwrap();
    assert_refused(POINTERS, &scaled::pointer_choice(257), "over 256 pointers");
    assert_refused(POINTERS, &scaled::pointer_choice(20_000), "over 256 pointers");
}

#[test]
fn an_integer_has_1024_bits_and_a_vector_4096_lanes() {
    capped(TYPES, &scaled::wide_arithmetic(2, 1024)).unwrap();
    assert_refused(TYPES, &scaled::wide_arithmetic(2, 1025), "the target has no i1025");
    let vector = |lanes: u32| {
        format!(
            "%V = type <{lanes} x i32>\n@v = external global %V
define void @f() {{\n  %a = load %V, ptr @v\n  %b = add %V %a, %a\n  store %V %b, ptr @v\n  ret void\n}}\n"
        )
    };
    capped(TYPES, &vector(4096)).unwrap();
    assert_refused(TYPES, &vector(4097), "the target has no <4097 x i32>");
}

#[test]
fn no_simd32_searches_10_000_functions() {
    capped("gpu-ray-regions<no-simd32>", &dimensions::ray_functions(10_000)).unwrap();
    assert_refused(
        "gpu-ray-regions<no-simd32>",
        &dimensions::ray_functions(10_001),
        "at most 10000 functions",
    );
}
