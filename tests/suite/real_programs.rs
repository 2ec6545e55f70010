//! Programs that others wrote or generate: csmith's, which are full of gotos, and darktable's kernels.

use std::path::PathBuf;
use std::process::Command;

use crate::support::tools::{clang, llvm_for, opt, run};
use crate::support::{cases, fail};

fn text(command: &mut Command, input: &str) -> String {
    String::from_utf8(run(command, input.as_bytes()).unwrap().stdout).unwrap()
}

/// The checksum that the program prints, if it ends within this many seconds. Not all of csmith's do.
fn checksum(source: &str, seconds: &str) -> Option<String> {
    let lli = llvm_for("lli", source);
    let mut limited = Command::new("timeout");
    limited.arg(seconds).arg(lli.get_program()).args(lli.get_args()).args(["-O0", "-jit-kind=mcjit"]);
    run(&mut limited, source.as_bytes()).ok().map(|output| String::from_utf8(output.stdout).unwrap())
}

#[test]
fn csmith_programs_keep_their_checksums() {
    let (folder, mut with_gotos) = (tempfile::tempdir().unwrap(), 0);
    for mut rng in cases("csmith", 8) {
        let mut csmith = Command::new("sh");
        // It leaves a file in its working directory.
        csmith.args(["-c", "cd \"$0\" && exec csmith --max-funcs 4 --seed \"$1\""]).arg(folder.path());
        let program = text(csmith.arg(rng.u32(..).to_string()), "");
        let level = rng.choice(["-O0", "-O1"]).unwrap();
        let source = text(
            clang().args("-xc - -w -I/usr/include/csmith -S -emit-llvm -o -".split(' ')).arg(level),
            &program,
        );
        let Some(expected) = checksum(&source, "2") else { continue };
        with_gotos += usize::from(program.contains("goto "));
        for passes in [
            "gpu-legalize<target=all>,verify<gpu-structure>,verify<gpu-bools>",
            "gpu-legalize-types<no-strict>,gpu-structurize<form=strict>,verify<gpu-structure><form=strict>",
        ] {
            if checksum(&opt(passes, &source), "120").as_ref() != Some(&expected) {
                fail(&source, &format!("{passes} changed its checksum"));
            }
        }
    }
    assert!(with_gotos >= 2, "only {with_gotos} programs with a goto ran");
}

#[test]
fn darktable_kernels_pass_every_checker() {
    let folder = std::fs::read_dir(std::env::var("KERNELS").expect("ci/suite names the folder")).unwrap();
    let mut files: Vec<PathBuf> = folder.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "cl"));
    files.sort();
    for mut rng in cases("darktable", 5) {
        let (file, level) = (rng.choice(&files).unwrap(), rng.choice(["-O0", "-O2"]).unwrap());
        let mut compile = clang();
        compile
            .args("-cl-std=CL1.2 -target spir64 -w -S -emit-llvm -o - -I".split(' '))
            .arg(file.parent().unwrap());
        let source = text(compile.arg(level).arg(file), "");
        let checkers = "verify<gpu-structure>,verify<gpu-bools>,verify<gpu-handles>,verify<gpu-resources>";
        let once = opt(&format!("gpu-legalize<target=all>,{checkers}"), &source);
        if opt("gpu-legalize<target=all>", &once) != opt("no-op-module", &once) {
            fail(&source, "a second run changed it");
        }
    }
}
