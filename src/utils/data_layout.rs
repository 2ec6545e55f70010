//! Gives a module another data layout, to steer the optimizer. No size and no alignment changes.

use std::ffi::CStr;

use crate::ir::Session;

/// Makes `i32` the only native integer. If there are any `pointers`, such as `p1:64:64:64:32`, they replace the layout's own.
pub fn narrow(session: &Session, pointers: &[String]) {
    let layout = session.module().data_layout();
    let is_replaced = |part: &str| part.starts_with('n') || (part.starts_with('p') && !pointers.is_empty());
    let kept = layout.split('-').filter(|part| !part.is_empty() && !is_replaced(part));
    let parts: Vec<&str> = kept.chain(pointers.iter().map(String::as_str)).chain(["n32"]).collect();
    session.set_data_layout(&parts.join("-"));
}

/// Puts back the layout that was kept in this note. Returns whether the module had the note.
pub fn restore(session: &Session, note: &CStr) -> bool {
    let Some(layout) = session.module().note(note) else { return false };
    session.set_data_layout(&layout);
    session.remove_named_metadata(note);
    true
}
