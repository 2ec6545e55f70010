//! Times passes, weighs the process that runs them, and counts what they add.

use std::process::Command;

use crate::support::tools::{opt, opt_command, run};

/// What LLVM's own GPU back ends run to structurize.
pub const CHAIN: &str = "function(lower-switch,fix-irreducible,unify-loop-exits,structurizecfg)";

pub const INSTCOMBINE: &str = "instcombine<no-verify-fixpoint>";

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
    let opt = opt_command(passes, source);
    let mut command = Command::new("time");
    command
        .args(["-f", "peak %M", "timeout", &PATIENCE.to_string()])
        .arg(opt.get_program())
        .args(opt.get_args());
    let outcome =
        run(command.args(["-disable-output", "-disable-verify", "-time-passes"]), source.as_bytes());
    let (report, is_late) = match outcome {
        Ok(output) => (String::from_utf8_lossy(&output.stderr).into_owned(), false),
        Err(report) if report.contains("exit status: 124") => (report, true),
        Err(report) => panic!("{passes}: {report}"),
    };
    let number_after = |text: &str, mark: &str| -> Option<f64> {
        text.split_once(mark)?.1.split_whitespace().next()?.parse().ok()
    };
    let totals =
        report.split("execution timing report").skip(1).filter_map(|part| number_after(part, "seconds ("));
    Cost {
        seconds: if is_late { PATIENCE } else { totals.sum() },
        megabytes: number_after(&report, "peak ").expect("GNU time reports the peak") / 1024.0,
    }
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
