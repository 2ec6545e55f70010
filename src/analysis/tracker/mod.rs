//! The value tracker: where does this operand come from?
//!
//! It runs the program on sets of possible values, and steps into each call as if it were inlined.
//! So stores reach loads in program order, and a helper is seen once for each caller. What it cannot
//! follow becomes "unknown" with a [`Reason`]; no step ever drops a possibility.
//!
//! | Module | Holds |
//! |---|---|
//! | [`facts`] | what one scalar can be |
//! | [`bytes`] | values as runs of bytes, which makes casts, vectors and aggregates all one thing |
//! | [`memory`] | stack slots, in a [`shared_map`] that is cheap to copy at each branch |
//! | [`body`], [`decode`] | functions in a small instruction set, read from the IR once |
//! | [`compute`] | the instructions that touch no memory |
//! | [`access`] | those that do |
//! | [`run`] | control flow and calls, repeated until loops and recursion add nothing new |

mod access;
mod answer;
mod body;
mod bytes;
mod compute;
mod decode;
mod facts;
mod memory;
mod run;
mod shared_map;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use answer::{Answer, Reason, Source, Wanted};

use crate::analysis::calls::CallGraph;
use crate::ir::{Function, Inst, Session, Type, Use, Value};
use crate::target::igc::{self, FunctionInfo};
use body::Body;
use bytes::Bytes;
use facts::Facts;
use run::{Options, Run};

/// Instructions of called functions that one trace may step into, each counted once for each call site.
const CALLED_INSTRUCTIONS: usize = 1_000_000;
/// What a trace for any caller may step into. Every helper gets one, so it stays close to its function.
const CALLED_LOCALLY: usize = 2_000;
/// Steps that all traces share, beyond those that each instruction brings.
const SHARED_STEPS: usize = 20_000_000;
const STEPS_FOR_EACH: usize = 200;

#[derive(Clone, Copy)]
pub struct Query {
    pub operand: Use,
    pub wanted: Wanted,
}

/// One time that a trace came by a query.
pub struct Sighting {
    pub query: usize,
    /// The instruction of the traced function that was running: the query's own, or a call.
    pub site: Inst,
    pub answer: Answer,
}

pub struct Trace {
    pub sightings: Vec<Sighting>,
    /// Functions that ran unseen, with all that they call, because the budget was spent. And their sites.
    pub skipped: Vec<(Function, Option<Inst>)>,
}

/// What holds for an operand in the whole module.
#[derive(Clone)]
pub struct Verdict {
    pub answer: Answer,
    /// Whether each chain of callers sees a single source, though not all may see the same.
    pub is_resolved: bool,
}

pub struct Tracker<'s> {
    session: &'s Session,
    queries: Vec<Query>,
    /// The queries of each instruction, and of each function.
    queries_at: FxHashMap<Inst, smallvec::SmallVec<[usize; 2]>>,
    queries_in: FxHashMap<Function, Vec<usize>>,
    igc: FxHashMap<Function, FunctionInfo>,
    facts: Facts,
    bodies: FxHashMap<Function, Rc<Body>>,
    constants: FxHashMap<Value, Bytes>,
    sizes: RefCell<FxHashMap<Type, u32>>,
    steps_left: usize,
    /// Those that were seen to be. A trace of one alone can be sharper than the module's.
    pub mutually_recursive: FxHashSet<Function>,
}

impl<'s> Tracker<'s> {
    /// No function may be edited while the tracker lives.
    pub fn new(session: &'s Session, queries: Vec<Query>) -> Self {
        let mut tracker = Self {
            session,
            queries_at: FxHashMap::default(),
            queries_in: FxHashMap::default(),
            igc: igc::function_infos(session.module()).collect(),
            facts: Facts::new(),
            bodies: FxHashMap::default(),
            constants: FxHashMap::default(),
            sizes: RefCell::default(),
            steps_left: SHARED_STEPS,
            mutually_recursive: FxHashSet::default(),
            queries,
        };
        for (index, Query { operand, .. }) in tracker.queries.iter().enumerate() {
            tracker.queries_at.entry(operand.user).or_default().push(index);
            tracker.queries_in.entry(operand.user.block().function()).or_default().push(index);
        }
        tracker
    }

    /// The answers for operands of one function, for any caller.
    pub fn ask(session: &'s Session, function: Function, queries: Vec<Query>) -> Vec<Answer> {
        if queries.is_empty() {
            return Vec::new();
        }
        Self::new(session, queries).for_any_caller(function)
    }

    /// The answer for each query of the function, in terms of its own arguments.
    pub fn for_any_caller(&mut self, function: Function) -> Vec<Answer> {
        let mut options = Options::default();
        loop {
            let answers = self.answers_within(function, options);
            let has = |reason| answers.iter().any(|answer| *answer == Answer::Unknown(reason));
            if options.allowance == 0 && has(Reason::Budget) {
                options.allowance = CALLED_LOCALLY + 8 * self.body(function).size();
            } else if !options.takes_all_edges && has(Reason::NeverRuns) {
                options.takes_all_edges = true;
            } else {
                return answers;
            }
        }
    }

    fn answers_within(&mut self, function: Function, options: Options) -> Vec<Answer> {
        let trace = Run::trace(self, function, options);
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
        Run::trace(
            self,
            function,
            Options {
                allowance: CALLED_INSTRUCTIONS,
                by_site: true,
                takes_all_edges: true,
                unknown_caller: false,
            },
        )
    }

    /// The verdict for each query, over all the ways in which the module can reach it from `roots`.
    pub fn for_module(&mut self, calls: &CallGraph, roots: &FxHashSet<Function>) -> Vec<Verdict> {
        let evident =
            |query: &Query| self.evident(*query, |owner| roots.contains(&owner) && !owner.value().is_used());
        let mut verdicts: Vec<Option<Verdict>> =
            self.queries.iter().map(|query| evident(query).map(Verdict::new)).collect();
        let starts = |function: &Function| roots.contains(function) || calls.address_taken.contains(function);
        let mut skipped = Vec::new();
        // An operand behind a branch that is never taken has no source, but a back end must still compile it.
        for takes_all_edges in [false, true] {
            let is_open: Vec<bool> = verdicts.iter().map(Option::is_none).collect();
            let open = self.queries.iter().zip(&is_open).filter(|(_, is_open)| **is_open);
            let leading_there =
                calls.with_callers(open.map(|(query, _)| query.operand.user.block().function()));
            for root in
                self.session.module().functions().filter(starts).filter(|root| leading_there.contains(root))
            {
                let options = Options {
                    allowance: CALLED_INSTRUCTIONS,
                    unknown_caller: !roots.contains(&root),
                    by_site: false,
                    takes_all_edges,
                };
                let trace = Run::trace(self, root, options);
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
                let answer =
                    self.evident(self.queries[query], |_| false).unwrap_or(Answer::Unknown(Reason::Budget));
                Verdict::add(&mut verdicts[query], answer);
            }
        }
        let never_runs = || Verdict { answer: Answer::Unknown(Reason::NeverRuns), is_resolved: true };
        verdicts.into_iter().map(|verdict| verdict.unwrap_or_else(never_runs)).collect()
    }
}

impl Verdict {
    fn new(answer: Answer) -> Self {
        Self { is_resolved: answer.only().is_some(), answer }
    }

    fn add(verdict: &mut Option<Self>, mut answer: Answer) {
        let is_resolved = answer.only().is_some();
        if let Answer::Sources(sources) = &mut answer {
            sources.iter_mut().for_each(|source| source.context = None);
        }
        let verdict = verdict.get_or_insert_with(|| Self { answer: answer.clone(), is_resolved });
        verdict.is_resolved &= is_resolved;
        verdict.answer.add(&answer);
    }
}
