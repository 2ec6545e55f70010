//! Reading basic blocks.

use std::iter::successors;

use inkwell::basic_block::BasicBlock;
use inkwell::llvm_sys::core::LLVMBasicBlockAsValue;
use inkwell::llvm_sys::prelude::LLVMBasicBlockRef;

use super::{Block, Function, Inst, Value};

impl From<Block> for Value {
    fn from(block: Block) -> Self {
        // SAFETY: the block is live.
        Self(unsafe { LLVMBasicBlockAsValue(block.raw()) })
    }
}

impl Block {
    pub(super) fn new(raw: LLVMBasicBlockRef) -> Option<Self> {
        // SAFETY: LLVM gave this pointer as a live block or as null, which inkwell tests for.
        unsafe { BasicBlock::new(raw) }.map(Self)
    }

    /// Lets `read` look at a block outside any session.
    ///
    /// # Safety
    /// `raw` is a block, and `read` keeps no handle.
    #[cfg(with_vulkan)]
    pub unsafe fn lend<T>(raw: *mut std::ffi::c_void, read: impl FnOnce(Self) -> T) -> T {
        read(Self::new(raw.cast()).expect("it is a block"))
    }

    pub(super) fn raw(self) -> LLVMBasicBlockRef {
        self.0.as_mut_ptr()
    }

    pub fn name(self) -> String {
        Value::from(self).name()
    }

    pub fn next(self) -> Option<Self> {
        self.0.get_next_basic_block().map(Self)
    }

    pub fn insts(self) -> impl Iterator<Item = Inst> {
        successors(self.0.get_first_instruction().map(Inst), |inst| inst.next())
    }

    pub fn phis(self) -> impl Iterator<Item = Inst> {
        self.insts().take_while(|inst| inst.is_phi())
    }

    pub fn first_after_phis(self) -> Inst {
        self.insts().find(|inst| !inst.is_phi()).expect("the block has a terminator")
    }

    pub fn terminator(self) -> Inst {
        Inst(self.0.get_terminator().expect("the block has a terminator"))
    }

    pub fn function(self) -> Function {
        Function(self.0.get_parent().expect("the block is in a function"))
    }

    /// The source of each edge into the block, from dead blocks too.
    pub fn predecessors(self) -> impl Iterator<Item = Self> {
        Value::from(self).user_insts().map(Inst::block)
    }
}
