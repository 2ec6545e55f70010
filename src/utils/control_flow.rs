//! Builds branches and loops in the middle of a block.
//!
//! Each body is handed an instruction to insert before, and may build further control flow there.

use crate::ir::{Editor, Inst, IntPredicate, Opcode, Value};

/// Before `at`, runs the one of `cases` whose label the `i32` selector equals, or else the last.
/// If the bodies give values, the result is a phi of them.
pub fn switch(
    editor: &Editor,
    at: Inst,
    selector: Value,
    cases: &[u64],
    mut body: impl FnMut(Inst, usize) -> Option<Value>,
) -> Option<Value> {
    let head = at.block();
    let join = editor.split_block(at, "access.join");
    editor.remove(head.terminator());
    let blocks: Vec<_> = cases.iter().map(|_| editor.append_block("access.case")).collect();
    blocks.iter().rev().for_each(|&block| editor.move_block_after(block, head));

    let (&default, others) = blocks.split_last().expect("there is a case");
    let labelled: Vec<_> =
        cases.iter().zip(others).map(|(&label, &block)| (selector.ty().constant(label), block)).collect();
    let build = editor.at_end(head).like(at);
    match labelled[..] {
        [(label, block)] => build.branch_if(build.equals(selector, label), block, default),
        _ => build.switch(selector, default, &labelled),
    };

    let exits = blocks.iter().map(|&block| editor.at_end(block).like(at).branch(join));
    let results: Vec<_> =
        exits.enumerate().filter_map(|(case, exit)| Some((body(exit, case)?, exit.block()))).collect();
    let phi = editor.add_phi(join, results.first()?.0.ty(), results.len(), c"");
    editor.set_incoming(phi, results);
    Some(phi.value())
}

/// Before `at`, runs the body with each `i32` from 0 to below `count`.
pub fn repeat(editor: &Editor, at: Inst, count: Value, body: impl FnOnce(Inst, Value)) {
    fold(editor, at, count, [], |latch, index, []| {
        body(latch, index);
        []
    });
}

/// Like [`repeat`], for a body that also takes what it gave before. Gives what it gave last.
pub fn fold<const N: usize>(
    editor: &Editor,
    at: Inst,
    count: Value,
    start: [Value; N],
    body: impl FnOnce(Inst, Value, [Value; N]) -> [Value; N],
) -> [Value; N] {
    let module = editor.module();
    let before = at.block();
    let done = editor.split_block(at, "copy.done");
    let [head, work] = ["copy.loop", "copy.body"].map(|name| editor.append_block(name));
    editor.move_block_after(head, before);
    editor.move_block_after(work, head);
    editor.set_successor(before.terminator(), 0, head);

    let index = editor.add_phi(head, count.ty(), 2, c"copy.index");
    let state = start.map(|value| editor.add_phi(head, value.ty(), 2, c""));
    let build = editor.at_end(head).like(at);
    build.branch_if(build.compare(IntPredicate::ULT, index.value(), count, c""), work, done);
    let latch = editor.at_end(work).like(at).branch(head);
    let results = body(latch, index.value(), state.map(Inst::value));
    let next = editor.before(latch).binary(Opcode::Add, index.value(), module.i32(1));
    editor.set_incoming(index, [(module.i32(0), before), (next, latch.block())]);
    for ((phi, first), next) in state.into_iter().zip(start).zip(results) {
        editor.set_incoming(phi, [(first, before), (next, latch.block())]);
    }
    state.map(Inst::value)
}

/// Builds, before a switch, another with the same targets. Its selector and labels have gone through `map`.
pub fn copy_switch(editor: &Editor, switch: Inst, map: impl Fn(Value) -> Value) {
    let mut targets = switch.successors();
    let default = targets.next().expect("a switch has a default");
    let cases: Vec<_> =
        targets.enumerate().map(|(case, target)| (map(switch.case_label(case)), target)).collect();
    editor.copy_metadata(editor.before(switch).switch(map(switch.condition()), default, &cases), switch);
}
