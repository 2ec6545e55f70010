//! The host's back end, as LLVM 22 lends it to a plugin just before it runs.

use std::ffi::c_void;

use inkwell::llvm_sys::core::LLVMSetValueName2;

use super::bridge::{self, Parser, Text};
use super::{Function, Module};

pub struct BackEnd {
    module: Module,
    machine: *mut c_void,
    stream: *mut c_void,
}

impl BackEnd {
    /// # Safety
    /// These are a module, its `TargetMachine` and a `raw_pwrite_stream`, and outlive the result.
    pub unsafe fn new(module: *mut c_void, machine: *mut c_void, stream: *mut c_void) -> Self {
        Self { module: Module(module.cast()), machine, stream }
    }

    /// Keep none of its handles across [`Self::run_passes`] or [`Self::emit_object`].
    pub fn module(&self) -> Module {
        self.module
    }

    /// Whether anything has raised an error so far.
    pub fn has_errors(&self) -> bool {
        // SAFETY: the module is live.
        unsafe { bridge::gpuHasErrors(self.module.0) }
    }

    pub fn raise(&self, message: &str) {
        // SAFETY: the module is live.
        unsafe { bridge::gpuModuleError(self.module.0, Text::new(message)) }
    }

    /// Runs one of our passes or pipelines.
    pub fn run_passes(&self, text: &str, parse: Parser) {
        // SAFETY: the module is live, and the bridge hands the parser a module pass manager.
        unsafe { bridge::gpuRunPipeline(self.module.0, Text::new(text), parse) }
    }

    pub fn rename(&self, function: Function, name: &str) {
        // SAFETY: the function is live; the pointer and length span `name`.
        unsafe { LLVMSetValueName2(function.raw(), name.as_ptr().cast(), name.len()) }
    }

    /// Has the back end run as at `-O0`, with none of its passes skipped for `optnone`.
    pub fn disable_optimization(&self) {
        // SAFETY: the module and the machine are live.
        unsafe { bridge::gpuDisableOptimization(self.module.0, self.machine) }
    }

    /// clang's command line, in one string. Other hosts leave it empty.
    pub fn command_line(&self) -> String {
        // SAFETY: the machine is live, and the text is copied at once.
        String::from_utf8_lossy(unsafe { bridge::gpuCommandLine(self.machine) }.bytes()).into_owned()
    }

    /// Runs the back end, unless the user has told it to stop early.
    pub fn emit_object(&self) -> Option<Vec<u8>> {
        let mut object = Vec::new();
        // SAFETY: the module and the machine are live.
        unsafe { bridge::gpuEmitObject(self.module.0, self.machine, bridge::Sink::of_bytes(&mut object)) }
            .then_some(object)
    }

    /// Writes to the host's output.
    pub fn write(&self, bytes: &[u8]) {
        // SAFETY: the stream is live.
        unsafe { bridge::gpuWrite(self.stream, Text::new(bytes)) }
    }
}
