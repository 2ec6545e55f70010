//! The value tracker: where does this operand come from?
//!
//! It runs the program on sets of possible values, and steps into each call as if it were inlined.
//! So stores reach loads in program order, and a helper is seen once for each caller. What it cannot
//! follow becomes "unknown" with a [`Reason`]; no step ever drops a possibility.
//!
//! `docs/internals/tracker.md` works through an example. Each module imports only from those above it:
//!
//! | Module | Holds |
//! |---|---|
//! | [`answer`] | the questions and the answers |
//! | [`facts`] | what one scalar can be |
//! | [`bytes`] | values as runs of bytes, which makes casts, vectors and aggregates all one thing |
//! | [`shared_map`], [`memory`] | stack slots, in a map that is cheap to copy at each branch |
//! | [`body`] | a small instruction set |
//! | [`compute`] | those of its instructions that touch no memory |
//! | [`program`] | what all traces of a module share |
//! | [`decode`] | reading a function into that instruction set, once |
//! | [`access`] | the instructions that touch memory |
//! | [`sources`] | turning the bytes of an operand into an answer |
//! | [`run`] | control flow and calls, repeated until loops and recursion add nothing new |

mod access;
mod answer;
mod body;
mod bytes;
mod compute;
mod decode;
mod facts;
mod memory;
mod program;
mod run;
mod shared_map;
mod sources;

use rustc_hash::{FxHashMap, FxHashSet};

pub use answer::{Answer, Query, Reason, Sighting, Source, Trace, Verdict, Wanted};

use crate::analysis::calls::CallGraph;
use crate::ir::{Function, Session, Use};
use program::Program;
use run::{Options, Run};

/// Instructions of called functions that one trace may step into, each counted once for each call site.
const CALLED_INSTRUCTIONS: usize = 1_000_000;
/// What a trace for any caller may step into. Every helper gets one, so it stays close to its function.
const CALLED_LOCALLY: usize = 2_000;
pub struct Tracker<'s> {
    program: Program<'s>,
    /// The numbers of each function's queries.
    queries_in: FxHashMap<Function, Vec<usize>>,
}

impl<'s> Tracker<'s> {
    /// No function may be edited while the tracker lives.
    pub fn new(session: &'s Session, queries: Vec<Query>) -> Self {
        let mut queries_in: FxHashMap<Function, Vec<usize>> = FxHashMap::default();
        for (index, query) in queries.iter().enumerate() {
            queries_in.entry(query.operand.user.function()).or_default().push(index);
        }
        Self { program: Program::new(session, queries), queries_in }
    }

    /// Whether a trace has met functions that call each other. A trace of one of them alone can then be
    /// more precise than that of the module.
    pub fn has_seen_mutual_recursion(&self) -> bool {
        self.program.has_mutual_recursion
    }

    /// The answers for operands of one function, for any caller.
    pub fn ask(session: &'s Session, function: Function, operands: impl Iterator<Item = Use>) -> Vec<Answer> {
        let queries: Vec<Query> = operands.map(|operand| Query { operand, wanted: Wanted::Value }).collect();
        if queries.is_empty() { Vec::new() } else { Self::new(session, queries).for_any_caller(function) }
    }

    /// The answer for each query of the function, in terms of its own arguments.
    pub fn for_any_caller(&mut self, function: Function) -> Vec<Answer> {
        let mut options = Options::default();
        loop {
            let answers = self.answers_within(function, options);
            let has = |reason| answers.iter().any(|answer| *answer == Answer::Unknown(reason));
            if options.allowance == 0 && has(Reason::Budget) {
                options.allowance = CALLED_LOCALLY + 8 * self.program.body(function).size();
            } else if !options.takes_all_edges && has(Reason::NeverRuns) {
                options.takes_all_edges = true;
            } else {
                return answers;
            }
        }
    }

    fn answers_within(&mut self, function: Function, options: Options) -> Vec<Answer> {
        let trace = Run::trace(&mut self.program, function, options);
        let unseen =
            if trace.skipped.contains(&(function, None)) { Reason::Budget } else { Reason::NeverRuns };
        let mut seen: FxHashMap<usize, Answer> = FxHashMap::default();
        for Sighting { query, answer, .. } in trace.sightings {
            seen.entry(query).and_modify(|earlier| earlier.add(&answer)).or_insert(answer);
        }
        let own = self.queries_in.get(&function).into_iter().flatten();
        own.map(|query| seen.remove(query).unwrap_or(Answer::Unknown(unseen))).collect()
    }

    /// Every sighting below `function`, separately for each of its calls.
    pub fn by_site(&mut self, function: Function) -> Trace {
        let options = Options {
            allowance: CALLED_INSTRUCTIONS,
            by_site: true,
            takes_all_edges: true,
            unknown_caller: false,
        };
        Run::trace(&mut self.program, function, options)
    }

    /// The verdict for each query, over all the ways in which the module can reach it from `roots`.
    pub fn for_module(&mut self, calls: &CallGraph, roots: &FxHashSet<Function>) -> Vec<Verdict> {
        let direct_answer = |query: &Query| {
            self.program.direct_answer(*query, |owner| roots.contains(&owner) && !owner.value().is_used())
        };
        let mut verdicts: Vec<Option<Verdict>> =
            self.program.queries.iter().map(|query| direct_answer(query).map(Verdict::new)).collect();
        let starts = |function: &Function| roots.contains(function) || calls.address_taken.contains(function);
        let mut skipped = Vec::new();
        // An operand behind a branch that is never taken has no source, but a back end must still compile it.
        for takes_all_edges in [false, true] {
            let is_open: Vec<bool> = verdicts.iter().map(Option::is_none).collect();
            let open = self.program.queries.iter().zip(&is_open).filter(|(_, is_open)| **is_open);
            let leading_there = calls.with_callers(open.map(|(query, _)| query.operand.user.function()));
            let module = self.program.session.module();
            for root in module.functions().filter(|root| starts(root) && leading_there.contains(root)) {
                let options = Options {
                    allowance: CALLED_INSTRUCTIONS,
                    unknown_caller: !roots.contains(&root),
                    by_site: false,
                    takes_all_edges,
                };
                let trace = Run::trace(&mut self.program, root, options);
                for seen in trace.sightings.into_iter().filter(|seen| is_open[seen.query]) {
                    Verdict::add(&mut verdicts[seen.query], seen.answer);
                }
                skipped.extend(trace.skipped.into_iter().map(|(function, _)| function));
            }
            if !skipped.is_empty() {
                break;
            }
        }
        for function in calls.with_callees(skipped) {
            for &query in self.queries_in.get(&function).into_iter().flatten() {
                let answer = self
                    .program
                    .direct_answer(self.program.queries[query], |_| false)
                    .unwrap_or(Answer::Unknown(Reason::Budget));
                Verdict::add(&mut verdicts[query], answer);
            }
        }
        let never_runs = || Verdict { answer: Answer::Unknown(Reason::NeverRuns), is_resolved: true };
        verdicts.into_iter().map(|verdict| verdict.unwrap_or_else(never_runs)).collect()
    }
}
