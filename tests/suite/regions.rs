//! Runs lanes through functions with markers, also after structurizing them.

use fastrand::Rng;

use crate::support::graphs::{FAMILIES, Graph};
use crate::support::interpreter::{self, Event};
use crate::support::program::{DECLARATIONS, Mode, Program, TOKEN_DECLARATIONS};
use crate::support::text::{Function, functions};
use crate::support::tools::{assert_unchanged, llvm_at_least, opt};
use crate::support::{cases, fail};

const VISITS: usize = 60;
const RAY_DECLARATIONS: &str = "declare i32 @dx.op.allocate(i32, i32)\ndeclare i1 @dx.op.proceed(i32, i32)
declare i32 @dx.op.status(i32, i32)\ndeclare void @dx.op.barrier(i32, i32)\ndeclare void @dx.op.discard(i32, i1)\n";
const ROV: &str = "%dx.types.Handle = type { i64 }\ndeclare void @dx.op.store(i32, %dx.types.Handle)
!dx.resources = !{!0}
!0 = !{null, !{!{i32 0, null, null, i32 0, i32 0, i32 1, i32 11, i1 0, i1 0, i1 1}}, null, null}\n";

struct Batch {
    programs: Vec<Program>,
    source: String,
}

impl Batch {
    fn new(name: &str, declarations: &str, lines: impl Fn(&Program, usize, &mut Rng) -> String) -> Self {
        let has_tokens = llvm_at_least(17);
        let (mut programs, mut source) = (
            Vec::new(),
            format!("{declarations}{DECLARATIONS}{}", if has_tokens { TOKEN_DECLARATIONS } else { "" }),
        );
        for mut rng in cases(name, 48) {
            let graph =
                Graph::generate(FAMILIES[programs.len() % 6], [4, 7, 12, 30][rng.usize(..4)], &mut rng);
            let mode = [Mode::Plain, Mode::Waves, if has_tokens { Mode::Tokens } else { Mode::Plain }]
                [rng.usize(..3)];
            let program = Program::new(graph, mode, &mut rng);
            let lines: Vec<String> =
                (0..program.graph.len()).map(|block| lines(&program, block, &mut rng)).collect();
            source += &program.function(&format!("f{}", programs.len()), |block| lines[block].clone());
            programs.push(program);
        }
        Self { programs, source }
    }

    /// Runs the passes alone and before each form of the structurizer. `judge` gets each lane's calls.
    fn check(
        &self,
        pass: &str,
        verify: &str,
        judge: impl Fn(&Function, &[&str]) -> Result<(), &'static str>,
    ) -> String {
        for form in ["metadata", "strict"] {
            let structured = opt(
                &format!("{pass},gpu-structurize<form={form}>,verify<gpu-structure><form={form}>,{verify}"),
                &self.source,
            );
            self.run_lanes(pass, &structured, &judge);
            // A pair that was dropped may fit into the new graph.
            if !pass.contains("skip") && !pass.contains("no-divergent") {
                assert_unchanged(pass, &structured);
            }
        }
        let output = opt(&format!("{pass},{verify}"), &self.source);
        self.run_lanes(pass, &output, &judge);
        assert_unchanged(pass, &output);
        output
    }

    fn run_lanes(
        &self,
        pass: &str,
        output: &str,
        judge: &impl Fn(&Function, &[&str]) -> Result<(), &'static str>,
    ) {
        for (program, function) in self.programs.iter().zip(functions(output)) {
            for seed in 0..6 {
                let events = interpreter::run(&function, seed, VISITS)
                    .unwrap_or_else(|problem| fail(&self.source, &problem));
                let visited = events.iter().filter_map(|event| {
                    if let Event::Call("visit", arguments) = event { arguments[0] } else { None }
                });
                let calls: Vec<&str> = (events.iter())
                    .filter_map(|event| match event {
                        Event::Call(name, _) => name.rsplit('.').next(),
                        Event::Return(_) => Some("return"),
                        Event::Block(..) => None,
                    })
                    .collect();
                let same_path =
                    visited.eq(program.run(seed, VISITS).0.iter().map(|visit| visit.block as u32));
                if let Err(problem) =
                    if same_path { judge(&function, &calls) } else { Err("a lane takes another path") }
                {
                    fail(&self.source, &format!("{pass}: @{}: {problem}", function.name));
                }
            }
        }
    }
}

/// Each block has a query `%q<block>`: a new one, or that of a dominator.
fn ray_lines(program: &Program, b: usize, rng: &mut Rng) -> String {
    let mut text = match b == 0 || rng.u8(..4) == 0 {
        true => format!("  %q{b} = call i32 @dx.op.allocate(i32 178, i32 0)\n"),
        false => format!("  %q{b} = xor i32 %q{}, 0\n", program.above[b]),
    };
    for step in 0..2 {
        text += &match rng.u8(..if program.graph.len().is_multiple_of(2) { 30 } else { 26 }) {
            0..4 => format!("  %more{b}.{step} = call i1 @dx.op.proceed(i32 180, i32 %q{b})\n"),
            4 => format!("  %status{b}.{step} = call i32 @dx.op.status(i32 184, i32 %q{b})\n"),
            26..29 => "  call void @dx.op.barrier(i32 80, i32 1)\n".to_owned(),
            29 => "  call void @dx.op.discard(i32 82, i1 false)\n".to_owned(),
            _ => String::new(),
        };
    }
    text
}

#[test]
fn ray_markers_alternate_under_all_parameters() {
    const PARAMETERS: [&str; 5] =
        ["cover=lifetime", "hoist=inner", "no-divergent", "barriers=skip", "no-simd32"];
    for mask in 0..1 << PARAMETERS.len() {
        let chosen: Vec<&str> = PARAMETERS
            .into_iter()
            .enumerate()
            .filter(|(bit, _)| mask >> bit & 1 != 0)
            .map(|(_, name)| name)
            .collect();
        let (has, list) = (|name| chosen.contains(&name), chosen.join(";"));
        let batch = Batch::new(&list, RAY_DECLARATIONS, ray_lines);
        let judge = |function: &Function, calls: &[&str]| {
            let holds = |callee: &str| function.lines().flatten().any(|word| word == callee);
            let may_drop = (has("barriers=skip") && holds("@dx.op.barrier"))
                || (has("no-divergent") && holds("@dx.op.discard"));
            calls
                .iter()
                .try_fold(false, |held, &call| match call {
                    "check" | "release" if held == (call == "check") => Err("markers do not alternate"),
                    "check" | "release" => Ok(!held),
                    "proceed" if !held && !may_drop => Err("a Proceed runs released"),
                    "allocate" | "status" if !held && !may_drop && has("cover=lifetime") => {
                        Err("a query lives while released")
                    }
                    "barrier" | "discard" | "wave" | "return" if held => Err("a call or return runs held"),
                    _ => Ok(held),
                })
                .map(drop)
        };
        let output = batch.check(
            &format!("gpu-ray-regions<{list}>"),
            &format!("verify<gpu-ray-regions><{list}>"),
            judge,
        );
        assert!(output.matches("call void @gpu.rayquery.check(i1 true)").count() > 15);
    }
}

#[test]
fn the_interlock_runs_once_around_all_accesses() {
    let access = |program: &Program, block: usize, rng: &mut Rng| match block == program.graph.len() / 2
        || rng.u8(..12) == 0
    {
        true => "  call void @dx.op.store(i32 69, %dx.types.Handle undef)\n".to_owned(),
        false => String::new(),
    };
    for round in 0..4 {
        Batch::new(&format!("interlock {round}"), ROV, access).check(
            "gpu-interlock",
            "verify<gpu-interlock>",
            |_, calls| {
                calls
                    .iter()
                    .try_fold(0, |passed, &call| match (call, passed) {
                        ("begin", 0) | ("end", 1) => Ok(passed + 1),
                        ("begin" | "end", _) | ("store", 0 | 2) | ("return", 0 | 1) => {
                            Err("a call or return runs out of turn")
                        }
                        _ => Ok(passed),
                    })
                    .map(drop)
            },
        );
    }
}
