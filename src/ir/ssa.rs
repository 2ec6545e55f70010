//! LLVM's `SSAUpdater`: one variable with several definitions, joined by the phis that it needs.

use std::ffi::c_void;
use std::marker::PhantomData;

use super::bridge::{self, Text};
use super::{Block, Editor, Type, Value};

pub struct Variable<'e> {
    updater: *mut c_void,
    ty: Type,
    editor: PhantomData<&'e Editor<'e>>,
}

impl Editor<'_> {
    pub fn variable(&self, ty: Type, name: &str) -> Variable<'_> {
        // SAFETY: the type is live, and the updater copies the name.
        Variable {
            updater: unsafe { bridge::gpuNewSsaUpdater(ty.0, Text::new(name)) },
            ty,
            editor: PhantomData,
        }
    }
}

impl Variable<'_> {
    /// Says what the variable holds at the end of `block`. Give all definitions before any question.
    pub fn define(&mut self, block: Block, value: Value) {
        assert!(value.ty() == self.ty);
        // SAFETY: the updater, the block and the value are live.
        unsafe { bridge::gpuSsaDefine(self.updater, block.raw(), value.0) }
    }

    pub fn on_entry(&mut self, block: Block) -> Value {
        // SAFETY: the updater and the block are live.
        Value(unsafe { bridge::gpuSsaValueOnEntry(self.updater, block.raw()) })
    }
}

impl Drop for Variable<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        unsafe { bridge::gpuDeleteSsaUpdater(self.updater) }
    }
}
