//! Runs one workgroup of a compute shader over a buffer of numbers, and prints the buffer.
//!
//! ```text
//! cargo run --example run-shader -- shader.spv 3 1 4 1 5 9 2 6
//! ```

mod vulkan;

use std::process::ExitCode;

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("run-shader: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (path, numbers) = arguments
        .split_first()
        .filter(|(_, rest)| !rest.is_empty())
        .ok_or("usage: run-shader SHADER.spv NUMBER...")?;
    let spirv = std::fs::read(path).map_err(|error| format!("{path}: {error}"))?;
    let parse = |number: &String| number.parse().map_err(|error| format!("{number}: {error}"));
    let mut words = numbers.iter().map(parse).collect::<Result<Vec<u32>, _>>()?;
    let mut gpu = vulkan::Gpu::open()?;
    eprintln!("running on {}, with {} lanes", gpu.name, gpu.subgroup_size);
    gpu.run(&spirv, &mut words)?;
    println!("{}", words.iter().map(u32::to_string).collect::<Vec<_>>().join(" "));
    Ok(())
}
