//! For `hoist=inner`: the loops that hold the whole life of every query that they touch.

use index_vec::IndexVec;

use super::needs::{Need, RayCalls};
use crate::analysis::tracker::{Source, Tracker};
use crate::dialects::rays::{self, Operation, Policy};
use crate::ir::{BlockId, Cfg, Result, Session, Use};

/// A scope is such a loop, named by its header, or the whole function, named by `None`. A check and its
/// release are always in the same scope.
pub struct Scopes {
    /// The innermost around each block.
    pub of: IndexVec<BlockId, Option<BlockId>>,
    /// For a scope's header, the next scope around it.
    pub around: IndexVec<BlockId, Option<BlockId>>,
}

impl Scopes {
    pub fn new(session: &Session, cfg: &Cfg, ray_calls: &RayCalls, policy: Policy) -> Result<Self> {
        let mut scopes = Self { of: cfg.table(None), around: cfg.table(None) };
        if !policy.stays_in_loops {
            return Ok(scopes);
        }
        let loops = session.natural_loops(cfg, &session.dominators(cfg))?;
        // For each loop: its last block in reverse postorder, and whether it has a covered call and no query of its own outlives it.
        let (mut last, mut is_self_contained) =
            (cfg.ids().collect::<IndexVec<BlockId, BlockId>>(), cfg.table(false));
        for block in cfg.ids().rev() {
            is_self_contained[block] |= ray_calls.needs[block].iter().any(|need| need.1 == Need::Held);
            if let Some(header) = loops.enclosing(block) {
                last[header] = last[header].max(last[block]);
                is_self_contained[header] |= is_self_contained[block];
            }
        }

        let uses = ray_calls.operations.iter().filter(|operation| operation.2 != Operation::Allocate);
        let uses: Vec<(BlockId, Use)> = uses
            .filter_map(|&(block, user, _)| Some((block, Use { user, operand: rays::query_argument(user)? })))
            .collect();
        let answers = Tracker::ask(session, cfg.function(), uses.iter().map(|&(_, operand)| operand));
        // For each block, the last block that a query from there is still alive in.
        let mut alive_until: IndexVec<BlockId, BlockId> = cfg.ids().collect();
        for (&(user, _), answer) in uses.iter().zip(answers) {
            let home =
                |source: &Source| cfg.id(source.value.as_inst().filter(|_| source.is_current)?.block());
            let origins = answer.sources().map_or(vec![None], |sources| sources.iter().map(home).collect());
            // A query of unknown origin, or of an earlier iteration, is taken to live from the start.
            for origin in origins.into_iter().map(|origin| origin.unwrap_or(Cfg::ENTRY)) {
                let shared = loops
                    .around(user)
                    .find(|&header| header <= origin && loops.around(origin).any(|other| other == header));
                let entered = loops.around(user).take_while(|&header| Some(header) != shared).last();
                alive_until[origin] = alive_until[origin].max(entered.map_or(user, |header| last[header]));
                loops
                    .around(origin)
                    .take_while(|&header| Some(header) != shared)
                    .for_each(|header| is_self_contained[header] = false);
            }
        }

        // The last block that any query from before `block` is alive in. A loop that starts by then is no scope.
        let mut live_until = Cfg::ENTRY;
        for block in cfg.ids() {
            scopes.around[block] = loops.enclosing(block).and_then(|header| scopes.of[header]);
            let is_scope = loops.is_header(block) && is_self_contained[block] && live_until < block;
            scopes.of[block] = if is_scope { Some(block) } else { scopes.around[block] };
            live_until = live_until.max(alive_until[block]);
        }
        Ok(scopes)
    }

    /// Whether the edge enters or leaves a scope, or starts its next iteration.
    pub fn cut(&self, from: BlockId, to: BlockId) -> bool {
        self.of[to] == Some(to) || self.of[from] != self.of[to]
    }
}
