//! Reading functions.

use std::iter::successors;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::values::{AsValueRef, FunctionValue};

use super::{Block, Module, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Function(pub(super) FunctionValue<'static>);

impl From<Function> for Value {
    fn from(function: Function) -> Self {
        Self(function.raw())
    }
}

impl Function {
    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        // SAFETY: LLVM gave this pointer as a live function or as null, which inkwell tests for.
        unsafe { FunctionValue::new(raw) }.map(Self)
    }

    pub(super) fn raw(self) -> LLVMValueRef {
        self.0.as_value_ref()
    }

    pub fn value(self) -> Value {
        self.into()
    }

    pub fn name(self) -> String {
        self.value().name()
    }

    pub fn module(self) -> Module {
        // SAFETY: the function is live.
        Module(unsafe { LLVMGetGlobalParent(self.raw()) })
    }

    pub fn is_defined(self) -> bool {
        self.0.get_first_basic_block().is_some()
    }

    pub fn entry(self) -> Block {
        self.blocks().next().expect("the function has a body")
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        successors(self.0.get_first_basic_block().map(Block), |block| block.next())
    }

    pub fn signature(self) -> Type {
        // SAFETY: the function is live.
        Type(unsafe { LLVMGlobalGetValueType(self.raw()) })
    }

    pub fn return_type(self) -> Type {
        // SAFETY: a function's value type is a live function type.
        Type(unsafe { LLVMGetReturnType(self.signature().0) })
    }
}
