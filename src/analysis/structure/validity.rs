//! Whether a stored structure is valid for a form. The rules for the graph are in [`gpu_structurize::check`];
//! those that need instructions are here.

use gpu_structurize::check::{Belongs, Id, Violation};

use super::{StoredStructure, terminator_kind, to_error};
use crate::analysis::convergence::Convergence;
use crate::analysis::traps::{Traps, is_trap};
use crate::dialects::convergence::{TokenKind, token_kind};
use crate::dialects::intrinsics::{self, Effect};
use crate::dialects::structure::{Annotations, Form, for_spirv, merge_call, read_merge_call};
use crate::ir::{Cfg, Error, Inst, Result, bail};

impl StoredStructure<'_> {
    /// Fails with the first rule that the structure breaks.
    pub fn validate(&self, form: Form) -> Result {
        let locate = |violation| self.locate(violation);
        self.check_spirv()?;
        let cfg = Cfg::new(self.function);
        self.check_dominance(&cfg, &self.session.dominators(&cfg)).map_err(locate)?;
        self.check_intrinsics(form)?;
        if form.rules().reachable_merges {
            self.check_reverse_postorder().map_err(locate)?;
        }
        if form.is_for_llc() {
            traps_end_lanes(self)?;
        }
        let is_marker = |inst: &Inst| intrinsics::effect(*inst) == Some(Effect::Lifetime);
        if form.calls_intrinsics()
            && let Some(marker) = self.function.insts().find(is_marker)
        {
            bail!(marker, "a lifetime marker is left, and llc skips the pass that lowers it");
        }
        if form.rules().single_exit {
            self.check_single_exit().map_err(locate)?;
        }
        self.check_convergent_calls(&cfg)
    }

    /// SPIR-V's rules for terminators, declarations and edges.
    fn check_spirv(&self) -> Result {
        for block in self.reachable() {
            let terminator = self.blocks[block].terminator();
            if terminator_kind(terminator).is_none() {
                return Err(self.fault(block, &format!("ends in {}", terminator.mnemonic())));
            }
        }
        self.check_rules().map_err(|violation| self.locate(violation))
    }

    fn check_intrinsics(&self, form: Form) -> Result {
        for block in self.blocks.indices() {
            let call = merge_call(self.blocks[block]);
            let declared = self.merges[block]
                .map(|merge| for_spirv(merge.map(|id| self.blocks[id]), self.session.module()));
            if form == Form::Strict && call.is_some() {
                return Err(self.fault(block, "calls a merge intrinsic"));
            } else if call.and_then(read_merge_call) != declared
                && (call.is_some() || form.calls_intrinsics())
            {
                return Err(self.fault(block, "has no merge intrinsic that agrees with its metadata"));
            }
        }
        Ok(())
    }

    /// Each convergent call must lie in the loop construct that its token, or else its natural loop, names.
    fn check_convergent_calls(&self, cfg: &Cfg) -> Result {
        let convergence = Convergence::new(self.function);
        let calls: Vec<(Id, Inst)> = (self.reachable())
            .flat_map(|block| self.blocks[block].insts().map(move |inst| (block, inst)))
            .filter(|&(_, inst)| convergence.is_convergent(inst))
            .collect();
        if calls.is_empty() {
            return Ok(());
        }
        let natural = self.session.natural_loops(cfg, &self.session.dominators(cfg))?;
        let has_tokens = calls.iter().any(|&(_, call)| token_kind(call).is_some());
        let operations = calls.into_iter().filter_map(|(block, call)| {
            let live = cfg.id(self.blocks[block])?;
            let belongs = match call.convergence_token().map(|token| self.ids[&token.block()]) {
                Some(token) if token_kind(call) == Some(TokenKind::Loop) => Belongs::InsideToken(token),
                Some(token) => Belongs::WithToken(token),
                // Beside tokens, the lanes of a call without one are the implementation's choice.
                None if has_tokens => Belongs::Anywhere,
                None => Belongs::ToLoop(natural.innermost(live).map(|header| self.ids[&cfg.block(header)])),
            };
            Some((block, belongs))
        });
        self.check_reconvergence(operations).map_err(|violation| self.locate(violation))
    }

    fn locate(&self, violation: Violation) -> Error {
        to_error(self.session, &self.blocks, violation)
    }

    /// An error whose message starts with the block's name.
    fn fault(&self, block: Id, predicate: &str) -> Error {
        let block = self.blocks[block];
        Error::at(block.terminator(), format!("{} {predicate}", self.session.name_of(block)))
    }
}

/// The back end drops a trap, so the entry point must end right there.
fn traps_end_lanes(of: &StoredStructure) -> Result {
    let Some(traps) = Traps::below(of.function).filter(|traps| traps.is_entry_point) else { return Ok(()) };
    let annotations = Annotations::new(of.session.module());
    let ends_lane = |trap: Inst| {
        let next = trap.next().expect("a call ends no block");
        next.is_terminator() && (next.successors().len() == 0 || annotations.was_unreachable(next.block()))
    };
    let goes_on = |inst: &Inst| traps.is_inlinable(*inst) || (is_trap(*inst) && !ends_lane(*inst));
    match of.reachable().flat_map(|block| of.blocks[block].insts()).find(goes_on) {
        Some(call) => Err(Error::at(call, "a lane that traps here would go on")),
        None => Ok(()),
    }
}
