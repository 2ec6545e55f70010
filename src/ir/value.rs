//! Any LLVM value. Inkwell's value enums panic on tokens and target types, so this one is untyped.

use std::iter::successors;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;

use super::{Block, Inst, Type, bridge};

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Value(pub(super) LLVMValueRef);

/// One operand of one instruction.
#[derive(Clone, Copy)]
pub struct Use {
    pub user: Inst,
    pub operand: usize,
}

impl Value {
    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    fn is(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        // SAFETY: the `LLVMIsA` tests take any live value.
        unsafe { !test(self.0).is_null() }
    }

    pub fn ty(self) -> Type {
        // SAFETY: the value is live.
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    /// Lends the name, which any renaming would free.
    pub fn with_name<T>(self, read: impl FnOnce(&[u8]) -> T) -> T {
        let mut size = 0;
        // SAFETY: the value is live, and its name spans `size` bytes.
        read(unsafe { bridge::bytes(LLVMGetValueName2(self.0, &mut size), size) })
    }

    pub fn name(self) -> String {
        self.with_name(|name| String::from_utf8_lossy(name).into_owned())
    }

    pub fn as_inst(self) -> Option<Inst> {
        self.is(LLVMIsAInstruction).then(|| Inst::from_value(self))
    }

    pub fn is_global_variable(self) -> bool {
        self.is(LLVMIsAGlobalVariable)
    }

    /// The value of an integer constant of at most 64 bits, zero-extended.
    pub fn as_integer(self) -> Option<u64> {
        let fits = self.is(LLVMIsAConstantInt) && self.ty().integer_width().is_some_and(|bits| bits <= 64);
        // SAFETY: it is a live integer constant that fits.
        fits.then(|| unsafe { LLVMConstIntGetZExtValue(self.0) })
    }

    /// The block of a `blockaddress` constant.
    pub fn addressed_block(self) -> Option<Block> {
        // SAFETY: the value is live.
        Block::new(unsafe { bridge::gpuAddressedBlock(self.0) })
    }

    /// The uses by instructions. It is a copy, so that the caller may edit while it walks.
    pub fn uses(self) -> Vec<Use> {
        // SAFETY: the value is live, and nothing edits its use list during the walk.
        unsafe {
            let present = |usage: LLVMUseRef| (!usage.is_null()).then_some(usage);
            successors(present(LLVMGetFirstUse(self.0)), |&usage| present(LLVMGetNextUse(usage)))
                .filter_map(|usage| {
                    let user = Self(LLVMGetUser(usage)).as_inst()?;
                    Some(Use { user, operand: bridge::gpuOperandNumber(usage) as usize })
                })
                .collect()
        }
    }
}

impl Use {
    /// Where the value must be available: a phi reads it at the end of the incoming block.
    pub fn block(self) -> Block {
        if self.user.is_phi() { self.user.incoming_block(self.operand) } else { self.user.block() }
    }
}
