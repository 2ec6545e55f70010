//! Names values for people.

use std::cell::RefCell;
use std::ffi::c_void;
use std::iter::once;

use rustc_hash::FxHashMap;

use super::{Inst, Kind, Module, Value, bridge};

/// OpenCL's list of the names of a kernel's arguments, which outlives the names in the IR.
const ARGUMENT_NAMES: &str = "kernel_arg_name";

/// Keep one to name many values: it numbers the unnamed ones of a function once, and not for each.
pub struct Namer {
    slot_tracker: *mut c_void,
    prefers_source: bool,
    /// The numbers of unnamed locals. LLVM's tracker would first number the whole module, for each message.
    numbers: RefCell<FxHashMap<Value, usize>>,
}

impl Namer {
    /// Names values as `opt -S` prints them. For printers, whose output is matched against the IR.
    pub fn new(module: Module) -> Self {
        // SAFETY: the module is live.
        let slot_tracker = unsafe { bridge::gpuNewNamer(module.0) };
        Self { slot_tracker, prefers_source: false, numbers: RefCell::default() }
    }

    /// Names functions and arguments as the source does, where the IR tells. For remarks, warnings and errors.
    pub fn for_diagnostics(module: Module) -> Self {
        let mut namer = Self::new(module);
        namer.prefers_source = true;
        namer
    }

    /// Names a value, as in `%name`, `%7`, `@global` or `i32 18`.
    pub fn of(&self, value: impl Into<Value>) -> String {
        let value: Value = value.into();
        if self.prefers_source
            && let Some(name) = source_name(value)
        {
            return name;
        } else if let Some(number) = self.number(value) {
            return format!("%{number}");
        }
        let mut text = String::new();
        // SAFETY: the namer and the value are live.
        unsafe { bridge::gpuPrintOperand(self.slot_tracker, value.0, bridge::Sink::new(&mut text)) };
        text
    }

    fn number(&self, value: Value) -> Option<usize> {
        let is_numbered = |value: &Value| value.with_name(<[u8]>::is_empty) && !value.ty().is_void();
        let function = Some(value).filter(is_numbered)?.owner()?;
        let mut numbers = self.numbers.borrow_mut();
        if !numbers.contains_key(&value) {
            let body =
                function.blocks().flat_map(|block| once(block.into()).chain(block.insts().map(Inst::value)));
            numbers.extend(function.arguments().chain(body).filter(is_numbered).zip(0..));
        }
        numbers.get(&value).copied()
    }
}

fn source_name(value: Value) -> Option<String> {
    if let Some(function) = value.as_function() {
        return Some(format!("@{}", function.demangled_name()?));
    }
    let kernel = value.owner().filter(|_| value.kind() == Kind::Argument && value.name().is_empty())?;
    let position = kernel.arguments().position(|argument| argument == value)?;
    let name = kernel.metadata(ARGUMENT_NAMES)?.get(position)?.text();
    (!name.is_empty()).then(|| format!("%{}", String::from_utf8_lossy(name)))
}

impl Drop for Namer {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        unsafe { bridge::gpuDeleteNamer(self.slot_tracker) }
    }
}
