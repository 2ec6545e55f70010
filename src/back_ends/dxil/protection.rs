//! Keeps LLVM's optimizer from changes to finished DXIL that could not be undone, or only into worse code.

use std::ffi::CStr;

use crate::dialects::{convergence, dxil};
use crate::ir::{Module, Session};
use crate::utils::data_layout;

/// The note that keeps the module's own data layout meanwhile.
const DATA_LAYOUT: &CStr = c"gpu.dxil.layout";
/// It turns the vectorizers off.
const NO_VECTORS: &str = "noimplicitfloat";
/// It keeps loops and stores from becoming a `memset` or a `memcpy`.
const NO_BUILTINS: &str = "no-builtins";

pub fn is_protected(module: Module) -> bool {
    module.note(DATA_LAYOUT).is_some()
}

pub fn protect(session: &Session) {
    let module = session.module();
    if is_protected(module) {
        return;
    }
    // Under minimum precision an `i16` may have more bits, so the optimizer must narrow nothing.
    session.set_note(DATA_LAYOUT, &module.data_layout());
    data_layout::narrow(session, &[]);
    for function in module.definitions() {
        let editor = session.edit(function);
        editor.add_attribute(function, NO_VECTORS);
        editor.set_attribute(NO_BUILTINS, Some(""));
        for call in function.insts().filter(|&inst| dxil::is_operation(inst)) {
            // Two calls that are merged would share a phi for their opcodes or their resources.
            editor.add_attribute(call, "nomerge");
            if convergence::is_known_convergent(call) {
                editor.add_attribute(call, "convergent");
            }
        }
    }
}

pub fn unprotect(session: &Session) {
    if !data_layout::restore(session, DATA_LAYOUT) {
        return;
    }
    for function in session.module().definitions() {
        session.remove_attribute(function, NO_VECTORS);
        session.edit(function).set_attribute(NO_BUILTINS, None);
        for call in function.insts().filter(|&inst| dxil::is_operation(inst)) {
            session.remove_attribute(call, "nomerge");
            // A call needs the attribute for as long as it has a token.
            if call.convergence_operand().is_none() {
                session.remove_attribute(call, "convergent");
            }
        }
    }
}
