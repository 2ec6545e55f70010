//! What the instructions of each block mean for its placement.

use index_vec::IndexVec;

use crate::analysis::convergence::Convergence;
use crate::ir::{BlockId, Cfg, Error, Inst, Lists, Opcode, Result, Session};
use crate::passes::structure::{Annotations, Form, MAX_CASES};
use crate::target::hints::{Hint, Hints};

pub struct Survey {
    /// Each block's convergent calls, in order.
    pub convergent: Lists<BlockId, Inst>,
    /// For each block, the blocks that use a convergence token which it defines.
    pub token_users: Lists<BlockId, BlockId>,
    /// What the source asked for each block's terminator.
    pub branch_hints: IndexVec<BlockId, Option<Hint>>,
    /// The count of instructions and edges.
    pub size: usize,
}

impl Survey {
    pub fn new(session: &Session, cfg: &Cfg) -> Self {
        let convergence = Convergence::new(cfg.function());
        let (mut calls, mut size) = (Vec::new(), 0);
        for block in cfg.ids() {
            size += cfg.successors(block).len();
            let convergent = cfg
                .block(block)
                .insts()
                .inspect(|_| size += 1)
                .filter(|&inst| convergence.is_convergent(inst));
            calls.extend(convergent.map(|call| (block, call)));
        }
        let uses =
            calls.iter().filter_map(|&(user, call)| Some((cfg.id(call.convergence_token()?.block())?, user)));

        let (hints, annotations) = (Hints::new(session.module()), Annotations::new(session.module()));
        let branch_hint = |block| {
            let terminator = (cfg.successors(block).len() > 1).then(|| cfg.terminator(block))?;
            annotations.branch_hint(terminator).or_else(|| hints.of_branch(terminator))
        };
        Self {
            token_users: Lists::new(cfg.len(), uses),
            convergent: Lists::new(cfg.len(), calls),
            branch_hints: cfg.ids().map(branch_hint).collect(),
            size,
        }
    }
}

pub fn refuse_unsupported(session: &Session, cfg: &Cfg, form: Form) -> Result {
    for block in cfg.ids() {
        let terminator = cfg.terminator(block);
        let problem = match terminator.opcode() {
            Opcode::Switch if cfg.successors(block).len() - 1 > MAX_CASES => {
                format!(
                    "a switch of {} cases, and SPIR-V allows {MAX_CASES}",
                    cfg.successors(block).len() - 1
                )
            }
            Opcode::Return
                if form == Form::Strict && terminator.follows_must_tail_call() && cfg.len() > 1 =>
            {
                "a musttail call, which form=strict cannot route to the one return".to_owned()
            }
            Opcode::Br | Opcode::Switch | Opcode::Return | Opcode::Unreachable => continue,
            _ => format!("{}, which has no structured form", terminator.mnemonic()),
        };
        return Err(Error::at(
            terminator,
            format!("{} ends in {problem}", session.name_of(cfg.block(block))),
        ));
    }
    Ok(())
}
