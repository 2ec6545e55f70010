//! `gpu-prepare-back-end`: the last edits before LLVM 22's SPIR-V back end, each of which steers round one of its faults.
//!
//! The module must be in `form=strict`. What comes out suits nothing but that back end and our mends of its binary.

use rustc_hash::FxHashSet;

use crate::ir::{Editor, Function, Inst, Opcode, Result, Session, Value};
use crate::target::{convergence, pattern, vulkan};
use crate::utils::{control_flow, tokens};

/// No array has a length of more than this many bits.
const LENGTH_BITS: u32 = 28;

pub fn run(session: &Session) -> Result {
    // The back end exports a library's list of constructors as a variable, also if the optimizer has emptied that.
    let is_empty_list = |global: &Value| {
        global.name() == "llvm.global_ctors"
            && global.inner_type().is_some_and(|list| list.member_count() == 0)
    };
    session.module().globals().find(is_empty_list).into_iter().for_each(|list| session.remove_global(list));
    let functions: Vec<Function> = session.module().functions().collect();
    for function in functions {
        // A mend of the binary turns the call of a stand-in into the real instruction.
        if let Some((_, name)) =
            vulkan::STAND_INS.iter().find(|row| pattern::may_match(std::slice::from_ref(&row.0), function))
        {
            session.rename(function.value(), name);
        }
        // The back end has no `WaveGetLaneCount`, but the same under SPIR-V's name.
        for call in Some(function)
            .filter(|function| function.name_starts_with(vulkan::LANE_COUNT))
            .iter()
            .flat_map(|query| query.calls())
        {
            let editor = session.edit(call.block().function());
            editor.replace(
                call,
                editor.before(call).call(editor.intrinsic("llvm.spv.subgroup.size", &[]), &[]).value(),
            );
        }
        // The back end puts handles into stack slots, and under `optnone` skips the pass that takes them out again.
        if function.has_attribute("optnone") {
            session.edit(function).remove_attribute("optnone");
        }
        // The back end walks every path from a loop that has a token, and so runs out of time or memory. In
        // `form=strict` each operation is inside its loop's cycle, so the tokens have done their work.
        if function.insts().any(|inst| convergence::token_kind(inst).is_some()) {
            tokens::remove_all(&session.edit(function));
        }
        let switches: Vec<(Inst, u32)> =
            function.insts().filter_map(|inst| Some((inst, bits_to_flip(inst)?))).collect();
        switches.into_iter().for_each(|(switch, flip)| flip_labels(&session.edit(function), switch, flip));
    }
    Ok(())
}

/// The case labels of a switch on an `i32`; none for any other instruction.
fn labels(inst: Inst) -> impl Iterator<Item = u64> {
    let is_switch = inst.opcode() == Opcode::Switch && inst.condition().ty().integer_width() == Some(32);
    (0..if is_switch { inst.successors().len() - 1 } else { 0 })
        .filter_map(move |case| inst.case_label(case).as_integer())
}

/// A label that equals the length of some array type may be written as that constant's type, or not at all.
/// Flipping high bits of the selector and of each label avoids all small numbers.
/// `None` if there is no need to.
fn bits_to_flip(inst: Inst) -> Option<u32> {
    labels(inst).next()?;
    // High bits that no label has. Flipping those leaves no label with all of them zero. The fewer, the larger the labels.
    let unused_prefix = |shift: u32| {
        let used: FxHashSet<u64> = labels(inst).map(|label| label >> shift).collect();
        (0..1 << (32 - shift)).find(|prefix| !used.contains(prefix)).map(|prefix| (prefix << shift) as u32)
    };
    (0..=LENGTH_BITS).rev().find_map(unused_prefix).filter(|&flip| flip != 0)
}

fn flip_labels(editor: &Editor, switch: Inst, flip: u32) {
    let build = editor.before(switch);
    let flipped = |value| build.binary(Opcode::Xor, value, editor.module().i32(flip));
    control_flow::copy_switch(editor, switch, flipped);
    editor.remove(switch);
}
