//! Keeps loops and indices as their author wrote them, where the optimizer would give them a shape that suits a CPU.

use crate::dialects::convergence::PIN;
use crate::dialects::hints::Hints;
use crate::dialects::vulkan;
use crate::ir::{Block, Cfg, Function, Inst, Memory, Opcode, Session};
use crate::utils::stand_ins;

/// The call that stands for an index while the optimizer runs.
const INDEX: &str = "gpu.hidden.index.";
/// The metadata of a call that only keeps a latch.
const LATCH: &str = "gpu.latch";

/// Each `continue` of a `while` is a back edge. LoopSimplify makes a nest of such a loop, with an inner one for each edge
/// that leaves a variable alone, and lanes then wait for each other at each level.
pub fn join_back_edges(session: &Session, function: Function) {
    let cfg = Cfg::new(function);
    let headers: Vec<_> = cfg.ids().filter(|&block| cfg.retreating(block).len() > 1).collect();
    if headers.is_empty() {
        return;
    }
    let dominators = session.dominators(&cfg);
    let kind = Hints::new(session.module()).loop_kind;
    for header in headers {
        let latches: Vec<Block> = cfg.latches(&dominators, header).map(|latch| cfg.block(latch)).collect();
        if latches.len() > 1 {
            let editor = session.edit(function);
            let properties = latches.iter().find_map(|latch| latch.terminator().metadata(kind));
            latches.iter().for_each(|latch| editor.set_metadata(latch.terminator(), kind, None));
            let joined = editor.split_predecessors(cfg.block(header), &latches, c".latch");
            editor.set_metadata(joined.terminator(), kind, properties);
        }
    }
}

/// The optimizer's last SimplifyCFG removes an empty latch, and so undoes [`join_back_edges`]. A call keeps the latch.
pub fn pin_latches(session: &Session, function: Function) {
    let module = session.module();
    let cfg = Cfg::new(function);
    for latch in cfg.ids().flat_map(|header| cfg.retreating(header)) {
        let jump = cfg.terminator(*latch);
        let is_empty = jump.block().insts().all(|inst| inst == jump || inst.opcode() == Opcode::Phi);
        if is_empty && cfg.predecessors(*latch).len() > 1 {
            let editor = session.edit(function);
            let pin = editor.before(jump).call(editor.intrinsic(PIN, &[]), &[]);
            editor.set_metadata(pin, module.metadata_kind(LATCH), Some(module.metadata_node(&[])));
        }
    }
}

/// The optimizer turns `a[16 * y + x]` into a sum of byte offsets, from which only more shifts get an index back. It
/// cannot see into a call that gives its argument. A driver finds the neighbours in `groupshared` memory by itself.
pub fn hide_indices(session: &Session, gep: Inst) {
    if gep.ty().address_space() != Some(vulkan::WORKGROUP) {
        return;
    }
    for operand in 1..gep.operand_count() {
        // clang widens each index to 64 bits. The call goes below that, so that the optimizer can narrow it again.
        let widening =
            gep.operand(operand).as_inst().filter(|it| matches!(it.opcode(), Opcode::SExt | Opcode::ZExt));
        let (user, operand) = widening.map_or((gep, operand), |cast| (cast, 0));
        let index = user.operand(operand);
        if !index.is_constant() && !index.as_inst().is_some_and(|call| call.calls(INDEX)) {
            let editor = session.edit_at(user);
            let callee = stand_ins::declare(&editor, INDEX, index.ty(), &[index], Memory::None);
            editor.set_operand(user, operand, editor.before(user).call(callee, &[index]).value());
        }
    }
}

/// Undoes [`pin_latches`] and [`hide_indices`], once the optimizer has run.
pub fn reveal(session: &Session) {
    let kind = session.module().metadata_kind(LATCH);
    let pins = session.module().calls_of(PIN).into_iter().filter(|pin| pin.metadata(kind).is_some());
    pins.for_each(|pin| session.remove(pin));
    for call in session.module().calls_of(INDEX) {
        session.replace(call, |_| call.operand(0));
    }
    session.remove_globals(|global| global.as_function().is_some_and(|it| it.name_starts_with(INDEX)));
}
