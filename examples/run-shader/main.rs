//! Runs a compute or pixel shader over buffers of numbers, and prints each buffer on a line.
//!
//! ```text
//! run-shader shader.spv 3 1 4 1 5 9 2 6                            one storage buffer, at binding 0
//! run-shader shader.spv --groups 2 --uniform 0 8 --storage 1 3 1 4
//! run-shader sum.spv --kernel sum --constant 0 4 3 1 4 1           a kernel, in a workgroup of four
//! run-shader blur.spv --kernel blur --launch images.json           one with images; it prints each row of pixels
//! run-shader pixel.spv --vertex points.spv --groups 5 0 0          five points, in a target one pixel large
//! run-shader pixel.spv --vertex mesh.spv --scene scene.json        a scene; it prints each row of pixels of each target
//! ```

mod draw;
mod launch;
mod resources;
mod scene;
mod vulkan;

use std::process::ExitCode;

use ash::vk::DescriptorType;
use vulkan::{Buffer, Entry, Gpu};

const USAGE: &str = "usage: run-shader SHADER.spv [--vertex SHADER.spv [--scene FILE]] [--kernel NAME [--launch FILE]] [--constant ID VALUE]... [--groups COUNT] [NUMBER...] [--storage|--uniform BINDING NUMBER...]...";

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("run-shader: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().ok_or(USAGE)?;
    let parse = |number: String| number.parse::<u32>().map_err(|error| format!("{number}: {error}"));
    let read = |path: String| std::fs::read(&path).map_err(|error| format!("{path}: {error}"));
    let (mut groups, mut buffers, mut vertex, mut scene) = (1, Vec::new(), None, None);
    let mut entry = Entry { name: c"main".to_owned(), constants: Vec::new() };
    let mut images: Option<launch::Launch> = None;
    while let Some(argument) = arguments.next() {
        let mut value = || parse(arguments.next().ok_or(USAGE)?);
        let buffer = |kind, binding| Buffer { binding, kind, words: Vec::new() };
        match &argument[..] {
            "--groups" => groups = value()?,
            "--constant" => entry.constants.push([value()?, value()?]),
            "--kernel" => entry.name = std::ffi::CString::new(arguments.next().ok_or(USAGE)?)?,
            "--launch" => images = Some(serde_json::from_slice(&read(arguments.next().ok_or(USAGE)?)?)?),
            "--vertex" => vertex = Some(read(arguments.next().ok_or(USAGE)?)?),
            "--scene" => scene = Some(serde_json::from_slice(&read(arguments.next().ok_or(USAGE)?)?)?),
            "--storage" => buffers.push(buffer(DescriptorType::STORAGE_BUFFER, value()?)),
            "--uniform" => buffers.push(buffer(DescriptorType::UNIFORM_BUFFER, value()?)),
            _ => {
                buffers.extend(buffers.is_empty().then(|| buffer(DescriptorType::STORAGE_BUFFER, 0)));
                buffers.last_mut().expect("there is one").words.push(parse(argument)?);
            }
        }
    }
    if (buffers.is_empty() && scene.is_none() && images.is_none())
        || buffers.iter().any(|buffer| buffer.words.is_empty())
    {
        return Err(USAGE.into());
    }

    let spirv = read(path)?;
    let gpu = Gpu::open()?;
    eprintln!("running on {}, with {} lanes", gpu.name, gpu.subgroup_size);
    if let Some(scene) = scene {
        let targets = draw::draw(&gpu, &scene, [&vertex.ok_or(USAGE)?, &spirv])?;
        print_targets(&targets, scene.size);
        return Ok(());
    }
    if let Some(images) = images {
        print_targets(&[launch::launch(&gpu, &images, &entry, &spirv)?], images.size);
        return Ok(());
    }
    gpu.run(&spirv, &entry, vertex.as_deref(), groups, &mut buffers)?;
    for buffer in buffers {
        println!("{}", buffer.words.iter().map(u32::to_string).collect::<Vec<_>>().join(" "));
    }
    Ok(())
}

/// Each number is rounded to three decimals, as drivers differ in the last bits.
fn print_targets(targets: &[Vec<f32>], [width, height]: [u32; 2]) {
    for (number, target) in targets.iter().enumerate() {
        let rounded = Vec::from_iter(
            target.iter().map(|channel| ((channel * 1000.0).round() / 1000.0 + 0.0).to_string()),
        );
        let pixels = Vec::from_iter(
            rounded.chunks(target.len() / (width * height) as usize).map(|pixel| pixel.join(" ")),
        );
        pixels.chunks(width as usize).for_each(|row| println!("target {number}: {}", row.join(" | ")));
    }
}
