//! Turns an element of `-passes=` into a pass in LLVM's manager.

use std::ffi::c_void;

use super::parameters::Arguments;
use super::runner::{Instance, Runner, Scope};
use super::table::{self, Pass};
use crate::ir::Error;
use crate::ir::bridge::{self, Text};

/// Adds the pass that `text` names, and says whether it is one of ours.
///
/// # Safety
/// `manager` is a module pass manager if `of_module`, else a function pass manager.
pub unsafe extern "C" fn add(text: Text, manager: *mut c_void, of_module: bool) -> bool {
    let text = String::from_utf8_lossy(text.bytes());
    let Some((pass, parameters)) = table::find(&text) else { return false };
    // SAFETY: the caller's promise.
    unsafe { add_instance(pass, &text, Arguments::parse(parameters, pass.parameters), manager, of_module) };
    true
}

/// Like [`add`], for a name that is followed by an inner pipeline. None of our passes takes one.
///
/// # Safety
/// As for [`add`].
pub unsafe extern "C" fn refuse_nesting(text: Text, manager: *mut c_void, of_module: bool) -> bool {
    let text = String::from_utf8_lossy(text.bytes());
    let Some((pass, _)) = table::find(&text) else { return false };
    let problem = "it takes no inner pipeline in (...); parameters go in <...>".to_owned();
    // SAFETY: the caller's promise.
    unsafe { add_instance(pass, &text, Err(problem), manager, of_module) };
    true
}

/// Wrong parameters are raised when the pass runs, since a parser has no way to tell its host why it fails.
///
/// # Safety
/// As for [`add`].
unsafe fn add_instance(
    pass: &'static Pass,
    text: &str,
    mut arguments: Result<Arguments, String>,
    manager: *mut c_void,
    of_module: bool,
) {
    let mut scope = pass.scope;
    if !of_module && scope != Scope::Function {
        arguments =
            arguments.and(Err("it works on a whole module, so it cannot go inside function(...)".to_owned()));
        scope = Scope::Function;
    } else if of_module && arguments.is_err() {
        // A module pass raises the error once, and on a module without functions too.
        scope = Scope::Module;
    }
    let body = Box::new(move |run: &Runner| {
        let arguments = arguments.as_ref().map_err(Error::general)?;
        for warning in arguments.unmatched(run.module()) {
            run.session.report(&Error::general(warning), false);
        }
        (pass.run)(run, arguments)
    });
    let pass = Instance { name: pass.name, scope, body, parent: None }.into_pass(text);
    // SAFETY: the caller's promise; the pass borrows nothing but `text`, which the bridge copies.
    unsafe {
        if of_module {
            bridge::gpuAddToModuleManager(manager, pass);
        } else {
            bridge::gpuAddToFunctionManager(manager, pass);
        }
    }
}
