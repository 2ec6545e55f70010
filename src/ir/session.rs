//! One run of one pass: its way to analyses, edits and diagnostics.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_void};

use super::{Function, Module, Value, bridge};

pub struct Session {
    pub(super) pass: &'static CStr,
    module: Module,
    pub(super) analyses: *mut c_void,
    pub(super) changed: Cell<bool>,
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
        (
            Self {
                pass,
                module,
                analyses,
                changed: Cell::new(false),
                stale_constants: RefCell::default(),
                retired: RefCell::default(),
            },
            function,
        )
    }

    pub fn module(&self) -> Module {
        self.module
    }

    pub fn changed(&self) -> bool {
        self.changed.get()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        for value in self.retired.get_mut().drain(..) {
            // SAFETY: it was detached once, nothing uses it, and the run that held handles to it is over.
            unsafe { bridge::gpuFree(value.0) }
        }
        for constant in self.stale_constants.get_mut().drain(..).rev() {
            // SAFETY: each is listed once, and is destroyed only after all that use it.
            unsafe { bridge::gpuDestroyIfUnused(constant.0) }
        }
    }
}
