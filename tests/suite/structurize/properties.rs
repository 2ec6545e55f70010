//! What must hold for every graph.

use fastrand::Rng;

use super::{lanes, skeleton};
use crate::support::graphs::{FAMILIES, Family, Graph};
use crate::support::program::{Calls, DECLARATIONS, Mode, Program, TOKEN_DECLARATIONS};
use crate::support::text::functions;
use crate::support::tools::{assert_unchanged, llvm_at_least, opt};
use crate::support::{cases, fail};

struct Batch {
    programs: Vec<Program>,
    texts: Vec<String>,
    declarations: String,
}

impl Batch {
    fn new(family: Family, mode: Mode) -> Self {
        let (mut programs, mut texts) = (Vec::new(), Vec::new());
        for mut rng in cases(&format!("{family:?} {mode:?}"), 60) {
            let size = [5, 8, 12, 30, 80][rng.usize(..5)];
            let program = Program::new(Graph::generate(family, size, &mut rng), mode, &mut rng);
            texts.push(untidy_function(&program, programs.len(), family == Family::Wild, &mut rng));
            programs.push(program);
        }
        let tokens = if mode == Mode::Tokens { TOKEN_DECLARATIONS } else { "" };
        Self { programs, texts, declarations: format!("{DECLARATIONS}{tokens}") }
    }

    fn module(&self) -> String {
        self.texts.concat() + &self.declarations
    }
}

/// The blocks are shuffled. A wild function also gets hints, and a dead block that branches into it.
fn untidy_function(program: &Program, number: usize, is_wild: bool, rng: &mut Rng) -> String {
    let mut blocks = program.blocks(&Calls(|_| String::new()));
    if is_wild {
        for block in blocks.iter_mut().filter(|block| block.contains("br i1")).filter(|_| rng.u8(..5) == 0) {
            block
                .insert_str(block.len() - 1, ", !hlsl.controlflow.hint !{!\"hlsl.controlflow.hint\", i32 1}");
        }
    }
    // The verifiers of older LLVMs take a dead block for a second entry of the loop that has the token.
    if is_wild && (program.mode != Mode::Tokens || llvm_at_least(22)) {
        let target = rng.usize(1..blocks.len());
        blocks[target] = blocks[target].replace("= phi i32 ", "= phi i32 [ %lost, %dead ], ");
        blocks.push(format!("dead:\n  %lost = urem i32 %v{target}, 7\n  br label %b{target}\n"));
    }
    rng.shuffle(&mut blocks[1..]);
    format!("define i32 @f{number}(i32 %seed) convergent {{\n{}}}\n", blocks.concat())
}

fn modes() -> impl Iterator<Item = Mode> {
    [Mode::Plain, Mode::Waves].into_iter().chain(llvm_at_least(17).then_some(Mode::Tokens))
}

fn check_form(form: &str) {
    let pass = format!("gpu-structurize<form={form}>");
    for (family, mode) in FAMILIES.into_iter().flat_map(|family| modes().map(move |mode| (family, mode))) {
        let batch = Batch::new(family, mode);
        let output = opt(&format!("{pass},verify<gpu-structure><form={form}>"), &batch.module());
        let after = functions(&output);
        assert_eq!(after.len(), batch.programs.len());
        for ((program, text), function) in batch.programs.iter().zip(&batch.texts).zip(&after) {
            lanes::check(program, function)
                .unwrap_or_else(|problem| fail(&(text.clone() + &batch.declarations), &problem));
        }
        skeleton::validate(&after).unwrap_or_else(|problem| fail(&batch.module(), &problem));
        for kept in ["@visit(", "@wave(", " switch "] {
            assert_eq!(
                output.matches(kept).count(),
                batch.module().matches(kept).count(),
                "{kept} in {family:?}"
            );
        }
        assert_unchanged(&pass, &output);
    }
}

#[test]
fn metadata_form_is_valid_and_keeps_values_and_lanes() {
    check_form("metadata");
}

#[test]
fn strict_form_is_valid_and_keeps_values_and_lanes() {
    check_form("strict");
}

#[cfg(any(feature = "llvm20", feature = "llvm21", with_vulkan))]
#[test]
fn spv_form_is_valid_and_keeps_values_and_lanes() {
    check_form("spv");
}

#[test]
fn only_cycles_leaves_reducible_graphs_that_keep_values_and_lanes() {
    for family in [Family::Irreducible, Family::Wild] {
        for (mode, form) in modes().flat_map(|mode| ["metadata", "strict"].map(|form| (mode, form))) {
            let batch = Batch::new(family, mode);
            let output = opt(&format!("gpu-structurize<form={form};only=cycles>"), &batch.module());
            assert_unchanged("gpu-structurize<only=irreducible>", &output);
            // The judge of lanes needs merges for the rest too.
            let whole = functions(&opt("gpu-structurize", &output));
            for ((program, text), function) in batch.programs.iter().zip(&batch.texts).zip(&whole) {
                lanes::check(program, function)
                    .unwrap_or_else(|problem| fail(&(text.clone() + &batch.declarations), &problem));
            }
        }
    }
}

#[test]
fn nested_statements_gain_nothing() {
    for mode in [Mode::Plain, Mode::Waves] {
        let source = Batch::new(Family::Nested, mode).module();
        let sizes = |passes| {
            functions(&opt(passes, &source)).iter().map(|function| function.size()).collect::<Vec<_>>()
        };
        assert_eq!(sizes("gpu-structurize"), sizes("no-op-module"));
    }
}

/// The pass's own output is a rich source of graphs for which valid merges are known to exist.
#[test]
fn merges_are_found_again_without_a_new_block() {
    for family in [Family::Shader, Family::Threaded, Family::Acyclic] {
        for mode in [Mode::Plain, Mode::Waves] {
            let structured = opt("gpu-structurize", &Batch::new(family, mode).module());
            let stripped = structured.replace("!gpu.", "!was.").replace(".merge !", ".merged !");
            for (before, after) in
                functions(&structured).iter().zip(functions(&opt("gpu-structurize", &stripped)))
            {
                if after.size() != before.size() {
                    fail(&stripped, &format!("@{} grew", before.name));
                }
            }
        }
    }
}

#[test]
fn one_form_can_be_turned_into_another() {
    let batch = Batch::new(Family::Wild, Mode::Waves);
    let output = opt(
        "gpu-structurize,gpu-structurize<form=strict>,verify<gpu-structure><form=strict>",
        &batch.module(),
    );
    for (program, function) in batch.programs.iter().zip(functions(&output)) {
        lanes::check(program, &function).unwrap_or_else(|problem| fail(&batch.module(), &problem));
    }
}
