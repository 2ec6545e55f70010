//! The tables of real programs: darktable's and hashcat's OpenCL kernels, and the HLSL of tests/shaders.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Instant;

use crate::measure::{ANALYSES, CHAIN, INSTCOMBINE, cost, files, folder, growth, heading};
use crate::support::tools::{PLUGIN, ROOT, clang, run};
use crate::support::vulkan::hlsl_compiler;

const AMDGPU: &str = "-target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib";
/// The one kernel of hashcat with much irreducible control flow: it inflates a ZIP entry.
const IRREDUCIBLE: &str = "m17200_a1-pure.cl";
/// Of hashcat's hundreds of kernels, each takes seconds to compile. Every so-manyth is used.
const HASHCAT_STEP: usize = 60;
/// What hashcat defines when it compiles a kernel.
const HASHCAT_MACROS: &str = "KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) LOCAL_MEM_TYPE=1 VENDOR_ID=8 CUDA_ARCH=0 \
    VECT_SIZE=1 DEVICE_TYPE=4 DGST_R0=0 DGST_R1=3 DGST_R2=2 DGST_R3=1 DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 \
    ATTACK_KERN=0 ATTACK_MODE=0 FIXED_LOCAL_SIZE=8";

fn kernel_sets() -> [(&'static str, Vec<PathBuf>); 3] {
    let hashcat = folder("HASHCAT_KERNELS");
    [
        ("darktable", files(&folder("KERNELS"), ".cl")),
        ("hashcat", files(&hashcat, "_a3-optimized.cl").into_iter().step_by(HASHCAT_STEP).collect()),
        ("hashcat's m17200", vec![hashcat.join(IRREDUCIBLE)]),
    ]
}

fn opencl_compiler(file: &Path, target: &str) -> Command {
    let (mut clang, folder) = (clang(), file.parent().unwrap());
    clang.args("-cl-std=CL1.2 -O2 -w -S -o -".split(' ')).args(target.split(' ')).arg("-I").arg(folder);
    if folder == crate::measure::folder("HASHCAT_KERNELS") {
        clang.args(HASHCAT_MACROS.split_whitespace().map(|definition| format!("-D{definition}")));
        clang.arg(format!("-DINCLUDE_PATH={}", folder.display()));
    }
    clang.arg(file);
    clang
}

fn output_of(command: &mut Command) -> String {
    String::from_utf8(run(command, b"").unwrap().stdout).unwrap()
}

/// Each set of programs as IR, after stock clang's optimizer.
static MODULES: LazyLock<Vec<(&str, Vec<String>)>> = LazyLock::new(|| {
    let kernel = |file: &PathBuf| output_of(&mut opencl_compiler(file, "-target spir64 -emit-llvm"));
    let mut sets = kernel_sets().map(|(name, files)| (name, files.iter().map(kernel).collect())).to_vec();
    // No structurizer may make a phi of handles or of pointers here, so these get the passes that come before.
    let shader = |file: &PathBuf| {
        let mut clang = hlsl_compiler();
        clang.env("GPU_LEGALIZE_PASSES", "gpu-dispatch-resources,gpu-lower-pointers");
        clang.args(["-Xclang", &format!("-fpass-plugin={}", *PLUGIN), "-Xclang", "-emit-llvm"]);
        output_of(clang.arg(file))
    };
    let shaders = files(&Path::new(ROOT).join("tests/shaders"), ".hlsl");
    sets.push(("HLSL shaders", shaders.iter().map(shader).collect()));
    sets
});

fn milliseconds(passes: &str, modules: &[String]) -> f64 {
    modules.iter().map(|module| cost(passes, module).seconds * 1e3).sum()
}

/// Our time, the peer's, and their ratio.
fn times(ours: f64, theirs: f64) -> String {
    format!("{ours:.1} | {theirs:.1} | {:.2}", ours / theirs)
}

pub fn structurize() {
    heading(&[
        "Programs",
        "Files",
        "ms",
        "LLVM's chain",
        "Ratio",
        "Share of analyses",
        "Growth",
        "LLVM's chain",
    ]);
    let both = ["gpu-structurize", CHAIN];
    for (name, modules) in MODULES.iter() {
        let growths = both.map(|passes| growth(passes, modules)).join(" | ");
        let [ours, theirs, analyses] =
            [both[0], both[1], ANALYSES].map(|passes| milliseconds(passes, modules));
        println!(
            "| {name} | {} | {} | {:.2} | {growths} |",
            modules.len(),
            times(ours, theirs),
            analyses / ours
        );
    }
}

pub fn types() {
    heading(&["Programs", "ms", "`instcombine`", "Ratio"]);
    for (name, modules) in MODULES.iter() {
        let [ours, theirs] =
            ["gpu-legalize-types<no-strict>", INSTCOMBINE].map(|passes| milliseconds(passes, modules));
        println!("| {name} | {} |", times(ours, theirs));
    }
}

/// The code for gfx1030 from `clang -O2`: without the plugin, with it, and with pipelines that it does not choose.
pub fn amdgpu() {
    heading(&["Kernels", "Pipeline", "Instructions", "VGPRs", "VGPR spills", "SGPR spills", "Seconds"]);
    let others = [Some("gpu-structurize<form=strict>"), None, Some("gpu-structurize<only=cycles>")];
    for ((name, files), other) in kernel_sets().into_iter().zip(others) {
        let row = |pipeline: &str, set_up: &dyn Fn(&mut Command) -> &mut Command| {
            let start = Instant::now();
            let compile = |file: &PathBuf| output_of(set_up(&mut opencl_compiler(file, AMDGPU)));
            let figures = machine_figures(&files.iter().map(compile).collect::<String>());
            println!("| {name} | {pipeline} | {figures} | {} |", start.elapsed().as_secs());
        };
        let load = format!("-fpass-plugin={}", *PLUGIN);
        row("No plugin", &|clang| clang);
        row("The plugin's", &|clang| clang.arg(&load));
        if let Some(passes) = other {
            let pipeline = format!("gpu-drop-tokens,{passes}");
            row(&format!("`{passes}`"), &|clang| clang.arg(&load).env("GPU_LEGALIZE_PASSES", &pipeline));
        }
    }
}

/// Instructions, the most vector registers of any kernel, and the spills of vector and of scalar registers.
fn machine_figures(assembly: &str) -> String {
    let numbers = |key: &'static str| {
        let values = assembly.lines().filter_map(move |line| line.trim().strip_prefix(key));
        values.map(|value| value.trim().parse::<usize>().unwrap())
    };
    let is_instruction =
        |line: &&str| line.strip_prefix('\t').is_some_and(|rest| rest.starts_with(char::is_lowercase));
    let figures = [
        assembly.lines().filter(is_instruction).count(),
        numbers(".vgpr_count:").max().unwrap(),
        numbers(".vgpr_spill_count:").sum(),
        numbers(".sgpr_spill_count:").sum(),
    ];
    figures.map(|figure| figure.to_string()).join(" | ")
}
