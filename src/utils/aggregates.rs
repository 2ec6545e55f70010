//! Splits each phi and select of structs or arrays into one for each member, and each `insertvalue` into
//! steps of one level. LLVM's SPIR-V back end crashes on them, and they hide handles.

use rustc_hash::FxHashMap;

use super::merges::{self, Split};
use super::tidy::tidy;
use crate::dialects::convergence::in_place_of;
use crate::ir::{Builder, Cfg, Editor, Inst, Opcode, Type, Use, Value};

/// A larger aggregate is left for `verify<gpu-types>` to refuse.
const MAX_MEMBERS: u64 = 256;

pub fn can_dissolve(ty: Type) -> bool {
    ty.member_count() <= MAX_MEMBERS
}

pub fn is_merge(inst: Inst) -> bool {
    let is_aggregate = inst.ty().is_aggregate() && inst.ty().member_count() <= MAX_MEMBERS;
    is_aggregate && inst.is_merge()
}

pub fn is_deep_insert(inst: Inst) -> bool {
    inst.opcode() == Opcode::InsertValue && inst.indices().len() > 1
}

/// Splits each phi and select of an aggregate into one for each member, where `is_split` accepts its type.
pub fn split(editor: &Editor, is_split: impl Fn(Type) -> bool) {
    let is_merge = |inst: Inst| is_merge(inst) && is_split(inst.ty());
    for insert in editor.function().insts_where(|&inst| is_deep_insert(inst) && is_split(inst.ty())) {
        let build = editor.before(insert);
        let indices = insert.indices();
        let mut levels = vec![insert.operand(0)];
        for &index in &indices[..indices.len() - 1] {
            levels.push(build.extract(levels[levels.len() - 1], index));
        }
        let steps = levels.into_iter().zip(indices).rev();
        let whole = steps.fold(insert.operand(1), |inner, (outer, index)| build.insert(outer, index, inner));
        editor.replace(insert, whole);
    }
    let mut work = editor.function().insts_where(|&inst| is_merge(inst));
    while let Some(merge) = work.pop() {
        let layout = |merge: Inst| {
            (0..merge.ty().member_count()).filter_map(move |index| Some((merge.ty().member(index)?, c"")))
        };
        let parts_of = |_: &Split, build: Builder, whole: Use| {
            (0..merge.ty().member_count() as u32).map(|index| build.extract(whole.value(), index)).collect()
        };
        let members =
            merges::split(editor, &[merge], layout, parts_of).remove(&merge.value()).expect("it was split");
        let build = editor.before(in_place_of(editor, merge));
        editor.replace(merge, build.compose(merge.ty(), members.iter().copied()));
        work.extend(members.into_iter().filter_map(Value::as_inst).filter(|&inst| is_merge(inst)));
    }
}

/// Makes each load and store of such a type one for each member, and each `extractvalue` steps of one level.
fn split_accesses(editor: &Editor, is_split: impl Fn(Type) -> bool) {
    let module = editor.module();
    let mut work: Vec<Inst> = editor.function().insts().collect();
    while let Some(inst) = work.pop() {
        if inst.opcode() == Opcode::ExtractValue && inst.indices().len() > 1 && is_split(inst.operand(0).ty())
        {
            let step = |outer, index| editor.before(inst).extract(outer, index);
            editor.replace(inst, inst.indices().into_iter().fold(inst.operand(0), step));
        }
        let Some((pointer, ty)) = inst.accessed() else { continue };
        if !ty.is_aggregate() || ty.member_count() > MAX_MEMBERS || inst.is_volatile() || !is_split(ty) {
            continue;
        }
        let build = editor.before(inst);
        let mut whole = ty.undef();
        for index in 0..ty.member_count() as u32 {
            let place = build.gep(ty, pointer, &[module.i32(0), module.i32(index)]);
            let piece = match inst.opcode() {
                Opcode::Load => build.copy_as(inst, ty.member(index.into()).expect("it exists"), &[place]),
                _ => build.copy_as(inst, inst.ty(), &[build.extract(inst.operand(0), index), place]),
            };
            let offset = module.member_offset(ty, index.into()).expect("what is stored has a size");
            editor.set_alignment(piece, 1 << (inst.alignment() | offset).trailing_zeros());
            if inst.opcode() == Opcode::Load {
                whole = build.insert(whole, index, piece.value());
            }
            work.push(piece);
        }
        if inst.opcode() == Opcode::Load {
            editor.replace_uses(inst, whole);
        }
        editor.remove(inst);
    }
}

/// Takes each member of such a type from where it was inserted, so that the aggregate itself falls out of use.
fn forward_members(editor: &Editor, is_split: impl Fn(Type) -> bool) {
    let is_member = |inst: &Inst| inst.opcode() == Opcode::ExtractValue && is_split(inst.operand(0).ty());
    // Where an earlier walk down the same chain ended.
    let mut sources: FxHashMap<(Value, u32), Value> = FxHashMap::default();
    for extract in Cfg::new(editor.function()).reachable().filter(is_member).collect::<Vec<_>>() {
        let [index] = extract.indices()[..] else { continue };
        let step = |whole: &Value| whole.as_inst_of(Opcode::InsertValue);
        let is_other = |insert: &Inst| insert.indices()[0] != index;
        let source = std::iter::successors(Some(extract.operand(0)), |whole| {
            let below = step(whole).filter(is_other)?.operand(0);
            Some(sources.get(&(*whole, index)).copied().unwrap_or(below))
        });
        let chain: Vec<Value> = source.collect();
        let source = chain[chain.len() - 1];
        sources.extend(chain.into_iter().map(|link| ((link, index), source)));
        match step(&source).filter(|insert| insert.indices().len() == 1) {
            Some(insert) => editor.replace(extract, insert.operand(1)),
            None if source != extract.operand(0) => {
                editor.replace(extract, editor.before(extract).extract(source, index))
            }
            None => {}
        }
    }
}

/// Leaves only the members of such types, wherever they are not passed or returned.
pub fn dissolve(editor: &Editor, is_split: impl Fn(Type) -> bool + Copy) {
    split_accesses(editor, is_split);
    split(editor, is_split);
    forward_members(editor, is_split);
    tidy(editor);
}
