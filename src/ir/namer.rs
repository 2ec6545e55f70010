//! Names values for people, as `opt -S` prints them.

use std::ffi::c_void;

use super::{Module, Value, bridge};

/// Numbers each function's unnamed values once, so that naming many values stays linear.
pub struct Namer(*mut c_void);

impl Namer {
    pub fn new(module: Module) -> Self {
        // SAFETY: the module is live.
        Self(unsafe { bridge::gpuNewNamer(module.0) })
    }

    /// Such as `%name`, `%7`, `@global` or `i32 18`.
    pub fn of(&self, value: impl Into<Value>) -> String {
        let mut text = String::new();
        // SAFETY: the namer and the value are live.
        unsafe { bridge::gpuPrintOperand(self.0, value.into().0, bridge::Sink::new(&mut text)) };
        text
    }
}

impl Drop for Namer {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        unsafe { bridge::gpuDeleteNamer(self.0) }
    }
}
