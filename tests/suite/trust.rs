//! Input that nobody meant for us: random modules, broken dialects and files as users save them.

use fastrand::Rng;

use crate::support::tools::{ROOT, llvm, llvm_for, opt, opt_command, run};
use crate::support::{cases, fail};

const VERIFIERS: &str = "verify<gpu-handles>,verify<gpu-resources>,verify<gpu-bools>,verify<gpu-ray-regions>,verify<gpu-interlock>,verify<gpu-structure>";
const EXAMPLES: [&str; 10] = [
    "examples/march.ll",
    "examples/blur.ll",
    "examples/handles.ll",
    "examples/blend.ll",
    "examples/shadow.ll",
    "examples/flags.ll",
    "tests/lit/resources/dialects.ll",
    "tests/lit/interlock/resources.ll",
    "tests/lit/handles/merges.ll",
    "tests/lit/structurize/shapes/many-cross-edges.ll",
];

/// The files that this LLVM reads. Version 14 lacks some of clang 16's attributes.
fn examples() -> Vec<String> {
    let texts = EXAMPLES.iter().map(|path| std::fs::read_to_string(format!("{ROOT}/{path}")).unwrap());
    texts.filter(|text| is_valid(text)).collect()
}

fn is_valid(source: &str) -> bool {
    run(llvm_for("opt", source).arg("-disable-output"), source.as_bytes()).is_ok()
}

/// Either the passes succeed and their output verifies, or one of them says why not.
fn survives(passes: &str, source: &str) -> bool {
    let outcome = run(opt_command(passes, source).arg("-disable-output"), source.as_bytes());
    let is_diagnostic = |error: &str| {
        error.contains("exit status: 1")
            && !["internal error", "verify<", "Broken", "broken"].iter().any(|word| error.contains(word))
    };
    match outcome {
        Err(error) if !is_diagnostic(&error) => fail(source, &format!("{passes}: {error}")),
        _ => outcome.is_ok(),
    }
}

#[test]
fn random_modules_come_out_valid() {
    let alone = [
        "gpu-structurize,verify<gpu-structure>",
        "gpu-structurize<form=strict>,verify<gpu-structure><form=strict>",
        "gpu-promote-bools,verify<gpu-bools>",
        "gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>",
        "gpu-normalize-handles,gpu-interlock,gpu-ray-regions",
        "gpu-lower-pointers<no-strict>",
        "gpu-legalize-types<no-strict>",
        "gpu-prepare<target=vulkan>,gpu-legalize<target=vulkan>",
    ];
    for mut rng in cases("stress", 10) {
        let options = [format!("-seed={}", rng.u32(..)), format!("-size={}", rng.u32(50..600))];
        let source = String::from_utf8(run(llvm("llvm-stress").args(options), b"").unwrap().stdout).unwrap();
        // Each stored value also goes to a consumer, so that the tracker has work.
        let consume = |line: &str| match line
            .strip_prefix("  store ")
            .and_then(|rest| rest.rsplit_once(", align")?.0.rsplit_once(", "))
        {
            Some((value, _)) => format!("  call void (...) @use({value})\n{line}\n"),
            None => format!("{line}\n"),
        };
        let source = source.lines().map(consume).collect::<String>() + "declare void @use(...)\n";
        for passes in alone.into_iter().chain([&*format!("gpu-legalize,{VERIFIERS}")]) {
            opt(passes, &source);
            opt(&format!("debugify,{passes}"), &source);
        }
        survives("gpu-promote-bools<vectors=widen>,verify<gpu-bools>", &source);
        survives("gpu-lower-pointers,verify<gpu-pointers>", &source);
        survives("gpu-legalize-types,verify<gpu-types>", &source);
    }
}

/// Swaps numbers for others, constants for `undef`, metadata for other metadata, and callees' names.
fn mutate(source: &str, rng: &mut Rng) -> String {
    const NAMES: [&str; 8] = [
        "dx.op.createHandle",
        "gpu.rayquery.check",
        "gpu.interlock.begin",
        "__translate_sampler_initializer",
        "__builtin_IB_OCL_2d_sample_l",
        "llvm.genx.GenISA.GetBufferPtr",
        "llvm.genx.GenISA.TraceRaySyncProceedHL",
        "llvm.genx.GenISA.RayQueryRelease",
    ];
    let mut words: Vec<String> =
        source.split_inclusive([' ', ',', '(', ')', '{', '}', '\n']).map(str::to_owned).collect();
    for _ in 0..rng.u8(1..5) {
        let is_open = |&index: &usize| {
            ["i32 ", "i8 ", "i1 "].contains(&words[index - 1].as_str()) || words[index].starts_with("!\"")
        };
        let index = rng.choice((1..words.len()).filter(is_open).collect::<Vec<_>>()).unwrap();
        let end = words[index].pop().unwrap();
        let numbers = ["undef", "0", "1", "-1", "57", "69", "160", "180", "216", "217", "218"];
        let choices = if words[index].starts_with('!') {
            &["null", "!{}", "i32 3", "!\"FuncMDMap[\"", "!{null, null}"][..]
        } else {
            &numbers
        };
        words[index] = format!("{}{end}", rng.choice(choices).unwrap());
    }
    let source = words.concat();
    let declared: Vec<&str> = source
        .lines()
        .filter(|line| line.starts_with("declare"))
        .filter_map(|line| Some(line.split_once('@')?.1.split_once('(')?.0))
        .collect();
    match rng.choice(declared).filter(|_| rng.bool()) {
        Some(old) => source.replace(&format!("@{old}("), &format!("@{}(", rng.choice(NAMES).unwrap())),
        None => source,
    }
}

#[test]
fn broken_dialects_get_a_diagnostic_or_count_as_unknown() {
    let mut sources = examples();
    sources.push(opt("gpu-structurize", sources.last().unwrap()));
    let (mut tried, mut accepted) = (0, 0);
    for mut rng in cases("dialects", 150) {
        let source = mutate(rng.clone().choice(&sources).unwrap(), &mut rng);
        if is_valid(&source) {
            tried += 1;
            accepted += usize::from(survives(
                "print<gpu-resources>,gpu-legalize<target=all>,print<gpu-structure>",
                &source,
            ));
            survives("gpu-ray-regions<cover=lifetime;hoist=inner;no-divergent;no-simd32>", &source);
            survives("print<gpu-structure>", &source);
        }
    }
    assert!(accepted > 30 && accepted < tried, "{accepted} of {tried}");
}

#[test]
fn any_parameters_are_taken_or_refused_by_name() {
    let pieces = [
        "form=",
        "strict",
        "no-",
        ";",
        ";",
        "=",
        "<",
        ">",
        "keep=",
        "callee=",
        "target=",
        "all",
        "é",
        " ",
        "\\",
        "divergent",
    ];
    let passes =
        ["gpu-legalize", "gpu-structurize", "gpu-promote-bools", "gpu-ray-regions", "print<gpu-resources>"];
    for mut rng in cases("parameters", 80) {
        let text: String = (0..rng.u8(..5)).map(|_| *rng.choice(&pieces).unwrap()).collect();
        let pass = format!("{}<{text}>", rng.choice(passes).unwrap());
        if let Err(error) = run(opt_command(&pass, "").arg("-disable-output"), b"") {
            assert!(
                error.contains("exit status: 1") && error.contains("invalid parameter"),
                "{pass}: {error}"
            );
        }
    }
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    for source in examples() {
        // Without names, comments and debug info, what is left can be compared.
        let essence = |option: &str, input: &[u8]| {
            let passes = "gpu-legalize<target=all>,strip";
            let output = run(opt_command(passes, &source).arg("-S").args(option.split_whitespace()), input)
                .unwrap_or_else(|error| fail(&source, &error));
            let text = String::from_utf8(output.stdout).unwrap();
            let bodies = text
                .split("\ndefine ")
                .skip(1)
                .flat_map(|function| function.split("\n}").next().unwrap().lines().skip(1));
            bodies
                .map(|line| line.split([';', '!', '#']).next().unwrap().trim_end().to_owned())
                .collect::<Vec<_>>()
        };
        let clean = essence("", source.as_bytes());
        let bitcode = run(&mut llvm_for("opt", &source), source.as_bytes()).unwrap().stdout;
        let quoted = source.replace("%entry", "%\"é \\22\"").replace("\nentry:", "\n\"é \\22\":");
        assert_eq!(essence("", source.replace('\n', "\r\n").as_bytes()), clean);
        assert_eq!(essence("", &bitcode), clean);
        assert_eq!(essence("", quoted.as_bytes()), clean);
        assert_eq!(essence("-discard-value-names", &bitcode), clean);
        assert_eq!(essence("-enable-debugify", source.as_bytes()), clean);
    }
}
