//! Which calls must run held, and which released.

use rustc_hash::FxHashSet;

use crate::analysis::tracker::{Answer, Source, Tracker};
use crate::dialects::dxil;
use crate::dialects::rays::{self, Operation, Policy, Split};
use crate::ir::{BlockId, Cfg, Error, Inst, Lists, Result, Session, Use};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Held,
    Released(Split),
}

/// The calls of one function that bear on its regions.
pub struct RayCalls {
    /// For each block, the calls that must run in one state, in order.
    pub needs: Lists<BlockId, (Inst, Need)>,
    /// All operations on queries, covered or not.
    pub operations: Vec<(BlockId, Inst, Operation)>,
    /// The checks and releases that the input has.
    pub markers: Vec<Inst>,
}

impl RayCalls {
    pub fn new(session: &Session, cfg: &Cfg, policy: Policy) -> Result<Self> {
        let calls = cfg.insts();
        let calls: Vec<(BlockId, Inst)> = calls.filter(|call| call.1.is_call()).collect();
        let other_users =
            if policy.covers_lifetime { other_users(session, cfg, &calls) } else { FxHashSet::default() };
        let mut needs = Vec::new();
        let mut operations = Vec::new();
        let mut markers = Vec::new();
        for (block, call) in calls {
            if let Some(operation) = rays::operation(call) {
                operations.push((block, call, operation));
                if policy.covers(operation) {
                    needs.push((block, (call, Need::Held)));
                }
            } else if let Some((_, predicate)) = rays::marker(call) {
                predicate.ok_or_else(|| {
                    Error::at(call, "a check or release must take one i1 and return nothing")
                })?;
                markers.push(call);
            } else if let Some(need) =
                rays::split(call).map(Need::Released).or(other_users.contains(&call).then_some(Need::Held))
            {
                needs.push((block, (call, need)));
            }
        }
        Ok(Self { needs: Lists::new(cfg.len(), needs), operations, markers })
    }
}

/// The calls that no dialect lists, that are handed a query, and that may run held. `cover=lifetime` covers them too.
fn other_users(session: &Session, cfg: &Cfg, calls: &[(BlockId, Inst)]) -> FxHashSet<Inst> {
    let others = calls.iter().map(|call| call.1).filter(|&call| {
        rays::operation(call).is_none() && !dxil::is_operation(call) && rays::split(call).is_none()
    });
    let operands =
        others.flat_map(|user| (0..user.argument_count()).map(move |operand| Use { user, operand }));
    let operands: Vec<Use> = operands
        .filter(|usage| usage.value().ty().integer_width() == Some(32) && usage.value().as_inst().is_some())
        .collect();
    let answers = Tracker::ask(session, cfg.function(), operands.iter().copied());
    let is_operation = |source: &Source| source.value.as_inst().and_then(rays::operation).is_some();
    let is_query = |answer: &Answer| answer.sources().is_some_and(|sources| sources.iter().any(is_operation));
    operands.iter().zip(answers).filter(|(_, answer)| is_query(answer)).map(|(usage, _)| usage.user).collect()
}
