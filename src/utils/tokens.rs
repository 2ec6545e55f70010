//! Edits of convergence tokens.

use crate::dialects::convergence::{is_pin, token_kind};
use crate::ir::{Editor, Inst};

/// Gives a call another token, or none.
pub fn set(editor: &Editor, call: Inst, token: Option<Inst>) {
    let again = editor.before(call).copy_with_token(call, token);
    editor.take_name(again, call);
    editor.replace(call, again.value());
}

/// Afterwards each convergent call belongs to the cycles that it is on. The pins of loops go too.
pub fn remove_all(editor: &Editor) {
    let insts: Vec<Inst> = editor.function().insts().collect();
    let (definitions, others): (Vec<Inst>, Vec<Inst>) =
        insts.into_iter().partition(|&inst| token_kind(inst).is_some() || is_pin(inst));
    others
        .into_iter()
        .filter(|inst| inst.convergence_operand().is_some())
        .for_each(|call| set(editor, call, None));
    definitions.into_iter().for_each(|inst| editor.remove(inst));
}
