//! Edits of whole functions and of global variables. Only a module pass may make those that reach beyond one function.

use std::ffi::{CStr, CString, c_void};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::llvm_sys::{LLVMLinkage, LLVMVisibility};

use super::bridge::{self, Text, Values};
use super::{Function, Inst, Kind, Opcode, Session, Value};

/// One of the bridge's edits that retire parts of the module.
type Utility<T> = unsafe extern "C" fn(*mut c_void, LLVMValueRef, Values) -> T;

impl Session {
    /// Runs a utility on a global of the kind that it takes.
    pub(super) fn rework<T>(&self, global: impl Into<Value>, utility: Utility<T>) -> T {
        // SAFETY: the manager and the global are live.
        unsafe { utility(self.analyses, global.into().0, Values::new(&mut self.retired.borrow_mut())) }
    }
    /// Gives the calls that came with the callee's body. `None` if LLVM cannot inline it.
    pub fn inline(&self, call: Inst) -> Option<Vec<Inst>> {
        assert!(call.opcode() == Opcode::Call && call.callee().is_some_and(Function::is_defined));
        let editor = self.edit_at(call);
        // LLVM frees the call that it inlines, so it gets a copy, whose result stands in for the original's.
        let copy = editor.before(call).unnamed_copy(call);
        editor.take_name(copy, call);
        editor.replace_uses(call, copy.value());
        let mut calls = Vec::new();
        // SAFETY: it is a live call of a defined function. The handle to it is used again only if it stays.
        if !unsafe { bridge::gpuInline(copy.raw(), Values::new(&mut calls)) } {
            editor.take_name(call, copy);
            editor.replace(copy, call.value());
            return None;
        }
        editor.remove(call);
        Some(calls.into_iter().map(Inst::from_value).collect())
    }

    /// Runs LLVM's SROA, and returns whether it changed anything. Then all blocks of the function are new.
    pub fn promote_slots(&self, function: Function) -> bool {
        let changed = self.rework(function, bridge::gpuPromoteSlots);
        self.note_change(changed);
        changed
    }

    /// Runs LLVM's `mem2reg`, which unlike SROA leaves every type as it is. All blocks may be new afterwards.
    pub fn promote_whole_slots(&self, function: Function) {
        self.note_change(self.rework(function, bridge::gpuPromoteWholeSlots));
    }

    /// Turns each switch into branches, and removes dead blocks. All blocks of the function may be new afterwards.
    pub fn lower_switches(&self, function: Function) {
        self.changed.set(true);
        self.rework(function, bridge::gpuLowerSwitches)
    }

    pub fn internalize(&self, global: Value) {
        assert!(global.kind() == Kind::Global);
        self.changed.set(true);
        // SAFETY: it is a live global.
        unsafe { LLVMSetLinkage(global.0, LLVMLinkage::LLVMInternalLinkage) }
    }

    /// Any use that is left becomes `undef`.
    pub fn remove_global(&self, global: Value) {
        assert!(global.is_in_module());
        self.changed.set(true);
        self.rework(global, bridge::gpuRetireGlobal)
    }

    pub fn remove_globals(&self, is_unwanted: impl FnMut(&Value) -> bool) {
        let unwanted: Vec<Value> = self.module().globals().filter(is_unwanted).collect();
        unwanted.into_iter().for_each(|global| self.remove_global(global));
    }

    /// Turns the constant expressions that use a global into instructions, from LLVM 19 on.
    pub fn expand_constant_users(&self, global: Value) {
        assert!(global.kind() == Kind::Global);
        self.changed.set(true);
        // SAFETY: it is a live global.
        unsafe { bridge::gpuExpandConstantUsers(global.0) }
    }

    /// Gives a global external linkage, but hides it from the dynamic linker.
    pub fn externalize(&self, global: Value) {
        assert!(global.kind() == Kind::Global);
        self.changed.set(true);
        // SAFETY: it is a live global.
        unsafe {
            LLVMSetLinkage(global.0, LLVMLinkage::LLVMExternalLinkage);
            LLVMSetVisibility(global.0, LLVMVisibility::LLVMHiddenVisibility);
        }
    }

    pub fn set_initializer(&self, variable: Value, initializer: Value) {
        assert!(variable.is_variable() && initializer.is_constant());
        assert!(variable.inner_type() == Some(initializer.ty()));
        self.note_change(variable.initializer() != Some(initializer));
        // SAFETY: it is a live variable, and that a live constant of its type.
        unsafe { LLVMSetInitializer(variable.0, initializer.0) }
    }

    /// Drops all that makes an instruction's result poison, or a call of a function undefined: `nsw`, `inbounds`, the
    /// fast-math flags, `noundef` and `nofpclass`.
    pub fn drop_assumptions(&self, of: impl Into<Value>) {
        let value: Value = of.into();
        assert!(value.as_inst().is_some() || value.as_function().is_some());
        // SAFETY: it is a live instruction or function.
        let changed = unsafe { bridge::gpuDropAssumptions(value.0) };
        self.note_change(changed);
    }

    /// Removes an attribute that every LLVM knows, such as `optnone`, from a function or a call.
    pub fn remove_attribute(&self, from: impl Into<Value>, name: &str) {
        let value: Value = from.into();
        assert!(value.as_function().is_some() || value.as_inst().is_some_and(Inst::is_call));
        self.changed.set(true);
        // SAFETY: it is a live function or call.
        unsafe { bridge::gpuRemoveAttribute(value.0, Text::new(name)) }
    }

    /// The layout must give each type the size and the alignment that it has now.
    pub fn set_data_layout(&self, layout: &str) {
        let layout = CString::new(layout).expect("a layout holds no NUL");
        self.changed.set(true);
        // SAFETY: the module is live.
        unsafe { LLVMSetDataLayout(self.module().0, layout.as_ptr()) }
    }

    /// Sets module-level metadata to one string, which [`super::Module::note`] reads.
    pub fn set_note(&self, name: &CStr, text: &str) {
        self.remove_named_metadata(name);
        let module = self.module();
        let node = module.metadata_node(&[module.metadata_text(text)]).0;
        // SAFETY: the module, its context and the node are live.
        unsafe {
            LLVMAddNamedMetadataOperand(module.0, name.as_ptr(), LLVMMetadataAsValue(module.context(), node))
        }
    }

    pub fn remove_named_metadata(&self, name: &CStr) {
        self.changed.set(true);
        bridge::gpuRemoveNamedMetadata(self.module(), Text::new(name.to_bytes()))
    }
}
