//! A waterfall loop serves in each round the lanes that agree on an index, and so needs no `NonUniformResourceIndex`.
//!
//! ```text
//! for (;;) if (mine == WaveReadLaneFirst(mine)) { value = Tables[mine][0]; break; }
//! ```
//!
//! Nothing ties the access to its round. It may end up after the loop, where each lane has its own index.

use rustc_hash::FxHashSet;

use crate::dialects::convergence;
use crate::dialects::handles::{self, Creation};
use crate::ir::{Cfg, Function, Inst, IntPredicate, Session, Value, reachable};

/// Marks each index that comes from such a comparison as non-uniform.
pub fn mark_indices(session: &Session, function: Function) {
    let served = served_values(session, function);
    for creation in function.insts().filter(|_| !served.is_empty()) {
        let Some(Creation::Indexed { index: argument, .. }) = handles::creation(creation) else { continue };
        let index = creation.operand(argument);
        if served.contains(&index) && handles::marked_non_uniform(index).is_none() {
            let editor = session.edit(function);
            let marker = editor.intrinsic(handles::non_uniform_marker(creation), &[]);
            editor.set_operand(creation, argument, editor.before(creation).call(marker, &[index]).value());
        }
    }
}

/// Both sides of each test for equality with a wave operation in a loop, and all that is computed from them.
fn served_values(session: &Session, function: Function) -> FxHashSet<Value> {
    let cfg = Cfg::new(function);
    let cycles = session.outermost_cycles(&cfg);
    let operations =
        cfg.insts().filter(|&(block, inst)| cycles[block].is_some() && convergence::is_wave_operation(inst));
    let users = operations.flat_map(|(_, operation)| operation.users());
    let is_equality = |test: &Inst| matches!(test.predicate(), Some(IntPredicate::EQ | IntPredicate::NE));
    let tests = users.filter(|test| is_equality(test) && !test.operands().any(Value::is_constant));
    reachable(tests.flat_map(Inst::operands), |value| value.user_insts().map(Inst::value)).collect()
}
