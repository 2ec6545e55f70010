//! Kernels through `gpu-clang --vulkan`, run on lavapipe.

mod builtins;
mod programs;

use std::path::Path;
use std::process::Command;

use crate::support::keep;
use crate::support::tools::{LLVM_VERSION, ROOT, run};
use crate::support::vulkan::{Buffer, dispatch_with};

fn compile(file: &Path, options: &[&str]) -> Result<Vec<u8>, String> {
    let mut command = Command::new(Path::new(ROOT).join("gpu-clang"));
    command.env("LLVM_VERSION", LLVM_VERSION).args(["--vulkan", "-w", "-o", "-"]).args(options).arg(file);
    Ok(run(&mut command, b"")?.stdout)
}

fn compile_opencl(source: &str) -> Vec<u8> {
    let file = keep(source, ".cl");
    let spirv = compile(&file, &[]).unwrap();
    std::fs::remove_file(file).unwrap();
    spirv
}

/// Runs so many invocations, in workgroups of up to 8, and gives the buffers afterwards.
fn launch<const N: usize>(
    spirv: &[u8],
    kernel: &str,
    invocations: usize,
    buffers: [Vec<u32>; N],
) -> [Vec<u32>; N] {
    let size = invocations.min(8);
    let mut bound =
        Vec::from_iter((0..).zip(buffers).map(|(binding, words)| Buffer::storage(binding, words)));
    let options = ["--kernel", kernel, "--constant", "0", &size.to_string()];
    dispatch_with(spirv, &options, (invocations / size) as u32, &mut bound).unwrap();
    std::array::from_fn(|index| std::mem::take(&mut bound[index].words))
}
