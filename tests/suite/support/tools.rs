//! Runs `opt` and other programs.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const LLVM_VERSION: &str = env!("GPU_LEGALIZE_LLVM_MAJOR");

pub static PLUGIN: LazyLock<String> = LazyLock::new(|| {
    let mut command = Command::new(Path::new(ROOT).join("gpu-opt"));
    // It may have to build the plugin, which takes more than `run` allows.
    let path = command
        .arg("--print-plugin")
        .env("LLVM_VERSION", LLVM_VERSION)
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(path.status.success());
    String::from_utf8(path.stdout).unwrap().trim_end().to_owned()
});

pub fn llvm_at_least(major: u32) -> bool {
    LLVM_VERSION.parse::<u32>().unwrap() >= major
}

/// A tool of the LLVM that the plugin is built for.
pub fn llvm(tool: &str) -> Command {
    Command::new(Path::new(env!("GPU_LEGALIZE_LLVM_BIN")).join(tool))
}

/// As [`llvm`], ready for this module. LLVM 14 keeps typed pointers unless it is told otherwise.
pub fn llvm_for(tool: &str, source: &str) -> Command {
    let mut command = llvm(tool);
    if !llvm_at_least(15) && [" ptr ", " ptr,", " ptr)", "(ptr "].iter().any(|word| source.contains(word)) {
        command.arg("-opaque-pointers");
    }
    command
}

/// That of this LLVM, or else the oldest.
pub fn clang() -> Command {
    if Path::new(llvm("clang").get_program()).exists() { llvm("clang") } else { Command::new("clang-14") }
}

/// C as clang emits it at `-O0`, but open to optimization.
pub fn compile_c(source: &str) -> String {
    let mut clang = clang();
    clang.args("-xc - -w -O1 -Xclang -disable-llvm-passes -fno-strict-aliasing -fno-discard-value-names -S -emit-llvm -o -".split(' '));
    String::from_utf8(run(&mut clang, source.as_bytes()).unwrap().stdout).unwrap()
}

/// What the module prints under `lli`, driven by the `main` of a second one.
pub fn execute(source: &str, runtime: &str) -> String {
    let file = tempfile::Builder::new().suffix(".ll").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    let mut lli = llvm_for("lli", source);
    lli.args(["-O0", "-jit-kind=mcjit", "-extra-module"]).arg(file.path());
    let output = run(&mut lli, runtime.as_bytes()).unwrap_or_else(|error| super::fail(source, &error));
    String::from_utf8(output.stdout).unwrap()
}

pub fn opt_command(passes: &str, source: &str) -> Command {
    let mut command = llvm_for("opt", source);
    command.args(["-load-pass-plugin", &PLUGIN, &format!("-passes={passes}")]);
    command
}

/// The command, as the arguments of a program that limits or measures it.
pub fn under(wrapper: &[&str], command: &Command) -> Command {
    let mut whole = Command::new(wrapper[0]);
    whole.args(&wrapper[1..]).arg(command.get_program()).args(command.get_args());
    whole.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    whole
}

/// The output of a program that succeeds, or its messages. It gets 4 GB of address space and five minutes.
pub fn run(command: &mut Command, input: &[u8]) -> Result<std::process::Output, String> {
    let mut capped = under(&["sh", "-c", "ulimit -v 4000000; exec timeout 300 \"$@\"", "sh"], command);
    let piped = capped.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A program that fails early does not read all of its input.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    if output.status.success() {
        return Ok(output);
    }
    Err(format!(
        "{:?}: {}: {}",
        command.get_program(),
        output.status,
        String::from_utf8_lossy(&output.stderr)
    ))
}

pub fn try_opt(passes: &str, source: &str) -> Result<String, String> {
    run(opt_command(passes, source).arg("-S"), source.as_bytes())
        .map(|output| String::from_utf8(output.stdout).unwrap())
}

pub fn opt(passes: &str, source: &str) -> String {
    try_opt(passes, source).unwrap_or_else(|error| super::fail(source, &format!("{passes}: {error}")))
}

/// What the passes print.
pub fn messages(passes: &str, source: &str) -> String {
    let output = run(opt_command(passes, source).arg("-disable-output"), source.as_bytes());
    String::from_utf8(output.unwrap_or_else(|error| super::fail(source, &error)).stderr).unwrap()
}

/// Checks that the passes leave the module as it is, and tell LLVM so.
pub fn assert_unchanged(passes: &str, source: &str) {
    if opt(passes, source) != opt("no-op-module", source) {
        super::fail(source, &format!("{passes} changed it"));
    }
    let pipeline = format!("function(require<domtree>),{passes}");
    let log = run(
        opt_command(&pipeline, source).args(["-disable-output", "-debug-pass-manager"]),
        source.as_bytes(),
    )
    .unwrap();
    if String::from_utf8_lossy(&log.stderr).contains("Invalidating") {
        super::fail(source, &format!("{passes} did not preserve the analyses"));
    }
}

pub fn validate_spirv(binary: &[u8]) -> Result<(), String> {
    run(Command::new("spirv-val").args(["--target-env", "vulkan1.3", "-"]), binary).map(drop)
}
