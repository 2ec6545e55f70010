//! Warns of a Proceed on a query that no path has traced, or allocated. The hardware then walks garbage, and may hang.

use rustc_hash::{FxHashMap, FxHashSet};

use super::needs::RayCalls;
use crate::analysis::tracker::Tracker;
use crate::dialects::intrinsics::{self, Effect};
use crate::dialects::rays::{self, Operation};
use crate::ir::Opcode::{BitCast, GetElementPtr, Store};
use crate::ir::{BlockId, Cfg, Inst, Kind, Session, Use, Value};

/// How often the searches of one function may come by each instruction, on average. After that they say nothing.
const VISITS_FOR_EACH: usize = 64;

pub fn warn(session: &Session, cfg: &Cfg, ray_calls: &RayCalls) {
    let query_of = |call: Inst| Some(Use { user: call, operand: rays::query_argument(call)? });
    let calls = ray_calls.operations.iter().filter(|call| call.2.needs_stack());
    let calls: Vec<(BlockId, Use, Operation)> =
        calls.filter_map(|&(block, call, operation)| Some((block, query_of(call)?, operation))).collect();
    if let Some((_, query, _)) = calls.iter().find(|call| call.1.value().kind() == Kind::Undefined) {
        let message =
            "this ray query was never allocated, which can hang the GPU; declare it as a variable of its own";
        return session.warn(query.user, message);
    }
    let allocations = allocations(session, cfg, calls.iter().map(|call| call.1));

    let mut traces: FxHashMap<Inst, Vec<Inst>> = FxHashMap::default();
    for &(_, query, _) in calls.iter().filter(|call| call.2 != Operation::Proceed) {
        // A trace of a query that cannot be told may be that of any.
        let Some(traced) = &allocations[&query.user] else { return };
        traced.iter().for_each(|&allocation| traces.entry(allocation).or_default().push(query.user));
    }
    let mut search = Search {
        cfg,
        traces,
        visits_left: VISITS_FOR_EACH * cfg.insts().count(),
        known: FxHashMap::default(),
    };
    let mut reported = FxHashSet::default();
    for &(block, query, _) in calls.iter().filter(|call| call.2 == Operation::Proceed) {
        let Some(walked) = &allocations[&query.user] else { continue };
        if !walked.iter().any(|&allocation| search.may_be_traced(allocation, block, query.user))
            && reported.insert(walked[0])
        {
            let message = "this Proceed walks a ray query that no path has traced, which can hang the GPU; \
                           call TraceRayInline on it first";
            session.warn(query.user, message);
        }
    }
}

/// For each call, the allocations that its query may come from, if all are known.
fn allocations(
    session: &Session,
    cfg: &Cfg,
    queries: impl Iterator<Item = Use>,
) -> FxHashMap<Inst, Option<Vec<Inst>>> {
    let allocation =
        |value: Value| value.as_inst().filter(|&call| rays::operation(call) == Some(Operation::Allocate));
    let (plain, hidden): (Vec<Use>, Vec<Use>) =
        queries.partition(|query| allocation(query.value()).is_some());
    let answers = Tracker::ask(session, cfg.function(), hidden.iter().copied()).into_iter();
    let answers = answers.map(|answer| answer.sources()?.iter().map(|it| allocation(it.value)).collect());
    let plain = plain.iter().map(|query| (query.user, allocation(query.value()).map(|call| vec![call])));
    plain.chain(hidden.iter().map(|query| query.user).zip(answers)).collect()
}

struct Search<'a> {
    cfg: &'a Cfg,
    /// The traces of each allocation.
    traces: FxHashMap<Inst, Vec<Inst>>,
    visits_left: usize,
    /// For each allocation, what may trace it, or `None` if code that we do not see may.
    known: FxHashMap<Inst, Option<FxHashSet<Inst>>>,
}

impl Search<'_> {
    /// Walks back from the Proceed to the allocation, and looks for a trace on the way.
    fn may_be_traced(&mut self, allocation: Inst, block: BlockId, proceed: Inst) -> bool {
        let traces = self.known.entry(allocation).or_insert_with(|| {
            let own = self.traces.remove(&allocation).unwrap_or_default();
            (allocation.function() == self.cfg.function() && !is_handed_out(allocation))
                .then(|| own.into_iter().collect())
        });
        let Some(traces) = traces else { return true };
        let mut work = vec![(block, proceed)];
        let mut seen = FxHashSet::default();
        while let Some((block, last)) = work.pop().filter(|_| !traces.is_empty()) {
            if self.visits_left == 0 {
                return true;
            }
            let mut before = std::iter::successors(Some(last), |inst| inst.previous())
                .inspect(|_| self.visits_left = self.visits_left.saturating_sub(1));
            match before.find(|inst| *inst == allocation || traces.contains(inst)) {
                Some(found) if found != allocation => return true,
                Some(_) => {}
                None => {
                    let new = self.cfg.predecessors(block).iter().filter(|&&from| seen.insert(from));
                    work.extend(new.map(|&from| (from, self.cfg.terminator(from))));
                }
            }
        }
        false
    }
}

/// Whether the query, or memory that holds it, gets to another function, which may trace it.
fn is_handed_out(allocation: Inst) -> bool {
    let mut work = vec![allocation.value()];
    let mut seen = FxHashSet::default();
    while let Some(value) = work.pop() {
        if value.ty().is_pointer() && value.as_inst().is_none() {
            return true;
        }
        let base = matches!(value.opcode(), Some(GetElementPtr | BitCast)).then(|| value.first_operand());
        work.extend(base.filter(|&base| seen.insert(base)));
        for Use { user, .. } in value.uses() {
            let is_harmless = || {
                rays::operation(user).is_some()
                    || matches!(intrinsics::effect(user), Some(Effect::Nothing | Effect::Lifetime))
            };
            if user.is_call() && !is_harmless() {
                return true;
            }
            let next = if user.opcode() == Store { user.operand(1) } else { user.value() };
            if !user.is_call() && seen.insert(next) {
                work.push(next);
            }
        }
    }
    false
}
