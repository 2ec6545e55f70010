//! Inlines helpers, and the helpers that those call, within a budget.

use crate::analysis::calls::followed_callee;
use crate::ir::{Function, Inst, Opcode, Result, Session, bail};

/// So many instructions take about 1 GB.
pub const MAX_INLINED: usize = 5_000_000;
/// For a pass that inlines only some helpers, on the way to its own job.
pub const MAX_INLINED_IN_PASSING: usize = 1_000_000;

pub struct Inliner<'a> {
    session: &'a Session,
    /// How many instructions it may add in all. Inlining doubles with each level of helpers that call another twice.
    limit: usize,
    added: usize,
}

impl<'a> Inliner<'a> {
    pub fn new(session: &'a Session, limit: usize) -> Self {
        Self { session, limit, added: 0 }
    }

    /// Inlines each call in `function` that is `wanted`, also those that come along. Those must not form a cycle.
    /// Returns the calls that LLVM cannot inline.
    ///
    /// It goes from the top down, so that a chain of helpers is copied once and not into each of its links, and from
    /// the last call, so that each split of a block has only a short tail to move.
    pub fn inline_into(
        &mut self,
        function: Function,
        mut wanted: impl FnMut(Inst, Function) -> bool,
    ) -> Result<Vec<Inst>> {
        let mut work = function.insts_where(|inst| inst.is_call());
        let mut refused = Vec::new();
        while let Some(call) = work.pop() {
            let Some(helper) = followed_callee(call).filter(|&helper| wanted(call, helper)) else { continue };
            self.added += helper.insts().count();
            if self.added > self.limit {
                bail!(call, "inlining helpers would add over {} instructions", self.limit);
            }
            match self.session.inline(call) {
                Some(calls) => work.extend(calls),
                None => refused.push(call),
            }
        }
        Ok(refused)
    }
}

/// Runs SROA on what inlining has left, for as long as fewer of the `wanted` slots remain. Promoting a slot that holds
/// a pointer can free the slot that it points to. `after` follows each round that changes something.
pub fn promote_slots(session: &Session, function: Function, wanted: impl Fn(Inst) -> bool, after: impl Fn()) {
    let mut before = usize::MAX;
    while let count @ 1.. =
        function.insts().filter(|&inst| inst.opcode() == Opcode::Alloca && wanted(inst)).count()
        && count < std::mem::replace(&mut before, count)
        && session.promote_slots(function)
    {
        after();
    }
}
