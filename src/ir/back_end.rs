//! The host's back end, as LLVM 22 lends it to a plugin just before it runs.

use std::ffi::c_void;
use std::mem::ManuallyDrop;

use super::Module;
use super::bridge::{self, Text};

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

    pub fn module(&self) -> Module {
        self.module
    }

    /// The first complaint of LLVM's verifier, which clang does not run.
    pub fn verifier_error(&self) -> Option<String> {
        // SAFETY: the module is live, and is not disposed of, since the wrapper is never dropped.
        let module = ManuallyDrop::new(unsafe { inkwell::module::Module::new(self.module.0) });
        module
            .verify()
            .err()
            .map(|message| message.to_string().lines().take(2).map(str::trim).collect::<Vec<_>>().join(": "))
    }

    pub fn raise(&self, message: &str) {
        // SAFETY: the module is live.
        unsafe { bridge::gpuModuleError(self.module.0, Text::new(message)) }
    }

    /// # Safety
    /// No handle to a part of the module is used afterwards.
    pub unsafe fn run_pass(&self, pass: bridge::Pass) {
        // SAFETY: the module is live.
        unsafe { bridge::gpuRunAlone(self.module.0, pass) }
    }

    /// Has the back end run as at `-O0`.
    pub fn disable_optimization(&self) {
        // SAFETY: the machine is live.
        unsafe { bridge::gpuDisableOptimization(self.machine) }
    }

    /// clang's command line, in one string. Other hosts leave it empty.
    pub fn command_line(&self) -> String {
        // SAFETY: the machine is live, and the text is copied at once.
        String::from_utf8_lossy(unsafe { bridge::gpuCommandLine(self.machine) }.bytes()).into_owned()
    }

    /// Runs the back end, with its own structurizer or without, unless the user has told it to stop early.
    ///
    /// # Safety
    /// No handle to a part of the module is used afterwards.
    pub unsafe fn emit_object(&self, structurizes: bool) -> Option<Vec<u8>> {
        let mut object = Vec::new();
        // SAFETY: the module and the machine are live.
        unsafe {
            bridge::gpuEmitObject(
                self.module.0,
                self.machine,
                structurizes,
                bridge::Sink::of_bytes(&mut object),
            )
        }
        .then_some(object)
    }

    /// Writes to the host's output.
    pub fn write(&self, bytes: &[u8]) {
        // SAFETY: the stream is live.
        unsafe { bridge::gpuWrite(self.stream, Text::new(bytes)) }
    }
}

impl Module {
    /// Whether anything has raised an error so far.
    pub fn has_errors(self) -> bool {
        bridge::gpuHasErrors(self)
    }
}
