//! The two programs that the tables of shaders need and no package has. The benchmark starts itself as either.

use std::path::Path;
use std::process::Command;

use ash::vk;

use crate::measure::folder;
use crate::run_shader::{Entry, Gpu};
use crate::support::tools::run;

/// More than any shader here has in an array of buffers.
const DESCRIPTORS: u32 = 64;

/// Acts as one of the programs, if the arguments name one.
pub fn serve(arguments: &[String]) -> bool {
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["dxc", source, "-Fo", module] => compile(source, module),
        ["pipeline", module] => make_pipeline(Path::new(module)),
        _ => return false,
    }
    true
}

fn own_command(program: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg(program);
    command
}

/// dxc, for a compute shader on Vulkan. It takes `FILE -Fo MODULE`.
pub fn dxc() -> Command {
    own_command("dxc")
}

fn compile(source: &str, module: &str) {
    let dxc = hassle_rs::Dxc::new(Some(folder("DXC_LIBRARY"))).unwrap();
    let text = std::fs::read_to_string(source).unwrap();
    let text = dxc.create_library().unwrap().create_blob_with_encoding_from_str(&text).unwrap();
    // With all extensions, it asks for one of NVIDIA's in each module with wave arithmetic.
    let flags = ["-spirv", "-fspv-target-env=vulkan1.3", "-fspv-extension=KHR"];
    let outcome = dxc.create_compiler().unwrap().compile(&text, source, "main", "cs_6_5", &flags, None, &[]);
    let Ok(outcome) = outcome else { std::process::exit(1) };
    std::fs::write(module, outcome.get_result().unwrap().to_vec::<u8>()).unwrap();
}

/// What Mesa's RADV says of its machine code for this module. It compiles for Navi 21, and needs no GPU.
pub fn radv_report(module: &Path) -> String {
    let libraries = folder("RADV_LIBRARIES");
    let manifest = module.with_extension("json");
    let driver =
        serde_json::json!({"library_path": libraries.join("libvulkan_radeon.so"), "api_version": "1.3.0"});
    std::fs::write(&manifest, serde_json::json!({"file_format_version": "1.0.0", "ICD": driver}).to_string())
        .unwrap();
    let mut command = own_command("pipeline");
    command.env("VK_ICD_FILENAMES", manifest).env("LD_LIBRARY_PATH", libraries);
    command.envs([("RADV_FORCE_FAMILY", "navi21"), ("RADV_DEBUG", "shaderstats,nocache")]);
    String::from_utf8(run(command.arg(module), b"").unwrap().stderr).unwrap()
}

fn make_pipeline(module: &Path) {
    let text = String::from_utf8(run(Command::new("spirv-dis").arg(module), b"").unwrap().stdout).unwrap();
    let lines: Vec<Vec<&str>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    let is_uniform = |id: &str| {
        lines.iter().any(|line| matches!(line[..], [it, _, "OpVariable", _, "Uniform"] if it == id))
    };
    let bindings = lines.iter().filter_map(|line| {
        let ["OpDecorate", id, "Binding", binding] = line[..] else { return None };
        let kind = if is_uniform(id) {
            vk::DescriptorType::UNIFORM_BUFFER
        } else {
            vk::DescriptorType::STORAGE_BUFFER
        };
        Some((binding.parse().unwrap(), kind, DESCRIPTORS))
    });
    let gpu = Gpu::open().unwrap();
    let layout = gpu.pipeline_layout(&[gpu.set_layout(&Vec::from_iter(bindings)).unwrap()]).unwrap();
    let entry = Entry { name: c"main".into(), constants: Vec::new() };
    gpu.compute_pipeline(&std::fs::read(module).unwrap(), &entry, layout).unwrap();
}
