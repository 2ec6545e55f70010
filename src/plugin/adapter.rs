//! Turns a pipeline's text into a pass in LLVM's manager, and keeps panics out of LLVM.

use std::ffi::{CStr, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::parameters::Arguments;
use super::pipelines::{PIPELINES, Pipeline, Stage};
use super::table::{self, Job, Pass};
use crate::ir::bridge::{self, Text};
use crate::ir::{Error, Function, Module, Result, Session};
use crate::target::triple::Target;

pub const INTERNAL_ERROR: &str = "internal error; please report it with the input and the message above";

struct Instance {
    name: &'static CStr,
    job: Job,
    /// Wrong parameters are raised when the pass runs: a parser has no way to tell its host why.
    arguments: std::result::Result<Arguments, String>,
    on_module: bool,
}

impl Instance {
    fn run(&self, session: &Session, function: Option<Function>) -> Result {
        let arguments = self.arguments.as_ref().map_err(Error::general)?;
        arguments.unmatched(session.module()).for_each(|warning| session.warn_generally(&warning));
        match (self.job, function) {
            (Job::Function(job), Some(function)) => job(session, function, arguments),
            (Job::Module(job), None) => job(session, arguments),
            _ => Err(Error::general("it works on a whole module, so it cannot go inside function(...)")),
        }
    }
}

/// Adds the pass that `text` names, and says whether it is one of ours.
///
/// # Safety
/// `manager` is a module pass manager if `of_module`, else a function pass manager.
pub unsafe extern "C" fn add(text: Text, manager: *mut c_void, of_module: bool) -> bool {
    let text = String::from_utf8_lossy(text.bytes());
    let Some((pass, rest)) = table::find(&text) else { return false };
    let arguments = Arguments::parse(rest, pass.parameters);
    if let (Job::Pipeline(stage), Ok(arguments), true) = (pass.job, &arguments, of_module) {
        // SAFETY: the caller's promise.
        unsafe { add_pipeline(pass, stage, &text, arguments, manager) };
        return true;
    }
    // SAFETY: the caller's promise.
    unsafe { add_instance(pass, &text, arguments, manager, of_module) };
    true
}

/// As [`add`], for a name that is followed by an inner pipeline. None of our passes takes one.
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

/// # Safety
/// As for [`add`].
unsafe fn add_instance(
    pass: &Pass,
    text: &str,
    arguments: std::result::Result<Arguments, String>,
    manager: *mut c_void,
    of_module: bool,
) {
    // As a module pass, an error is raised once, and on a module without functions too.
    let on_module = of_module && (arguments.is_err() || !matches!(pass.job, Job::Function(_)));
    let instance = Box::new(Instance { name: pass.name, job: pass.job, arguments, on_module });
    let pass = bridge::Pass {
        name: Text::new(pass.name()),
        pipeline: Text::new(text),
        on_module,
        state: Box::into_raw(instance).cast(),
        run,
        drop: free,
    };
    // SAFETY: the caller's promise; the manager takes over `state`.
    unsafe {
        if of_module {
            bridge::gpuAddToModuleManager(manager, pass);
        } else {
            bridge::gpuAddToFunctionManager(manager, pass);
        }
    }
}

/// # Safety
/// `manager` is a module pass manager.
unsafe fn add_pipeline(pass: &Pass, stage: Stage, text: &str, arguments: &Arguments, manager: *mut c_void) {
    unsafe extern "C" fn choose(module: *mut c_void) -> usize {
        // SAFETY: the bridge passes the module that it is about to run a pipeline on.
        let target = unsafe { Module::lend(module, Target::of) };
        // The last row is for any other target.
        PIPELINES.iter().position(|pipeline| pipeline.target == target).unwrap_or(PIPELINES.len() - 1)
    }
    let in_host = arguments.flag("gpu-only") == Some(true);
    // SAFETY: the caller's promise, and the bridge's that each choice is a module pass manager.
    unsafe {
        let fill = |manager, pipeline: &Pipeline| {
            pipeline.passes(stage, in_host).all(|pass| add(Text::new(&pass), manager, true))
        };
        if let Some(chosen) = PIPELINES.iter().find(|pipeline| Some(pipeline.name) == arguments.get("target"))
        {
            fill(manager, chosen);
            return;
        }
        let mut choices = [std::ptr::null_mut(); PIPELINES.len()];
        bridge::gpuAddChoice(
            manager,
            Text::new(pass.name()),
            Text::new(text),
            choose,
            choices.as_mut_ptr(),
            choices.len(),
        );
        for (pipeline, choice) in PIPELINES.iter().zip(choices) {
            if pipeline.target != Target::Other || !in_host {
                fill(choice, pipeline);
            }
        }
    }
}

unsafe extern "C" fn run(state: *mut c_void, unit: *mut c_void, analyses: *mut c_void) -> bool {
    // SAFETY: `state` is the instance from `add`, which the manager owns while it runs the pass.
    let instance = unsafe { &*state.cast::<Instance>() };
    // SAFETY: the manager lends the unit and the analyses for this call.
    let (session, function) = unsafe { Session::new(instance.name, unit, instance.on_module, analyses) };
    // clang goes on after an error, with IR that may not even be valid.
    #[cfg(with_vulkan)]
    if session.module().has_errors() {
        return false;
    }
    let outcome = catch_unwind(AssertUnwindSafe(|| instance.run(&session, function))).unwrap_or_else(|_| {
        Err(function
            .map_or_else(|| Error::general(INTERNAL_ERROR), |function| Error::at(function, INTERNAL_ERROR)))
    });
    if let Err(error) = outcome {
        session.raise(&error);
    }
    session.changed()
}

unsafe extern "C" fn free(state: *mut c_void) {
    // SAFETY: `state` is the box from `add`, and the manager frees it once.
    drop(unsafe { Box::from_raw(state.cast::<Instance>()) });
}
