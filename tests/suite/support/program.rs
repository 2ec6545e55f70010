//! Turns a graph into a function whose every path, value and group of lanes can be observed.
//!
//! Each block mixes the value of the block before it, and that of one of its dominators, into a new
//! value, and branches on that. [`Program::run`] says what must happen, without looking at any IR.

use std::fmt::Write;

use fastrand::Rng;

use super::graphs::Graph;

pub const DECLARATIONS: &str = "declare i32 @visit(i32, i32, i32)\ndeclare void @wave(i32) convergent\n";
pub const TOKEN_DECLARATIONS: &str = "declare token @llvm.experimental.convergence.entry()\ndeclare token @llvm.experimental.convergence.loop()\n";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Plain,
    /// With convergent calls, grouped by natural loops.
    Waves,
    /// With convergent calls, some of which keep a loop's token on its way out.
    Tokens,
}

pub struct Program {
    pub graph: Graph,
    pub mode: Mode,
    /// The dominator whose value each block uses.
    pub above: Vec<usize>,
    /// For each convergent call of each block, the loop whose iterations group its lanes, or 0.
    pub waves: Vec<Vec<usize>>,
    /// For each loop header, the loop whose iterations start it anew, or 0.
    outer: Vec<usize>,
}

/// One block, as one lane ran it.
pub struct Visit {
    pub block: usize,
    pub value: u32,
    /// For each convergent call, a name that exactly the lanes which run it together share.
    pub groups: Vec<Vec<usize>>,
}

/// How the blocks of a function are spelled. `{block}` and `{wave}` are numbers.
pub trait Dialect {
    /// Defines `%v{block}` as `mix(block, previous, above)`.
    fn visit(&self, block: usize, previous: &str, above: &str) -> String;
    fn wave(&self, block: usize, wave: usize, bundle: &str) -> String;
    fn ret(&self, block: usize) -> String;
}

/// Calls of `@visit` and `@wave`, with more lines at the start of each block.
pub struct Calls<F>(pub F);

impl<F: Fn(usize) -> String> Dialect for Calls<F> {
    fn visit(&self, block: usize, previous: &str, above: &str) -> String {
        format!("{}  %v{block} = call i32 @visit(i32 {block}, i32 {previous}, i32 {above})\n", self.0(block))
    }

    fn wave(&self, _: usize, wave: usize, bundle: &str) -> String {
        format!("  call void @wave(i32 {wave}){bundle}\n")
    }

    fn ret(&self, block: usize) -> String {
        format!("  ret i32 %v{block}\n")
    }
}

pub const MULTIPLIER: u32 = 0x2c1b_3c6d;

pub fn mix(block: u32, previous: u32, above: u32) -> u32 {
    let product = (previous.wrapping_add(block).wrapping_add(1) ^ (above >> 3)).wrapping_mul(MULTIPLIER);
    product ^ (product >> 15)
}

impl Program {
    /// An irreducible graph gets no convergent calls: their lanes would have no one right grouping.
    pub fn new(graph: Graph, mode: Mode, rng: &mut Rng) -> Self {
        let climb = |block: usize| {
            std::iter::successors(Some(graph.dominator[block]), |&at| {
                (rng.f32() < 0.4).then(|| graph.dominator[at])
            })
            .last()
            .unwrap()
        };
        let above = (0..graph.len()).map(climb).collect();
        let enclosing = (mode != Mode::Plain).then(|| graph.enclosing_loops()).flatten();
        let mut program = Self {
            above,
            waves: vec![Vec::new(); graph.len()],
            outer: vec![0; graph.len()],
            mode: Mode::Plain,
            graph,
        };
        if let Some(enclosing) = enclosing {
            program.mode = mode;
            program.add_waves(&enclosing, rng);
        }
        program
    }

    fn add_waves(&mut self, enclosing: &[usize], rng: &mut Rng) {
        // The innermost token that no path to the end of each block has ended.
        let mut live = vec![0; self.graph.len()];
        for block in 0..self.graph.len() {
            let mut entering =
                self.graph.predecessors[block].iter().filter(|&&from| from < block).map(|&from| live[from]);
            let kept = entering
                .next()
                .filter(|&first| self.mode == Mode::Tokens && entering.all(|other| other == first));
            live[block] = kept.filter(|_| rng.f32() < 0.7).unwrap_or(enclosing[block]);
            let is_header = self.graph.is_header(block);
            if is_header {
                self.outer[block] = std::mem::replace(&mut live[block], block);
            }
            if rng.f32() < 0.35 {
                self.waves[block].push(live[block]);
                if !is_header && rng.f32() < 0.2 {
                    live[block] = enclosing[block];
                    self.waves[block].push(live[block]);
                }
            }
        }
    }

    /// The blocks that a lane runs, at most `limit`, and whether it then returned.
    pub fn run(&self, seed: u32, limit: usize) -> (Vec<Visit>, bool) {
        let (mut values, mut iterations) = (vec![0; self.graph.len()], vec![Vec::new(); self.graph.len()]);
        let (mut visits, mut block, mut previous, mut value) = (Vec::new(), 0, 0, seed);
        while visits.len() < limit {
            if self.mode != Mode::Plain && self.graph.is_header(block) {
                let count = if previous >= block { iterations[block].last().unwrap() + 1 } else { 0 };
                iterations[block] = [&iterations[self.outer[block]][..], &[count]].concat();
            }
            value = mix(block as u32, value, values[self.above[block]]);
            values[block] = value;
            let group = |(wave, &home): (usize, &usize)| [&[block, wave], &iterations[home][..]].concat();
            visits.push(Visit {
                block,
                value,
                groups: self.waves[block].iter().enumerate().map(group).collect(),
            });
            let targets = &self.graph.successors[block];
            if targets.is_empty() {
                return (visits, true);
            }
            (previous, block) = (block, targets[value as usize % targets.len()]);
        }
        (visits, false)
    }

    /// A function `i32 @name(i32 %seed)` of calls.
    pub fn function(&self, name: &str, extra: impl Fn(usize) -> String) -> String {
        format!("define i32 @{name}(i32 %seed) convergent {{\n{}}}\n", self.blocks(&Calls(extra)).concat())
    }

    /// The text of each block. The first may define `%seed`, if that is no argument.
    pub fn blocks(&self, dialect: &impl Dialect) -> Vec<String> {
        (0..self.graph.len()).map(|block| self.block(block, dialect)).collect()
    }

    fn block(&self, block: usize, dialect: &impl Dialect) -> String {
        let mut text = format!("b{block}:\n");
        let sources = &self.graph.predecessors[block];
        let mut previous = sources.first().map_or("%seed".to_owned(), |from| format!("%v{from}"));
        if sources.len() > 1 {
            previous = format!("%p{block}");
            let entries: Vec<String> = sources.iter().map(|from| format!("[ %v{from}, %b{from} ]")).collect();
            writeln!(text, "  {previous} = phi i32 {}", entries.join(", ")).unwrap();
        }
        let has_tokens = self.mode == Mode::Tokens;
        let bundle = |home: usize| {
            if has_tokens { format!(" [ \"convergencectrl\"(token %t{home}) ]") } else { String::new() }
        };
        if has_tokens && block == 0 {
            text += "  %t0 = call token @llvm.experimental.convergence.entry()\n";
        } else if has_tokens && self.graph.is_header(block) {
            writeln!(
                text,
                "  %t{block} = call token @llvm.experimental.convergence.loop(){}",
                bundle(self.outer[block])
            )
            .unwrap();
        }
        let above = if block == 0 { "0".to_owned() } else { format!("%v{}", self.above[block]) };
        text += &dialect.visit(block, &previous, &above);
        for (wave, &home) in self.waves[block].iter().enumerate() {
            text += &dialect.wave(block, wave, &bundle(home));
        }

        let targets = &self.graph.successors[block];
        let pick = format!("  %s{block} = urem i32 %v{block}, {}\n", targets.len());
        text + &match targets[..] {
            [] => dialect.ret(block),
            [only] => format!("  br label %b{only}\n"),
            [yes, no] => format!(
                "{pick}  %c{block} = icmp eq i32 %s{block}, 0\n  br i1 %c{block}, label %b{yes}, label %b{no}\n"
            ),
            [default, ..] => {
                let cases: String = targets
                    .iter()
                    .enumerate()
                    .skip(1)
                    .map(|(label, to)| format!(" i32 {label}, label %b{to}"))
                    .collect();
                format!("{pick}  switch i32 %s{block}, label %b{default} [{cases} ]\n")
            }
        }
    }
}
