//! Puts back what a driver's compiler must see to make good code, and would see in dxc's.

use rustc_hash::FxHashSet;

use crate::analysis::counters::counts_on;
use crate::dialects::structure::Annotations;
use crate::ir::{Block, Cfg, Function, Inst, Kind, Opcode, Result, Session, Value};
use crate::utils::tidy::sweep;

/// A driver joins the accesses of `4 * i` and `4 * i + 1` only if it sees the sum.
pub fn restore_sum(session: &Session, or: Inst) {
    if or.never_wraps() && or.operand(1).is_constant() && !or.ty().scalar().is_bool() {
        session.replace(or, |build| build.binary(Opcode::Add, or.operand(0), or.operand(1)));
    }
}

/// A driver runs the default where no label matches. If some label goes straight to the merge, that takes a test of all.
pub fn give_labels_a_case(session: &Session) -> Result {
    let annotations = Annotations::new(session.module());
    // The back end's own structurizer mishandles labels that share a case.
    if !annotations.calls_intrinsics() {
        return Ok(());
    }
    for function in session.module().definitions() {
        for (header, merge) in annotations.read(function)? {
            let branch = header.terminator();
            let mut targets = branch.successors();
            if branch.opcode() == Opcode::Switch
                && targets.next() != Some(merge.block)
                && targets.any(|it| it == merge.block)
            {
                session.edit(function).split_predecessors(merge.block, &[header], c".case");
            }
        }
    }
    Ok(())
}

/// The next value of a loop's counter passes the phis where the lanes that break meet the others, and so seems to differ
/// between lanes. Computed in the header, it needs none of those.
pub fn step_counters_early(session: &Session, function: Function) {
    let cfg = Cfg::new(function);
    let headers: Vec<_> = cfg.ids().filter(|&block| !cfg.retreating(block).is_empty()).collect();
    if headers.is_empty() {
        return;
    }
    let dominators = session.dominators(&cfg);
    let mut has_changed = false;
    for header in headers {
        let is_below =
            |block: Block| cfg.id(block).is_some_and(|id| id != header && dominators.contains(header, id));
        for counter in cfg.block(header).phis().collect::<Vec<Inst>>() {
            for (edge, (next, from)) in counter.incoming().enumerate().collect::<Vec<_>>() {
                let is_merged = is_below(from) && next.as_inst().is_some_and(Inst::is_phi);
                let Some(step) = is_merged.then(|| only_source(next, is_below)).flatten() else { continue };
                if counts_on(step.value(), counter.value()) {
                    let editor = session.edit(function);
                    let build = editor.before(counter.block().first_after_phis()).like(step);
                    let next = build.binary(Opcode::Add, counter.value(), step.operand(1));
                    editor.set_operand(counter, edge, next);
                    has_changed = true;
                }
            }
        }
    }
    if has_changed {
        sweep(&session.edit(function));
    }
}

/// How many phis are searched for one counter.
const MAX_PHIS: usize = 64;

/// The one instruction that reaches a value through the phis of these blocks, beside undefined values.
fn only_source(value: Value, is_inside: impl Fn(Block) -> bool) -> Option<Inst> {
    let mut source = None;
    let mut seen = FxHashSet::default();
    let mut work = vec![value];
    while let Some(value) = work.pop() {
        if value.kind() == Kind::Undefined || !seen.insert(value) {
            continue;
        }
        let inst = value.as_inst().filter(|_| seen.len() <= MAX_PHIS)?;
        if inst.is_phi() && is_inside(inst.block()) {
            work.extend(inst.operands());
        } else if source.replace(inst).is_some() {
            return None;
        }
    }
    source
}
