//! Describes a function's blocks to the planner: their terminators, convergent calls and hints.

use gpu_structurize::{BlockInfo, Limits, Terminator};
use rustc_hash::FxHashSet;

use crate::analysis::convergence::Convergence;
use crate::analysis::structure::terminator_kind;
use crate::dialects::convergence::is_barrier;
use crate::dialects::hints::Hints;
use crate::dialects::structure::{Annotations, Form};
use crate::ir::{BlockId, Cfg, Inst, Lists, NaturalLoops, Opcode, Result, Session, Tree};
use crate::utils::terminators;

/// Past this many instructions, a selector costs less than to run them in several iterations.
const LONG_EXIT: usize = 32;

/// What one walk over the instructions finds.
pub struct BlockFacts {
    pub blocks: Vec<BlockInfo>,
    /// Each block's convergent calls, in order.
    pub convergent: Lists<BlockId, Inst>,
    /// Pairs of a block that defines a convergence token and a block that uses it.
    pub token_uses: Vec<(BlockId, BlockId)>,
    pub instruction_count: usize,
}

impl BlockFacts {
    /// The function must have passed [`refuse_unsupported`].
    pub fn new(session: &Session, cfg: &Cfg, dominators: &Tree<BlockId>) -> Self {
        let convergence = Convergence::new(cfg.function());
        let hints = Hints::new(session.module());
        let annotations = Annotations::new(session.module());
        let mut blocks = Vec::with_capacity(cfg.len());
        let mut calls = Vec::new();
        let mut instruction_count = 0;
        for block in cfg.ids() {
            let terminator = cfg.terminator(block);
            let mut info = BlockInfo::new(if cfg.exit() == Some(block) {
                Terminator::Return
            } else {
                terminator_kind(terminator).expect("others were refused")
            });
            let insts = cfg.block(block).insts().inspect(|_| instruction_count += 1);
            for call in insts.filter(|&inst| convergence.is_convergent(inst)) {
                calls.push((block, call));
                // Only a block with a back edge can become a continue target, where a barrier may not be.
                let may_continue = cfg.successors(block).iter().any(|&to| to <= block);
                info.convergence = info.convergence.max(if may_continue && is_barrier(call) {
                    gpu_structurize::Convergence::Barrier
                } else {
                    gpu_structurize::Convergence::Convergent
                });
            }
            if cfg.successors(block).len() > 1 {
                let asked = annotations.branch_hint(terminator).or_else(|| hints.of_branch(terminator));
                info.branch_hint = asked.unwrap_or_default();
            }
            if cfg.latches(dominators, block).next().is_some() {
                let on_back_edge = || {
                    own_latches(cfg, dominators, block)
                        .find_map(|latch| hints.of_back_edge(cfg.terminator(latch)))
                };
                info.loop_hint = annotations.loop_hint(terminator).or_else(on_back_edge).unwrap_or_default();
            }
            blocks.push(info);
        }
        let token_use =
            |&(user, call): &(BlockId, Inst)| Some((cfg.id(call.convergence_token()?.block())?, user));
        let token_uses = calls.iter().filter_map(token_use).collect();
        Self { blocks, convergent: Lists::new(cfg.len(), calls), token_uses, instruction_count }
    }

    /// Has the code that follows a loop's exit placed after the loop, if there is much of it.
    ///
    /// The planner would leave that code inside the loop, where it runs once for each iteration in which some lane leaves.
    /// So it is told that the lanes there belong together, as those of a convergent call do. That takes a selector, which
    /// then serves the loop's short exits too.
    pub fn defer_long_exits(&mut self, cfg: &Cfg, dominators: &Tree<BlockId>, loops: &NaturalLoops) {
        // Any loop counts as long.
        let own_length = |block: BlockId| match cfg.retreating(block) {
            [] => cfg.block(block).insts().count(),
            _ => LONG_EXIT + 1,
        };
        let mut lengths = cfg.ids().map(own_length).collect();
        dominators.accumulate(&mut lengths, |a, b| a + b);
        let loop_left = |block: BlockId| {
            let left = loops.innermost(dominators.parent(block)?)?;
            loops.around(block).all(|header| header != left).then_some((block, left))
        };
        let exits: Vec<(BlockId, BlockId)> = cfg.ids().filter_map(loop_left).collect();
        let with_selector: FxHashSet<BlockId> =
            exits.iter().filter(|exit| lengths[exit.0] > LONG_EXIT).map(|exit| exit.1).collect();
        for (block, left) in exits {
            if with_selector.contains(&left) && lengths[block] > 1 {
                let convergence = &mut self.blocks[block.index()].convergence;
                *convergence = gpu_structurize::Convergence::Convergent.max(*convergence);
            }
        }
    }
}

/// The blocks whose `!llvm.loop` is about the loop of `header`. On a block with back edges to two loops, it is
/// about the inner one.
pub fn own_latches(cfg: &Cfg, dominators: &Tree<BlockId>, header: BlockId) -> impl Iterator<Item = BlockId> {
    cfg.retreating(header).iter().copied().filter(move |&from| {
        cfg.successors(from).iter().copied().filter(|&to| dominators.contains(to, from)).max() == Some(header)
    })
}

/// Fails on a terminator that the form cannot express.
pub fn refuse_unsupported(session: &Session, cfg: &Cfg, form: Form) -> Result {
    let max_cases = Limits::SPIRV.cases;
    terminators::refuse_unsupported(session, cfg, "which has no structured form", |terminator| {
        match terminator.opcode() {
            Opcode::Switch => {
                let cases = terminator.successors().len() - 1;
                (cases > max_cases)
                    .then(|| format!("a switch of {cases} cases, and SPIR-V allows {max_cases}"))
            }
            Opcode::Return
                if form.rules().single_exit && terminator.follows_must_tail_call() && cfg.len() > 1 =>
            {
                Some("a musttail call, which form=strict cannot route to the one return".to_owned())
            }
            _ => None,
        }
    })
}
