//! Prints the tables of docs/performance.md: `gpu-clang` beside dxc, each pass beside its peer in LLVM, and how it scales.
//!
//! Arguments pick tables by name. `PLOT=FILE.svg` draws `time`, and `ROWS='ONE|OTHER'` picks those rows of `scaling`
//! that contain such a text. `ci/bench` runs it.

mod measure;
mod plot;
mod programs;
mod real;
#[allow(dead_code, reason = "the example uses the rest")]
#[path = "../../examples/run-shader/vulkan.rs"]
mod run_shader;
mod shaders;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/suite/support/mod.rs"]
mod support;

use fastrand::Rng;
use measure::{ANALYSES, CHAIN, INSTCOMBINE, PATIENCE, cost, growth, heading, instructions, totals};
use support::dimensions::{self, Dimension, TRACKER};
use support::graphs::{FAMILIES, Family};
use support::shader_dimensions;
use support::tools::compile_c;
use support::{bools, kernels, scaled};

/// Where ten times the input takes more than this many times as long, instructions are counted too.
const SUSPECT: f64 = 11.0;

fn main() {
    let mut wanted: Vec<String> = std::env::args().skip(1).collect();
    if programs::serve(&wanted) {
        return;
    }
    wanted.retain(|argument| !argument.starts_with('-'));
    let tables: [(&str, fn()); 11] = [
        ("driver", shaders::driver),
        ("compile", shaders::compile_time),
        ("samples", shaders::samples),
        ("real", real::structurize),
        ("types", real::types),
        ("amdgpu", real::amdgpu),
        ("time", time),
        ("floor", floor),
        ("size", size),
        ("peers", peers),
        ("scaling", scaling),
    ];
    for (_, table) in
        tables.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        table();
        println!();
    }
}

fn graphs(family: Family, size: usize, count: usize) -> String {
    scaled::family(family, size, count, |_| String::new())
}

fn name(family: Family) -> String {
    format!("{family:?}").to_lowercase()
}

fn time() {
    heading(&["Family", "Blocks", "µs a block", "LLVM's chain", "Ratio", "MB", "LLVM's chain"]);
    let mut all = Vec::new();
    for &family in &FAMILIES[..5] {
        let mut series = plot::Series { name: name(family), points: Vec::new() };
        for size in [100, 1000, 10_000] {
            let source = graphs(family, size, 20_000 / size);
            let costs = [cost("gpu-structurize", &source), cost(CHAIN, &source)];
            let [ours, theirs] = costs.map(|cost| cost.seconds * 1e6 / totals(&source)[0]);
            let [above, below] = if costs[1].seconds == PATIENCE { [">", "<"] } else { ["", ""] };
            let (ratio, [our_memory, their_memory]) = (ours / theirs, costs.map(|cost| cost.megabytes));
            println!(
                "| {} | {size} | {ours:.1} | {above}{theirs:.0} | {below}{ratio:.3} | {our_memory:.0} | {above}{their_memory:.0} |",
                series.name
            );
            series.points.push((size as f64, [ours, theirs]));
        }
        all.push(series);
    }
    if let Ok(path) = std::env::var("PLOT") {
        plot::draw(&path, &all).expect("the plot can be written");
    }
}

/// No structurizer that asks LLVM for its analyses can be faster than they are.
fn floor() {
    heading(&["Family", "100 blocks", "1,000", "10,000"]);
    for &family in &FAMILIES[..5] {
        let ratios = [100, 1000, 10_000].map(|size| {
            let source = graphs(family, size, 20_000 / size);
            format!("{:.1}", cost("gpu-structurize", &source).seconds / cost(ANALYSES, &source).seconds)
        });
        println!("| {} | {} |", name(family), ratios.join(" | "));
    }
}

fn size() {
    heading(&["Family", "`form=metadata`", "`form=strict`", "LLVM's chain"]);
    for &family in &FAMILIES[..5] {
        let modules = [graphs(family, 60, 200)];
        println!(
            "| {} | {} |",
            name(family),
            ["gpu-structurize", "gpu-structurize<form=strict>", CHAIN]
                .map(|passes| growth(passes, &modules))
                .join(" | ")
        );
    }
}

fn seeds(count: usize) -> impl Iterator<Item = Rng> {
    (0..count as u64).map(Rng::with_seed)
}

/// What a table calls a pipeline.
fn title(passes: &str) -> String {
    match passes {
        shader_dimensions::VULKAN => "All for Vulkan".to_owned(),
        _ => format!("`{}`", passes.replace("<callee=use>", "")),
    }
}

fn peers() {
    heading(&["Pass", "Input", "ms", "Peer", "ms", "Ratio"]);
    let many = |function: String, count: usize| {
        let (head, body) = function.split_once("define void @f").expect("it has one function");
        head.to_owned()
            + &(0..count).map(|number| format!("define void @f{number}{body}")).collect::<String>()
    };
    let kernels = compile_c(&kernels::module(seeds(100)));
    let rows = [
        (
            "gpu-normalize-handles",
            "200 functions of 50 slots",
            many(scaled::handle_slots(50), 200),
            "mem2reg",
        ),
        ("gpu-normalize-handles", "one function of 5,000 slots", scaled::handle_slots(5000), "mem2reg"),
        (TRACKER, "100 C kernels, unoptimized", kernels.clone(), "inline,sroa"),
        (TRACKER, "1,000 helpers deep", scaled::helpers(1000, 1, true), "inline,sroa"),
        (TRACKER, "2,000 slots and calls", scaled::image_slots(2000), "inline,sroa"),
        ("gpu-ray-regions", "10,000 blocks", scaled::rays(10_000), ANALYSES),
        ("gpu-ray-regions<no-divergent;hoist=inner>", "10,000 blocks", scaled::rays(10_000), ANALYSES),
        ("gpu-interlock", "10,000 blocks", scaled::ordered(10_000), ANALYSES),
        ("gpu-promote-bools", "500 programs full of bools", bools::module(seeds(500), true), "instcombine"),
        ("gpu-promote-bools", "no bools: 100,000 blocks", graphs(Family::Shader, 100, 1000), "verify"),
        (
            "gpu-lower-pointers",
            "10,000 blocks with phis of pointers",
            scaled::byte_offsets(10_000),
            "instcombine",
        ),
        (
            "gpu-legalize-types",
            "10,000 operations on 33 bits",
            scaled::wide_arithmetic(10_000, 33),
            "instcombine",
        ),
        ("gpu-legalize-types", "no such type: 100,000 blocks", graphs(Family::Shader, 100, 1000), "verify"),
    ];
    for (pass, input, source, peer) in rows {
        let runnable = match peer {
            "inline,sroa" => "cgscc(inline),function(sroa)",
            "instcombine" => INSTCOMBINE,
            _ => peer,
        };
        let [ours, theirs] = [pass, runnable].map(|passes| cost(passes, &source).seconds * 1e3);
        let peer = if peer == ANALYSES { "three analyses".to_owned() } else { format!("`{peer}`") };
        println!("| {} | {input} | {ours:.1} | {peer} | {theirs:.1} | {:.2} |", title(pass), ours / theirs);
    }
}

fn scaling() {
    heading(&["Pass", "Input", "Size", "ms", "MB", "Time, over a tenth the size", "Instructions", "Memory"]);
    let rows: &'static [Dimension] = &[
        ("gpu-structurize", "shader, blocks", 100_000, |size| graphs(Family::Shader, size, 1)),
        ("gpu-structurize", "threaded, blocks", 100_000, |size| graphs(Family::Threaded, size, 1)),
        ("gpu-structurize", "acyclic, blocks", 100_000, |size| graphs(Family::Acyclic, size, 1)),
        ("gpu-structurize", "irreducible, blocks", 100_000, |size| graphs(Family::Irreducible, size, 1)),
        ("gpu-structurize", "diamonds, blocks", 100_000, scaled::diamonds),
        ("gpu-structurize", "nested loops", 1000, scaled::nested_loops),
        ("gpu-structurize", "nested ifs", 1000, scaled::nested_ifs),
        ("gpu-structurize", "switch cases", 10_000, scaled::switch),
        ("gpu-normalize-handles", "slots", 20_000, scaled::handle_slots),
        (TRACKER, "slots and uses", 20_000, scaled::image_slots),
        (TRACKER, "call depth", 10_000, |depth| scaled::helpers(depth, 1, true)),
        ("gpu-ray-regions", "blocks", 100_000, scaled::rays),
        ("gpu-interlock", "blocks", 100_000, scaled::ordered),
        ("gpu-promote-bools", "programs", 1000, |count| bools::module(seeds(count), true)),
        ("gpu-promote-bools", "chained phis", 100_000, scaled::bool_phis),
        ("gpu-promote-bools", "nested structs", 20_000, scaled::bool_nest),
        ("gpu-lower-pointers", "blocks", 100_000, scaled::byte_offsets),
        ("gpu-legalize-types", "operations on 33 bits", 100_000, |count| scaled::wide_arithmetic(count, 33)),
    ];
    let only = std::env::var("ROWS").unwrap_or_default();
    let is_wanted =
        |row: &&Dimension| only.split('|').any(|text| format!("{} {}", row.0, row.1).contains(text));
    let rows = rows.iter().chain(dimensions::all()).filter(is_wanted);
    for &(pass, input, size, generate) in rows {
        let sources = [size / 10, size].map(generate);
        let [small, large] = sources.each_ref().map(|source| cost(pass, source));
        let slowdown = large.seconds / small.seconds;
        let work = if slowdown > SUSPECT {
            format!("{:.1}", instructions(pass, &sources[1]) / instructions(pass, &sources[0]))
        } else {
            String::new()
        };
        println!(
            "| {} | {input} | {size} | {:.1} | {:.0} | {slowdown:.1} | {work} | {:.1} |",
            title(pass),
            large.seconds * 1e3,
            large.megabytes,
            large.megabytes / small.megabytes.max(1.0)
        );
    }
}
