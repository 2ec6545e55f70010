//! For `hoist=inner`: the loops that hold the whole life of every query that they touch.

use index_vec::IndexVec;

use super::Options;
use super::survey::{Need, Survey};
use crate::analysis::tracker::{Answer, Query, Tracker, Wanted};
use crate::ir::{BlockId, Cfg, Result, Session, Use};
use crate::target::rays::{self, Operation};

/// A scope is such a loop, by its header, or `None` for the function. No pair reaches out of its own.
pub struct Scopes {
    /// The innermost around each block.
    pub of: IndexVec<BlockId, Option<BlockId>>,
    /// For a scope's header, the next scope around it.
    pub around: IndexVec<BlockId, Option<BlockId>>,
}

impl Scopes {
    pub fn new(session: &Session, cfg: &Cfg, survey: &Survey, options: Options) -> Result<Self> {
        let mut scopes = Self { of: cfg.table(None), around: cfg.table(None) };
        if !options.stays_in_loops {
            return Ok(scopes);
        }
        let loops = session.natural_loops(cfg, &session.dominators(cfg))?;
        let (mut last, mut holds_a_life) =
            (cfg.ids().collect::<IndexVec<BlockId, BlockId>>(), cfg.table(false));
        for block in cfg.ids().rev() {
            holds_a_life[block] |= survey.needs[block].iter().any(|need| need.1 == Need::Held);
            if let Some(header) = loops.enclosing(block) {
                last[header] = last[header].max(last[block]);
                holds_a_life[header] |= holds_a_life[block];
            }
        }

        let uses = survey.operations.iter().filter(|operation| operation.2 != Operation::Allocate);
        let uses: Vec<(BlockId, Use)> = uses
            .filter_map(|&(block, user, _)| Some((block, Use { user, operand: rays::query_argument(user)? })))
            .collect();
        let answers = Tracker::ask(
            session,
            cfg.function(),
            uses.iter().map(|&(_, operand)| Query { operand, wanted: Wanted::Value }).collect(),
        );
        // For each block, the last block that a query from there is still alive in.
        let mut alive_until: IndexVec<BlockId, BlockId> = cfg.ids().collect();
        for (&(user, _), answer) in uses.iter().zip(answers) {
            let origins = match answer {
                Answer::Sources(sources) => sources
                    .iter()
                    .map(|source| {
                        source
                            .value
                            .as_inst()
                            .filter(|_| source.is_current)
                            .and_then(|inst| cfg.id(inst.block()))
                    })
                    .collect(),
                Answer::Unknown(_) => vec![None],
            };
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
                    .for_each(|header| holds_a_life[header] = false);
            }
        }

        let mut horizon = Cfg::ENTRY;
        for block in cfg.ids() {
            scopes.around[block] = loops.enclosing(block).and_then(|header| scopes.of[header]);
            let is_scope = loops.is_header(block) && holds_a_life[block] && horizon < block;
            scopes.of[block] = if is_scope { Some(block) } else { scopes.around[block] };
            horizon = horizon.max(alive_until[block]);
        }
        Ok(scopes)
    }

    /// Whether the edge enters or leaves a scope, or starts its next iteration.
    pub fn cut(&self, from: BlockId, to: BlockId) -> bool {
        self.of[to] == Some(to) || self.of[from] != self.of[to]
    }
}
