//! Times passes and compilers, weighs the process that runs them, and counts what they add.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::tools::{opt, opt_command, run, under};

/// What LLVM's own GPU back ends run to structurize.
pub const CHAIN: &str = "function(lower-switch,fix-irreducible,unify-loop-exits,structurizecfg)";

pub const INSTCOMBINE: &str = "instcombine<no-verify-fixpoint>";

pub const ANALYSES: &str = "function(require<domtree>,require<postdomtree>,require<loops>)";

const RUNS: usize = 5;
/// A run that takes longer is stopped, and counts as this long.
pub const PATIENCE: f64 = 20.0;

#[derive(Clone, Copy)]
pub struct Cost {
    /// In passes and analyses, by `-time-passes`. Reading and writing the module do not count.
    pub seconds: f64,
    /// Peak memory, the module's included, above that of `opt` on an empty one.
    pub megabytes: f64,
}

/// The best of several runs, or of one if it is slow.
pub fn cost(passes: &str, source: &str) -> Cost {
    let mut best = once(passes, source);
    for _ in (1..RUNS).take_while(move |_| best.seconds < 2.0) {
        best.seconds = best.seconds.min(once(passes, source).seconds);
    }
    Cost { megabytes: best.megabytes - once("no-op-module", "").megabytes, ..best }
}

fn once(passes: &str, source: &str) -> Cost {
    let mut command =
        under(&["time", "-f", "peak %M", "timeout", &PATIENCE.to_string()], &opt_command(passes, source));
    let outcome =
        run(command.args(["-disable-output", "-disable-verify", "-time-passes"]), source.as_bytes());
    let (report, is_late) = match outcome {
        Ok(output) => (String::from_utf8_lossy(&output.stderr).into_owned(), false),
        Err(report) if report.contains("exit status: 124") => (report, true),
        Err(report) => panic!("{passes}: {report}"),
    };
    let totals =
        report.split("execution timing report").skip(1).filter_map(|part| number_after(part, "seconds ("));
    Cost {
        seconds: if is_late { PATIENCE } else { totals.sum() },
        megabytes: number_after(&report, "peak ").expect("GNU time reports the peak") / 1024.0,
    }
}

/// The instructions that the processor runs for the passes. Unlike the time, they do not depend on its caches.
pub fn instructions(passes: &str, source: &str) -> f64 {
    let count = |passes: &str| {
        let counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"];
        let mut command = under(&counter, &opt_command(passes, source));
        let output = run(command.args(["-disable-output", "-disable-verify"]), source.as_bytes()).unwrap();
        number_after(&String::from_utf8_lossy(&output.stderr).replace(',', ""), "refs:")
            .expect("it reports the count")
    };
    count(passes) - count("no-op-module")
}

/// The least of several runs, with all processes that the command starts. `None` if it fails.
pub fn processor_seconds(command: &Command) -> Option<f64> {
    let mut timed = under(&["bash", "-c", "TIMEFORMAT='user %3U system %3S'; time \"$@\"", "bash"], command);
    let mut once = |_| {
        let report = String::from_utf8(run(&mut timed, b"").ok()?.stderr).unwrap();
        let last = report.lines().last()?;
        Some(number_after(last, "user ")? + number_after(last, "system ")?)
    };
    (0..RUNS).map(&mut once).try_fold(f64::MAX, |least, time| Some(least.min(time?)))
}

pub fn number_after(text: &str, mark: &str) -> Option<f64> {
    text.split_once(mark)?.1.split_whitespace().next()?.parse().ok()
}

/// Blocks, phis and instructions.
pub fn totals(module: &str) -> [f64; 3] {
    let text = format!("\n{module}");
    let bodies = text.split("\ndefine ").skip(1).map(|rest| rest.split_once("\n}").unwrap().0);
    let lines: Vec<&str> = bodies.flat_map(|body| body.lines().skip(1)).collect();
    let is_label = |line: &str| !line.is_empty() && !line.starts_with(' ');
    // A switch goes on over several lines.
    let is_instruction =
        |line: &str| line.strip_prefix("  ").is_some_and(|rest| !rest.starts_with([' ', ']']));
    let tests: [&dyn Fn(&str) -> bool; 3] = [&is_label, &|line| line.contains(" = phi "), &is_instruction];
    tests.map(|test| lines.iter().filter(|line| test(line)).count() as f64)
}

/// By what factors the passes multiply the [`totals`] of all these modules.
pub fn growth(passes: &str, modules: &[String]) -> String {
    // An entry block without a name has no label.
    let after = |passes: &str| {
        let pipeline = format!("{passes},function(instnamer)");
        totals(&modules.iter().map(|module| opt(&pipeline, module)).collect::<String>())
    };
    let (before, after) = (after("no-op-module"), after(passes));
    [0, 1, 2].map(|kind| format!("{:.2}", after[kind] / before[kind])).join(", ")
}

pub fn heading(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn folder(variable: &str) -> PathBuf {
    std::env::var_os(variable).expect("ci/bench names the inputs").into()
}

pub fn files(folder: &Path, suffix: &str) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.to_string_lossy().ends_with(suffix));
    files.sort();
    files
}
