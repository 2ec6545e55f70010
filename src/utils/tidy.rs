//! Clears away what a rewrite leaves behind. It never changes the control flow.

use rustc_hash::FxHashSet;

use crate::dialects::intrinsics::{self, Effect};
use crate::dialects::{convergence, vulkan};
use crate::ir::{Cfg, Editor, Function, Inst, Opcode, Session, Value, reachable};

pub fn tidy(editor: &Editor) {
    fold(editor);
    sweep(editor);
}

/// Replaces what is trivially another value.
pub fn fold(editor: &Editor) {
    let reachable: Vec<Inst> = Cfg::new(editor.function()).reachable().collect();
    for inst in reachable.into_iter().filter(|&inst| may_fold(inst)) {
        if let Some(simpler) = inst.simplified() {
            editor.replace(inst, simpler);
        }
    }
}

/// Removes all that nothing needs, dead cycles of phis included.
pub fn sweep(editor: &Editor) {
    sweep_also(editor, |_| false);
}

/// Sweeps, and takes further instructions to have no effect, whatever their attributes say.
pub fn sweep_also(editor: &Editor, has_no_effect: impl Fn(Inst) -> bool) {
    let insts: Vec<Inst> = editor.function().insts().collect();
    let roots = insts.iter().copied().filter(|&inst| must_stay(inst, &has_no_effect));
    let needed: FxHashSet<Inst> =
        reachable(roots, |inst| inst.operands().filter_map(Value::as_inst)).collect();
    insts.into_iter().rev().filter(|inst| !needed.contains(inst)).for_each(|inst| editor.remove(inst));
}

/// Removes those of `insts` that are lifetime markers. A slot without any lives as long as its function.
pub fn remove_lifetime_markers(session: &Session, function: Function, insts: impl Iterator<Item = Inst>) {
    let markers: Vec<Inst> =
        insts.filter(|&inst| intrinsics::effect(inst) == Some(Effect::Lifetime)).collect();
    if !markers.is_empty() {
        let editor = session.edit(function);
        markers.into_iter().for_each(|marker| editor.remove(marker));
    }
}

/// Floating-point arithmetic is left to the optimizer, which the user may have turned off. A GEP would
/// fold into its base or into a constant, and so lose its type.
fn may_fold(inst: Inst) -> bool {
    use Opcode::*;
    let moves_data = matches!(inst.opcode(), ExtractValue | ExtractElement | Phi | BitCast);
    let computes = matches!(
        inst.opcode(),
        Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | Trunc | ZExt | ICmp | Select
    );
    (moves_data && !inst.ty().is_pointer()) || (computes && inst.ty().scalar().integer_width().is_some())
}

/// When the back end hands out implicit bindings, an unused constant buffer takes its turn, and no other resource does.
fn must_stay(inst: Inst, has_no_effect: impl Fn(Inst) -> bool) -> bool {
    !(inst.is_removable() || has_no_effect(inst))
        || (inst.is_call() && vulkan::is_constant_buffer(inst.ty()))
        || convergence::token_kind(inst).is_some()
}
