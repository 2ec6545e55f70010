//! Splits each phi and select of structs or arrays into one for each member, and each `insertvalue` into
//! steps of one level. The back end crashes on them.

use crate::ir::{Editor, Inst, Opcode, Value};

/// A larger aggregate is left for `verify<gpu-types>` to refuse.
const MAX_MEMBERS: u64 = 256;

pub fn is_merge(inst: Inst) -> bool {
    let is_aggregate = inst.ty().is_aggregate() && inst.ty().member_count() <= MAX_MEMBERS;
    is_aggregate && matches!(inst.opcode(), Opcode::Phi | Opcode::Select)
}

pub fn is_deep_insert(inst: Inst) -> bool {
    inst.opcode() == Opcode::InsertValue && inst.indices().len() > 1
}

pub fn split(editor: &Editor) {
    for insert in editor.function().insts().filter(|&inst| is_deep_insert(inst)).collect::<Vec<_>>() {
        let (build, indices) = (editor.before(insert), insert.indices());
        let mut levels = vec![insert.operand(0)];
        for &index in &indices[..indices.len() - 1] {
            levels.push(build.extract(levels[levels.len() - 1], index));
        }
        let steps = levels.into_iter().zip(indices).rev();
        editor.replace(
            insert,
            steps.fold(insert.operand(1), |inner, (outer, index)| build.insert(outer, index, inner)),
        );
    }
    let mut work: Vec<Inst> = editor.function().insts().filter(|&inst| is_merge(inst)).collect();
    while let Some(merge) = work.pop() {
        let members: Vec<Value> =
            (0..merge.ty().member_count() as u32).map(|index| member(editor, merge, index)).collect();
        let build = editor.before(if merge.is_phi() { merge.block().first_after_phis() } else { merge });
        let whole = (0..)
            .zip(&members)
            .fold(merge.ty().undef(), |whole, (index, &member)| build.insert(whole, index, member));
        editor.replace(merge, whole);
        work.extend(members.into_iter().filter_map(Value::as_inst).filter(|&inst| is_merge(inst)));
    }
}

fn member(editor: &Editor, merge: Inst, index: u32) -> Value {
    if !merge.is_phi() {
        let build = editor.before(merge);
        let [yes, no] = [1, 2].map(|operand| build.extract(merge.operand(operand), index));
        return build.select(merge.operand(0), yes, no, c"");
    }
    let ty = merge.ty().member(index.into()).expect("the member exists");
    let phi = editor.add_phi(merge.block(), ty, merge.operand_count(), c"");
    // All edges from one block must bring the same value.
    let mut taken = rustc_hash::FxHashMap::default();
    let entries = merge.incoming().map(|(whole, from)| {
        (*taken.entry(from).or_insert_with(|| editor.before(from.terminator()).extract(whole, index)), from)
    });
    editor.set_incoming(phi, entries);
    phi.value()
}
