//! Runs a pass under LLVM's manager, as a step of a pipeline or by itself, and keeps panics out of LLVM.

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::ir::bridge::{self, Text};
use crate::ir::{Error, Function, Module, Outcome, Result, Session};

pub const INTERNAL_ERROR: &str = "internal error; please report it with the input and the message above";

/// What LLVM calls for each function or for the module.
pub type Body<'a> = dyn Fn(&Runner) -> Result + 'a;

/// One run of one of our passes by LLVM's pass manager.
pub struct Runner {
    pub session: Session,
    /// `None` in a run on the whole module.
    function: Option<Function>,
    module_analyses: *mut c_void,
    /// Whether this run is a pipeline, whose steps LLVM is to see as passes of their own.
    is_pipeline: bool,
    has_failed: Cell<bool>,
}

/// What a pass works on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Function,
    Module,
    Pipeline,
}

/// A pass in the form that LLVM's managers take.
pub struct Instance<'a> {
    pub name: &'static CStr,
    pub scope: Scope,
    pub body: Box<Body<'a>>,
    /// The pipeline that this pass is a step of.
    pub parent: Option<&'a Runner>,
}

impl Runner {
    pub fn module(&self) -> Module {
        self.session.module()
    }

    /// The function of a run whose scope is one.
    pub fn function(&self) -> Function {
        self.function.expect("its scope is a function")
    }

    pub fn on_module<T: Outcome>(&self, name: &'static CStr, pass: impl Fn(&Session) -> T) {
        self.step(name, Scope::Module, &|run| pass(&run.session).into_result());
    }

    pub fn on_functions(&self, name: &'static CStr, pass: impl Fn(&Session, Function) -> Result) {
        self.step(name, Scope::Function, &|run| pass(&run.session, run.function()));
    }

    /// After an error, no further step runs.
    fn step(&self, name: &'static CStr, scope: Scope, body: &Body) {
        if self.has_failed.get() {
            return;
        }
        if !self.is_pipeline {
            return self.guard(body);
        }
        let instance = Instance { name, scope, body: Box::new(body), parent: Some(self) };
        let pass = instance.into_pass(name.to_str().expect("names are ASCII"));
        // SAFETY: the manager has lent the module and its analyses for this run, and the bridge drops the pass before
        // it returns. A pipeline holds no handle from one step to the next.
        unsafe { bridge::gpuRunStep(self.module().raw(), self.module_analyses, pass) }
    }

    /// Turns an error or a panic into a diagnostic.
    fn guard(&self, body: &Body) {
        let outcome = catch_unwind(AssertUnwindSafe(|| body(self))).unwrap_or_else(|_| match self.function {
            Some(function) => Err(Error::at(function, INTERNAL_ERROR)),
            None => Err(Error::general(INTERNAL_ERROR)),
        });
        if let Err(error) = outcome {
            self.session.raise(&error);
            self.has_failed.set(true);
        }
    }
}

impl Instance<'_> {
    /// `text` is what `-print-pipeline-passes` shows. The result must be given to LLVM, and not outlive `self`'s borrows.
    pub fn into_pass(self, text: &str) -> bridge::Pass<'_> {
        bridge::Pass {
            name: Text::new(self.name.to_bytes()),
            pipeline: Text::new(text),
            on_module: self.scope != Scope::Function,
            state: Box::into_raw(Box::new(self)).cast(),
            run,
            drop: free,
        }
    }
}

unsafe extern "C" fn run(
    state: *mut c_void,
    unit: *mut c_void,
    analyses: *mut c_void,
    module_analyses: *mut c_void,
) -> bool {
    // SAFETY: `state` is the box from `into_pass`, which the manager owns while it runs the pass.
    let instance = unsafe { &*state.cast::<Instance>() };
    // SAFETY: the manager lends the unit and the analyses for this call.
    let (session, function) =
        unsafe { Session::new(instance.name, unit, instance.scope != Scope::Function, analyses) };
    // clang goes on after an error, with IR that may not even be valid.
    #[cfg(with_vulkan)]
    if session.module().has_errors() {
        return false;
    }
    let is_pipeline = instance.scope == Scope::Pipeline;
    let runner = Runner { session, function, module_analyses, is_pipeline, has_failed: Cell::new(false) };
    runner.guard(&instance.body);
    if let Some(parent) = instance.parent {
        parent.has_failed.set(parent.has_failed.get() || runner.has_failed.get());
        parent.session.note_change(runner.session.changed());
    }
    runner.session.changed()
}

unsafe extern "C" fn free(state: *mut c_void) {
    // SAFETY: `state` is the box from `into_pass`, and the manager frees it once.
    drop(unsafe { Box::from_raw(state.cast::<Instance>()) });
}
