//! What `form=strict` and `form=spv` promise beyond SPIR-V's rules.

use rustc_hash::FxHashSet;

use super::Form;
use super::annotations::{Annotations, merge_call, read_merge_call};
use super::constructs::{Constructs, Id, Scope};
use crate::analysis::traps::{Traps, is_trap};
use crate::ir::{Error, Inst, Opcode, Result};
use crate::target::intrinsics::{self, Effect};

pub fn check(of: &Constructs, form: Form) -> Result {
    for block in of.blocks.indices() {
        let call = merge_call(of.blocks[block]);
        let declared =
            of.merges[block].map(|merge| merge.map(|id| of.blocks[id]).for_spirv(of.session.module()));
        let agrees = call.and_then(read_merge_call) == declared;
        match form {
            Form::Strict if call.is_some() => return Err(of.fault(block, "calls a merge intrinsic")),
            _ if !agrees && (call.is_some() || form == Form::Spv) => {
                return Err(of.fault(block, "has no merge intrinsic that agrees with its metadata"));
            }
            Form::Metadata => {}
            Form::Strict | Form::Spv => in_reverse_postorder(of, block)?,
        }
    }
    if form != Form::Metadata {
        traps_end_lanes(of)?;
    }
    let is_marker = |inst: &Inst| intrinsics::effect(*inst) == Some(Effect::Lifetime);
    if let Some(marker) = (form == Form::Spv).then(|| of.function.insts().find(is_marker)).flatten() {
        return Err(Error::at(marker, "a lifetime marker is left, and llc skips the pass that lowers it"));
    }
    if form == Form::Strict {
        of.reachable().try_for_each(|block| strict(of, block))?;
        let mut ends = of.reachable().filter(|&block| of.successors[block].is_empty());
        if let Some(second) = ends.nth(1) {
            return Err(of.fault(second, "is a second end of the function"));
        }
    }
    Ok(())
}

/// The back end drops a trap, so the entry point must end right there.
fn traps_end_lanes(of: &Constructs) -> Result {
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

fn in_reverse_postorder(of: &Constructs, block: Id) -> Result {
    let predecessors = &of.predecessors[block];
    if block != 0 && predecessors.first().is_none_or(|&first| first >= block) {
        return Err(of.fault(block, "follows none of its predecessors"));
    }
    match predecessors.iter().find(|&&from| from >= block && !of.is_back_edge(from, block)) {
        Some(&from) => Err(of.fault(block, format!("comes before its predecessor {}", of.name(from)))),
        None => Ok(()),
    }
}

fn strict(of: &Constructs, block: Id) -> Result {
    let (scope, targets) = (of.place(block).scope, &of.successors[block]);
    if let Some(merge) = of.merges[block] {
        let Some(latch) = merge.continue_target else {
            let mut cases = FxHashSet::default();
            if !targets.iter().all(|&target| target == merge.block || cases.insert(target)) {
                return Err(of.fault(block, "has two labels for one case"));
            }
            return targets.iter().try_for_each(|&target| stays_in_construct(of, block, target));
        };
        if targets.len() != 1 || latch == block || of.predecessors[latch].len() != 1 {
            return Err(of.fault(block, "is a loop without a header and a latch of its own"));
        }
        if of.predecessors[merge.block].len() != 1 {
            return Err(of.fault(block, "is a loop with several exits"));
        }
        return Ok(());
    }
    if targets.is_empty() && (scope != Scope::Function || of.terminator(block).opcode() != Opcode::Return) {
        return Err(of.fault(block, "ends the function, but is not a return outside all constructs"));
    }
    if targets.len() > 1 && !matches!(scope, Scope::Loop(_) | Scope::Continue(_)) {
        return Err(of.fault(block, "ends in a conditional branch without a merge of its own"));
    }
    targets.iter().try_for_each(|&target| stays_in_construct(of, block, target))
}

/// The edge stays in its innermost construct, or goes to that construct's own end.
fn stays_in_construct(of: &Constructs, from: Id, to: Id) -> Result {
    let scope = of.place_under(from, to).scope;
    let allowed = of.place(to).scope == scope
        || match scope {
            Scope::Function => false,
            Scope::Selection(header) | Scope::Case { switch: header, .. } => of.merge_of(header) == Some(to),
            Scope::Loop(header) | Scope::Continue(header) => {
                [of.merge_of(header), of.continue_of(header), Some(header)].contains(&Some(to))
            }
        };
    allowed
        .then_some(())
        .ok_or_else(|| of.fault(from, format!("breaks, continues or falls through to {}", of.name(to))))
}
