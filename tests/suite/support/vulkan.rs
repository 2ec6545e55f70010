//! Compiles HLSL, and runs SPIR-V on a Vulkan driver. The driver gets a process of its own, under the usual caps.

use std::path::Path;
use std::process::Command;

use super::tools::{LLVM_VERSION, PLUGIN, ROOT, llvm, llvm_at_least, run};

/// The size of every test's workgroup. A driver's waves must be at least as wide.
pub const LANES: usize = 8;

#[derive(Clone)]
pub struct Buffer {
    pub binding: u32,
    pub is_uniform: bool,
    pub words: Vec<u32>,
}

impl Buffer {
    pub fn storage(binding: u32, words: Vec<u32>) -> Self {
        Self { binding, is_uniform: false, words }
    }
}

/// Stock clang, for a compute shader on Vulkan.
pub fn hlsl_compiler() -> Command {
    let mut clang = llvm("clang");
    clang.args("--driver-mode=dxc -T cs_6_5 -spirv -fspv-target-env=vulkan1.3".split(' '));
    clang.args(["-Vd", "-fno-crash-diagnostics", "-Wno-everything"]);
    // `ci/setup` puts the headers of 23 where clang finds them.
    if !llvm_at_least(23) {
        let headers = std::env::var("HLSL_HEADERS").expect("ci/suite says where the headers are");
        clang.args(["-Xclang", &format!("-isystem{headers}")]);
    }
    clang
}

/// As the front end leaves it.
pub fn hlsl_to_ir(source: &str) -> String {
    let file = tempfile::Builder::new().suffix(".hlsl").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    String::from_utf8(run(hlsl_compiler().arg("-fcgl").arg(file.path()), b"").unwrap().stdout).unwrap()
}

/// For a compute shader on Vulkan.
pub fn gpu_clang() -> Command {
    let mut command = Command::new(Path::new(ROOT).join("gpu-clang"));
    command
        .env("LLVM_VERSION", LLVM_VERSION)
        .args("-spirv -T cs_6_5 -fspv-target-env=vulkan1.3 -no-warnings".split(' '));
    command
}

/// By clang's own command line, with the plugin loaded.
pub fn compile_hlsl(source: &str, options: &[&str]) -> Result<Vec<u8>, String> {
    let mut clang = hlsl_compiler();
    clang.args(["-Xclang", &format!("-fpass-plugin={}", *PLUGIN)]);
    compile_with(clang, source, options)
}

pub fn compile_with(mut compiler: Command, source: &str, options: &[&str]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["shader.hlsl", "shader.spv"].map(|name| folder.path().join(name));
    std::fs::write(&input, source).unwrap();
    run(compiler.args(options).arg(input).arg("-Fo").arg(&output), b"")?;
    Ok(std::fs::read(output).unwrap())
}

/// Leaves what the shader wrote in the buffers.
pub fn dispatch(spirv: &[u8], groups: u32, buffers: &mut [Buffer]) -> Result<(), String> {
    dispatch_with(spirv, &[], groups, buffers)
}

/// The options are those of `run-shader`.
pub fn dispatch_with(
    spirv: &[u8],
    options: &[&str],
    groups: u32,
    buffers: &mut [Buffer],
) -> Result<(), String> {
    let mut runner = Command::new(Path::new(&*PLUGIN).with_file_name("examples/run-shader"));
    runner.args(["/dev/stdin", "--groups", &groups.to_string()]).args(options);
    for Buffer { binding, is_uniform, words } in buffers.iter() {
        runner.arg(if *is_uniform { "--uniform" } else { "--storage" });
        runner.args([binding].into_iter().chain(words).map(u32::to_string));
    }
    let output = String::from_utf8(run(&mut runner, spirv)?.stdout).unwrap();
    assert_eq!(output.lines().count(), buffers.len());
    for (buffer, line) in buffers.iter_mut().zip(output.lines()) {
        buffer.words = line.split(' ').map(|word| word.parse().unwrap()).collect();
    }
    Ok(())
}
