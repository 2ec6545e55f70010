//! `gpu-prepare-back-end`: the last edits before LLVM 22's SPIR-V back end, each of which steers round one of its faults.
//!
//! The module must be in `form=strict`. What comes out suits nothing but that back end and our mends of its binary.

use crate::ir::{Editor, Function, Inst, Opcode, Result, Session, Value};
use crate::target::{convergence, pattern, vulkan};
use crate::utils::{control_flow, tokens};

/// No array is this long.
const LARGE: u64 = 1 << 28;

pub fn run(session: &Session) -> Result {
    // It exports a library's list of constructors as a variable, also if the optimizer has emptied that.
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
            .filter(|function| function.name_starts_with("llvm.spv.wave.get.lane.count"))
            .iter()
            .flat_map(|query| query.calls())
        {
            let editor = session.edit(call.block().function());
            editor.replace(
                call,
                editor.before(call).call(editor.intrinsic("llvm.spv.subgroup.size", &[]), &[]).value(),
            );
        }
        // It puts handles into stack slots, and under `optnone` skips the pass that takes them out again.
        if function.has_attribute("optnone") {
            session.edit(function).remove_attribute("optnone");
        }
        // It walks every path from a loop that has a token, and so runs out of time or memory. In `form=strict`
        // each operation is inside its loop's cycle, so the tokens have done their work.
        if function.insts().any(|inst| convergence::token_kind(inst).is_some()) {
            tokens::remove_all(&session.edit(function));
        }
        let switches: Vec<Inst> =
            function.insts().filter(|&inst| labels(inst).any(|label| label < LARGE)).collect();
        switches.into_iter().for_each(|switch| enlarge_labels(&session.edit(function), switch));
    }
    Ok(())
}

/// Those of a switch on an `i32`.
fn labels(inst: Inst) -> impl Iterator<Item = u64> {
    let is_switch = inst.opcode() == Opcode::Switch && inst.condition().ty().integer_width() == Some(32);
    (0..if is_switch { inst.successors().len() - 1 } else { 0 })
        .filter_map(move |case| inst.case_label(case).as_integer())
}

/// A label that equals the length of some array type may be written as that constant's type, or not at all.
/// Flipping high bits of the selector and of each label avoids all small numbers.
fn enlarge_labels(editor: &Editor, switch: Inst) {
    let Some(flip) =
        (1..16).map(|high| high * LARGE).find(|flip| labels(switch).all(|label| label ^ flip >= LARGE))
    else {
        return;
    };
    let build = editor.before(switch);
    let flipped = |value| build.binary(Opcode::Xor, value, editor.module().i32(flip as u32));
    control_flow::copy_switch(editor, switch, flipped);
    editor.remove(switch);
}
