//! The handles to what a module is made of. Each leads to the others, so all are declared here, and each has
//! its methods in a file of its own.

use inkwell::basic_block::BasicBlock;
use inkwell::llvm_sys::prelude::*;
use inkwell::values::{FunctionValue, InstructionValue};

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Value(pub(super) LLVMValueRef);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(pub(super) LLVMTypeRef);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Inst(pub(super) InstructionValue<'static>);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Block(pub(super) BasicBlock<'static>);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Function(pub(super) FunctionValue<'static>);

#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Module(pub(super) LLVMModuleRef);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Metadata(pub(super) LLVMMetadataRef);

// The bridge passes null for `None` of these.
const _: () = assert!(size_of::<(Option<Inst>, Option<Block>, Option<Function>)>() == 3 * size_of::<usize>());

#[cfg(test)]
impl Value {
    /// For unit tests that only compare values.
    pub const PLACEHOLDER: Self = Self(std::ptr::null_mut());
}
