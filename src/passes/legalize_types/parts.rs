//! Replaces each value of some types by a list of parts. Vectors and integers are both split this way.

use rustc_hash::FxHashMap;

use crate::ir::{Builder, Cfg, Editor, Inst, Type, Value};
use crate::utils::merges;

pub trait Splitter {
    /// The types of the parts, or `None` for a type that stays.
    fn part_types(&self, ty: Type) -> Option<Vec<Type>>;

    /// The parts of a constant, or of a value whose type stays.
    fn take_apart(&self, build: Builder, value: Value) -> Vec<Value>;

    /// Builds what an instruction other than a phi becomes. It gives the parts of the result, or the
    /// result itself if its type stays, or for a store nothing.
    fn rewrite(&self, editor: &Editor, inst: Inst, parts_of: &dyn Fn(Value) -> Vec<Value>) -> Vec<Value>;

    fn applies_to(&self, inst: Inst) -> bool;
}

pub fn split(editor: &Editor, splitter: impl Splitter) {
    let cfg = Cfg::new(editor.function());
    let insts: Vec<Inst> = cfg.reachable().filter(|&inst| splitter.applies_to(inst)).collect();
    let mut known: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    let parts_before = |known: &FxHashMap<_, Vec<_>>, at: Inst, value: Value| {
        known.get(&value).cloned().unwrap_or_else(|| splitter.take_apart(editor.before(at), value))
    };

    // In reverse postorder, only a phi can come before its operands.
    for &inst in &insts {
        let types = splitter.part_types(inst.ty());
        let parts = match &types {
            Some(types) if inst.is_phi() => {
                merges::add_phis(editor, inst, types.iter().map(|&ty| (ty, c""))).into_vec()
            }
            _ => splitter.rewrite(editor, inst, &|value| parts_before(&known, inst, value)),
        };
        match (types, parts.first()) {
            (Some(_), _) => drop(known.insert(inst.value(), parts)),
            (None, Some(&result)) => editor.replace_uses(inst, result),
            (None, None) => {}
        }
    }
    for &phi in insts.iter().filter(|inst| inst.is_phi()) {
        merges::fill(editor, &known[&phi.value()], phi.incoming().map(|(_, from)| from), |_, edge| {
            let is_live = cfg.id(phi.incoming_block(edge)).is_some();
            parts_before(&known, phi, if is_live { phi.operand(edge) } else { phi.ty().undef() }).into()
        });
    }
    insts.into_iter().rev().for_each(|inst| editor.remove(inst));
}

/// A load or a store of one piece of what `original` accesses, `offset` bytes in.
pub fn access_piece(editor: &Editor, original: Inst, offset: u64, ty: Type, stored: Option<Value>) -> Value {
    let build = editor.before(original);
    let pointer = build.offset(original.operand(original.operand_count() - 1), offset, ty);
    let operands = Vec::from_iter(stored.into_iter().chain([pointer]));
    let piece = build.copy_as(original, stored.map_or(ty, |_| original.ty()), &operands);
    editor.set_alignment(piece, 1 << (original.alignment() | offset).trailing_zeros());
    // These describe the whole access.
    for kind in ["tbaa", "noundef"] {
        editor.set_metadata(piece, editor.module().metadata_kind(kind), None);
    }
    piece.value()
}
