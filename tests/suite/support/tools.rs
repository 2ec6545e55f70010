//! Runs `opt` and other programs.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const LLVM_VERSION: &str = env!("GPU_LEGALIZE_LLVM_MAJOR");

pub static PLUGIN: LazyLock<String> = LazyLock::new(|| {
    let mut command = Command::new(Path::new(ROOT).join("gpu-opt"));
    let path = run(command.arg("--print-plugin").env("LLVM_VERSION", LLVM_VERSION), b"").unwrap();
    String::from_utf8(path.stdout).unwrap().trim_end().to_owned()
});

pub fn llvm_at_least(major: u32) -> bool {
    LLVM_VERSION.parse::<u32>().unwrap() >= major
}

/// A tool of the LLVM that the plugin is built for.
pub fn llvm(tool: &str) -> Command {
    let mut command = Command::new(Path::new(env!("GPU_LEGALIZE_LLVM_BIN")).join(tool));
    if !llvm_at_least(15) {
        command.arg("-opaque-pointers");
    }
    command
}

pub fn opt_command(passes: &str) -> Command {
    let mut command = llvm("opt");
    command.args(["-load-pass-plugin", &PLUGIN, &format!("-passes={passes}")]);
    command
}

/// The output of a program that succeeds, or its messages.
pub fn run(command: &mut Command, input: &[u8]) -> Result<std::process::Output, String> {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        piped.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}; ci/setup installs it"));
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
    run(opt_command(passes).arg("-S"), source.as_bytes())
        .map(|output| String::from_utf8(output.stdout).unwrap())
}

pub fn opt(passes: &str, source: &str) -> String {
    try_opt(passes, source).unwrap_or_else(|error| super::fail(source, &format!("{passes}: {error}")))
}

/// Checks that the passes leave the module as it is, and tell LLVM so.
pub fn assert_unchanged(passes: &str, source: &str) {
    if opt(passes, source) != opt("no-op-module", source) {
        super::fail(source, &format!("{passes} changed it"));
    }
    let pipeline = format!("function(require<domtree>),{passes}");
    let log = run(opt_command(&pipeline).args(["-disable-output", "-debug-pass-manager"]), source.as_bytes())
        .unwrap();
    if String::from_utf8_lossy(&log.stderr).contains("Invalidating") {
        super::fail(source, &format!("{passes} did not preserve the analyses"));
    }
}

pub fn validate_spirv(binary: &[u8]) -> Result<(), String> {
    run(Command::new("spirv-val").args(["--target-env", "vulkan1.3", "-"]), binary).map(drop)
}
