//! Generated compute shaders go through `opt`, `llc` and `spirv-val`, and run on a Vulkan driver.

#[path = "../../../examples/run-shader/vulkan.rs"]
mod vulkan;

use std::collections::HashMap;

use fastrand::Rng;

use crate::support::graphs::{FAMILIES, Graph};
use crate::support::program::{Dialect, MULTIPLIER, Mode, Program};
use crate::support::tools::{llvm, opt, run, validate_spirv};
use crate::support::{cases, fail};
use vulkan::Gpu;

const LANES: usize = 8;
const VISITS: usize = 400;
const BUFFER: &str = "target(\"spirv.VulkanBuffer\", [0 x i32], 12, 1)";
const POINTER: &str = "ptr addrspace(11)";

/// Each lane reads its seed from the buffer and leaves its last value there. In the buffer's second
/// half it hashes its subgroup sums, through a pointer that a dominating block made from its own handle.
struct Shader {
    program: Program,
    /// The block whose pointer each block uses.
    pointer_from: Vec<usize>,
    /// Whether values pass from block to block in SSA form, or through the buffer.
    in_registers: bool,
}

impl Shader {
    fn new(mut program: Program, in_registers: bool) -> Self {
        let pointer_from = program.above.clone();
        if !in_registers {
            program.above.fill(0);
        }
        Self { program, pointer_from, in_registers }
    }

    fn pointer(name: &str, index: &str) -> String {
        format!(
            "  {name}.buffer = call {BUFFER} @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  {name} = call {POINTER} @llvm.spv.resource.getpointer({BUFFER} {name}.buffer, i32 {index})\n"
        )
    }

    fn module(&self) -> String {
        format!(
            "target triple = \"spirv1.6-unknown-vulkan1.3-compute\"
@name = private constant [2 x i8] c\"b\\00\"
define void @main() convergent \"hlsl.numthreads\"=\"{LANES},1,1\" \"hlsl.shader\"=\"compute\" {{\n{}}}\n",
            self.program.blocks(self).concat()
        )
    }

    /// `None` if too few seeds let a lane return.
    fn input_and_result(&self, subgroup_size: usize, rng: &mut Rng) -> Option<[Vec<u32>; 2]> {
        let runs = (0..200).map(|_| rng.u32(..)).map(|seed| (seed, self.program.run(seed, VISITS)));
        let lanes: Vec<_> =
            runs.filter(|(_, run)| run.1).map(|(seed, run)| (seed, run.0)).take(LANES).collect();
        let waves = |lane: usize| {
            lanes[lane].1.iter().flat_map(move |visit| {
                visit.groups.iter().map(move |group| ((lane / subgroup_size, group), visit.value))
            })
        };
        let mut sums = HashMap::new();
        for (group, value) in (0..lanes.len()).flat_map(waves) {
            let sum: &mut u32 = sums.entry(group).or_default();
            *sum = sum.wrapping_add(value);
        }
        let hash = |lane| {
            waves(lane).fold(0u32, |hash, (group, _)| hash.wrapping_mul(31).wrapping_add(sums[&group]))
        };
        let input = lanes.iter().map(|lane| lane.0).chain([0; LANES]).collect();
        let result =
            lanes.iter().map(|lane| lane.1.last().unwrap().value).chain((0..lanes.len()).map(hash)).collect();
        (lanes.len() == LANES).then_some([input, result])
    }
}

impl Dialect for Shader {
    fn visit(&self, b: usize, previous: &str, above: &str) -> String {
        let mut text = String::new();
        if b == 0 {
            text +=
                &format!("  %lane = call i32 @llvm.spv.thread.id(i32 0)\n{}", Self::pointer("%own", "%lane"));
            text += &format!("  %seed = load i32, {POINTER} %own\n");
        }
        if (0..self.program.graph.len())
            .any(|user| self.pointer_from[user] == b && !self.program.waves[user].is_empty())
        {
            text += &format!(
                "  %index{b} = add i32 %lane, {LANES}\n{}",
                Self::pointer(&format!("%hash{b}"), &format!("%index{b}"))
            );
        }
        let (mut previous, mut store) = (previous.to_owned(), String::new());
        if !self.in_registers {
            previous = format!("%loaded{b}");
            text += &format!("  {previous} = load i32, {POINTER} %own\n");
            store = format!("  store i32 %v{b}, {POINTER} %own\n");
        }
        text + &format!(
            "  %a{b} = add i32 {previous}, {}
  %d{b} = lshr i32 {above}, 3
  %x{b} = xor i32 %a{b}, %d{b}
  %m{b} = mul i32 %x{b}, {MULTIPLIER}
  %h{b} = lshr i32 %m{b}, 15
  %v{b} = xor i32 %m{b}, %h{b}\n{store}",
            b + 1
        )
    }

    fn wave(&self, block: usize, wave: usize, bundle: &str) -> String {
        let (w, hash) = (format!("%w{block}.{wave}"), format!("{POINTER} %hash{}", self.pointer_from[block]));
        format!(
            "  {w} = call i32 @llvm.spv.wave.reduce.sum(i32 %v{block}){bundle}
  {w}.old = load i32, {hash}
  {w}.scaled = mul i32 {w}.old, 31
  {w}.new = add i32 {w}.scaled, {w}
  store i32 {w}.new, {hash}\n"
        )
    }

    fn ret(&self, block: usize) -> String {
        format!("  store i32 %v{block}, {POINTER} %own\n  ret void\n")
    }
}

fn compile(source: &str, llc_options: &[&str]) -> Result<Vec<u8>, String> {
    let spirv = run(llvm("llc").args(["-O0", "-filetype=obj"]).args(llc_options), source.as_bytes())?.stdout;
    validate_spirv(&spirv).map(|()| spirv)
}

/// Debian 12's lavapipe goes on computing a loop's values for lanes that have left it. This shader
/// shows that without the plugin. On such a driver, values pass through the buffer.
fn keeps_values_after_loops(gpu: &mut Gpu) -> bool {
    let mut words: Vec<u32> = (1..=8).collect();
    gpu.run(&compile(include_str!("value-after-loop.ll"), &[]).unwrap(), &mut words).unwrap();
    words == [1000, 800, 900, 1000, 800, 900, 1000, 800]
}

fn check_form(form: &str, llc_options: &[&str]) {
    let mut gpu = Gpu::open().unwrap();
    let in_registers = keeps_values_after_loops(&mut gpu);
    let (mut compiled, mut ran, mut failures) = (0, 0, Vec::new());
    for (family, mode) in FAMILIES
        .into_iter()
        .flat_map(|family| [Mode::Plain, Mode::Waves, Mode::Tokens].map(|mode| (family, mode)))
    {
        for mut rng in cases(&format!("shaders {family:?} {mode:?}"), 4) {
            let size = [8, 15, 30, 60][rng.usize(..4)];
            let shader = Shader::new(
                Program::new(Graph::generate(family, size, &mut rng), mode, &mut rng),
                in_registers,
            );
            let source = shader.module();
            let outcome = compile(&opt(&format!("gpu-structurize<form={form}>"), &source), llc_options)
                .and_then(|spirv| {
                    let Some([mut words, expected]) = shader.input_and_result(gpu.subgroup_size, &mut rng)
                    else {
                        return Ok(());
                    };
                    gpu.run(&spirv, &mut words).unwrap();
                    ran += 1;
                    if words == expected {
                        Ok(())
                    } else {
                        Err(format!("it computed {words:?}, not {expected:?}"))
                    }
                });
            compiled += 1;
            failures.extend(outcome.err().map(|problem| (source, problem)));
        }
    }
    println!("form={form}: {compiled} shaders, of which {ran} return and ran on {}", gpu.name);
    if let Some((source, problem)) = failures.iter().min_by_key(|failure| failure.0.len()) {
        fail(source, &format!("the smallest of {} failures: {problem}", failures.len()));
    }
    assert!(ran * 10 > compiled * 8);
}

#[test]
fn strict_form_runs_after_stock_llc() {
    check_form("strict", &[]);
}

#[test]
fn spv_form_runs_after_llc_without_its_structurizer() {
    check_form("spv", &["-start-after=spirv-structurizer"]);
}
