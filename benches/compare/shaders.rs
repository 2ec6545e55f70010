//! The tables of `gpu-clang`: its code and its time beside dxc's and stock clang's, and other people's shaders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::{files, folder, heading, number_after, processor_seconds};
use crate::programs::{dxc, radv_report};
use crate::support::tools::{ROOT, run};

const FOR_COMPUTE: [&str; 4] = ["-spirv", "-fspv-target-env=vulkan1.3", "-T", "cs_6_5"];

fn gpu_clang(flags: &[&str]) -> Command {
    let mut command = Command::new(Path::new(ROOT).join("gpu-clang"));
    command.env("LLVM_VERSION", "23").args(flags);
    command
}

fn stock_clang() -> Command {
    let mut command = Command::new(folder("STOCK_CLANG"));
    command.args([
        "--driver-mode=dxc",
        "-Vd",
        "-fno-crash-diagnostics",
        "-fspv-extension=SPV_KHR_16bit_storage",
    ]);
    command.args(FOR_COMPUTE);
    command
}

fn compute_shaders() -> Vec<PathBuf> {
    ["tests/shaders", "benches/shaders"]
        .iter()
        .flat_map(|name| files(&Path::new(ROOT).join(name), ".hlsl"))
        .collect()
}

/// Puts `[loop]` before each loop that starts its line. Counts would mislead where only one compiler unrolls.
fn keep_loops(source: &str) -> String {
    let keep = |line: &str| {
        let is_loop = ["for (", "while (", "do {"].iter().any(|start| line.trim_start().starts_with(start));
        format!("{}{line}\n", if is_loop { "[loop] " } else { "" })
    };
    source.lines().map(keep).collect()
}

/// Instructions, those for the vector ALU, vector registers, and bytes of SPIR-V without names.
fn driver_cost(mut compiler: Command, source: &Path) -> Option<[f64; 4]> {
    let module = source.with_extension("spv");
    run(compiler.arg(source).arg("-Fo").arg(&module), b"").ok()?;
    let report = radv_report(&module);
    let [instructions, vector, registers] =
        ["\nInstructions: ", "\nVALU: ", "\nVGPRs: "].map(|mark| number_after(&report, mark).expect(&report));
    let stripped =
        run(Command::new("spirv-opt").args(["--strip-debug", "-o", "-"]).arg(&module), b"").unwrap();
    Some([instructions, vector, registers, stripped.stdout.len() as f64])
}

pub fn driver() {
    heading(&["Shader", "Instructions", "Over dxc", "Vector instructions", "Registers", "SPIR-V"]);
    let scratch = tempfile::tempdir().unwrap();
    let source = scratch.path().join("shader.hlsl");
    let mut all = Vec::new();
    for shader in compute_shaders() {
        std::fs::write(&source, keep_loops(&std::fs::read_to_string(&shader).unwrap())).unwrap();
        let Some(theirs) = driver_cost(dxc(), &source) else { continue };
        let ours = driver_cost(gpu_clang(&FOR_COMPUTE), &source).expect("we compile all that dxc does");
        let ratios = [0, 1, 2, 3].map(|figure| ours[figure] / theirs[figure]);
        let cells = ratios.map(|ratio| format!("{ratio:.2}")).join(" | ");
        println!("| {} | {} | {cells} |", shader.file_stem().unwrap().display(), ours[0]);
        all.push(ratios);
    }
    let mean = |figure: usize| (all.iter().map(|it| it[figure].ln()).sum::<f64>() / all.len() as f64).exp();
    let means = [0, 1, 2, 3].map(|figure| format!("{:.3}", mean(figure)));
    println!("| Geometric mean of {} | | {} |", all.len(), means.join(" | "));
}

pub fn compile_time() {
    heading(&["Peer", "Shaders that it compiles", "`gpu-clang`, ms a shader", "The peer", "Ratio"]);
    let scratch = tempfile::tempdir().unwrap();
    let module = scratch.path().join("shader.spv");
    for (name, peer) in [("Stock clang 23", stock_clang as fn() -> Command), ("dxc", dxc)] {
        let both = |shader: &PathBuf| {
            let time =
                |mut compiler: Command| processor_seconds(compiler.arg(shader).arg("-Fo").arg(&module));
            let theirs = time(peer())?;
            Some([time(gpu_clang(&FOR_COMPUTE)).expect("we compile all that a peer does"), theirs])
        };
        let times: Vec<[f64; 2]> = compute_shaders().iter().filter_map(both).collect();
        let [ours, theirs] =
            [0, 1].map(|side| times.iter().map(|it| it[side] * 1e3).sum::<f64>() / times.len() as f64);
        println!("| {name} | {} | {ours:.0} | {theirs:.0} | {:.2} |", times.len(), ours / theirs);
    }
}

/// `gpu-clang` validates what it writes.
pub fn samples() {
    heading(&["Stage", "Shaders", "`gpu-clang` compiles"]);
    let scratch = tempfile::tempdir().unwrap();
    let mut counts: BTreeMap<&str, [u32; 2]> = BTreeMap::new();
    for sample in files(&folder("SAMPLE_SHADERS"), "").iter().filter(|path| path.is_dir()) {
        for (stage, suffix, profile) in
            [("Vertex", ".vert", "vs_6_1"), ("Pixel", ".frag", "ps_6_4"), ("Compute", ".comp", "cs_6_1")]
        {
            for shader in files(sample, suffix) {
                let mut compiler = gpu_clang(&["-spirv", "-fspv-target-env=vulkan1.3", "-T", profile]);
                let outcome =
                    run(compiler.arg(shader).arg("-Fo").arg(scratch.path().join("shader.spv")), b"");
                let [all, compiled] = counts.entry(stage).or_default();
                *all += 1;
                *compiled += u32::from(outcome.is_ok());
            }
        }
    }
    counts.iter().for_each(|(stage, [all, compiled])| println!("| {stage} | {all} | {compiled} |"));
}
