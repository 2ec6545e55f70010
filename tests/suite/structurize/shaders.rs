//! Generated compute shaders go through `opt`, `llc` and `spirv-val`, and run on a Vulkan driver.

use std::collections::HashMap;

use fastrand::Rng;

use crate::support::graphs::{FAMILIES, Graph};
use crate::support::program::{Dialect, MULTIPLIER, Mode, Program};
use crate::support::tools::{llvm, opt, run, validate_spirv};
use crate::support::vulkan::{Buffer, LANES, dispatch};
use crate::support::{cases, fail};

const VISITS: usize = 400;
const BUFFER: &str = "target(\"spirv.VulkanBuffer\", [0 x i32], 12, 1)";
const POINTER: &str = "ptr addrspace(11)";

/// Each lane reads its seed from the buffer and leaves its last value there. In the buffer's second
/// half it hashes its subgroup sums, through a pointer that a dominating block made from its own handle.
struct Shader(Program);

impl Shader {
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
            self.0.blocks(self).concat()
        )
    }

    /// `None` if too few seeds let a lane return.
    fn input_and_result(&self, rng: &mut Rng) -> Option<[Vec<u32>; 2]> {
        let runs = (0..200).map(|_| rng.u32(..)).map(|seed| (seed, self.0.run(seed, VISITS)));
        let lanes: Vec<_> =
            runs.filter(|(_, run)| run.1).map(|(seed, run)| (seed, run.0)).take(LANES).collect();
        let waves = |lane: usize| {
            lanes[lane]
                .1
                .iter()
                .flat_map(move |visit| visit.groups.iter().map(move |group| (group, visit.value)))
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
        if (0..self.0.graph.len()).any(|user| self.0.above[user] == b && !self.0.waves[user].is_empty()) {
            text += &format!(
                "  %index{b} = add i32 %lane, {LANES}\n{}",
                Self::pointer(&format!("%hash{b}"), &format!("%index{b}"))
            );
        }
        text + &format!(
            "  %a{b} = add i32 {previous}, {}
  %d{b} = lshr i32 {above}, 3
  %x{b} = xor i32 %a{b}, %d{b}
  %m{b} = mul i32 %x{b}, {MULTIPLIER}
  %h{b} = lshr i32 %m{b}, 15
  %v{b} = xor i32 %m{b}, %h{b}\n",
            b + 1
        )
    }

    fn wave(&self, block: usize, wave: usize, bundle: &str) -> String {
        let (w, hash) = (format!("%w{block}.{wave}"), format!("{POINTER} %hash{}", self.0.above[block]));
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

fn check_form(form: &str, llc_options: &[&str]) {
    let (mut compiled, mut ran, mut failures) = (0, 0, Vec::new());
    for (family, mode) in FAMILIES
        .into_iter()
        .flat_map(|family| [Mode::Plain, Mode::Waves, Mode::Tokens].map(|mode| (family, mode)))
    {
        for mut rng in cases(&format!("shaders {family:?} {mode:?}"), 4) {
            let size = [8, 15, 30, 60][rng.usize(..4)];
            let shader = Shader(Program::new(Graph::generate(family, size, &mut rng), mode, &mut rng));
            let source = shader.module();
            let outcome = compile(&opt(&format!("gpu-structurize<form={form}>"), &source), llc_options)
                .and_then(|spirv| {
                    let Some([words, expected]) = shader.input_and_result(&mut rng) else {
                        return Ok(());
                    };
                    let mut buffers = [Buffer::storage(0, words)];
                    dispatch(&spirv, 1, &mut buffers).unwrap();
                    let [Buffer { words, .. }] = buffers;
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
    println!("form={form}: {compiled} shaders, of which {ran} return and ran");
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
