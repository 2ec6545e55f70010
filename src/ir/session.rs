//! One run of one pass: its way to analyses, edits and diagnostics.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_void};

use super::{Function, Module, Result, Value, bridge};

pub struct Session {
    pub(super) pass: &'static CStr,
    module: Module,
    pub(super) analyses: *mut c_void,
    pub(super) changed: Cell<bool>,
    /// Whether checkers run after passes, and the builder checks types.
    pub(super) is_checked: bool,
    /// False once the pass has said that it leaves something undone.
    is_complete: Cell<bool>,
    /// Constants that others have replaced, each after its parts.
    pub(super) stale_constants: RefCell<Vec<Value>>,
    /// What editors removed, freed when the run ends.
    pub(super) retired: RefCell<Vec<Value>>,
}

impl Session {
    /// # Safety
    /// `unit` is a module if `on_module`, else a function. It and the function analysis manager
    /// stay valid, and no one else touches them, until the session is dropped.
    pub unsafe fn new(
        pass: &'static CStr,
        unit: *mut c_void,
        on_module: bool,
        analyses: *mut c_void,
    ) -> (Self, Option<Function>) {
        let function = if on_module { None } else { Function::new(unit.cast()) };
        let module = function.map_or(Module(unit.cast()), Function::module);
        let session = Self {
            pass,
            module,
            analyses,
            changed: Cell::new(false),
            is_checked: cfg!(debug_assertions) || std::env::var_os("GPU_LEGALIZE_CHECK").is_some(),
            is_complete: Cell::new(true),
            stale_constants: RefCell::default(),
            retired: RefCell::default(),
        };
        (session, function)
    }

    pub fn module(&self) -> Module {
        self.module
    }

    pub fn changed(&self) -> bool {
        self.changed.get()
    }

    pub fn note_change(&self, changed: bool) {
        self.changed.set(self.changed.get() || changed);
    }

    /// Notes that the pass knowingly falls short of its promise. A warning and a missed remark do that too.
    pub fn note_incomplete(&self) {
        self.is_complete.set(false);
    }

    /// Runs a pass's checker, in a debug build or under `GPU_LEGALIZE_CHECK`, unless the pass is incomplete.
    pub fn check(&self, checker: impl FnOnce() -> Result) -> Result {
        if self.is_checked && self.is_complete.get() { checker() } else { Ok(()) }
    }

    pub fn check_functions(&self, checker: impl Fn(Function) -> Result) -> Result {
        self.check(|| self.module.definitions().try_for_each(checker))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        for constant in self.stale_constants.get_mut().drain(..).rev() {
            // SAFETY: each is listed once, and is destroyed only after all that use it.
            unsafe { bridge::gpuDestroyIfUnused(constant.0) }
        }
        for value in self.retired.get_mut().drain(..) {
            // SAFETY: it was detached once, no instruction uses it, and the run that held handles to it is over.
            unsafe { bridge::gpuFree(value.0) }
        }
    }
}
