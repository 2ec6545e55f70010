//! Reading instructions.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::values::{AsValueRef, InstructionValue};

use super::{Block, Function, Metadata, MetadataKind, Opcode, Type, Value, bridge};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Inst(pub(super) InstructionValue<'static>);

impl From<Inst> for Value {
    fn from(inst: Inst) -> Self {
        Self(inst.raw())
    }
}

impl Inst {
    pub(super) fn from_value(value: Value) -> Self {
        // SAFETY: the value is live, and callers pass only instructions.
        Self(unsafe { InstructionValue::new(value.0) })
    }

    pub(super) fn raw(self) -> LLVMValueRef {
        self.0.as_value_ref()
    }

    pub fn value(self) -> Value {
        self.into()
    }

    pub fn ty(self) -> Type {
        self.value().ty()
    }

    pub fn opcode(self) -> Opcode {
        self.0.get_opcode()
    }

    /// The opcode as IR spells it, for messages.
    pub fn mnemonic(self) -> String {
        format!("{:?}", self.opcode()).to_lowercase()
    }

    pub fn is_phi(self) -> bool {
        self.opcode() == Opcode::Phi
    }

    pub fn is_call(self) -> bool {
        matches!(self.opcode(), Opcode::Call | Opcode::Invoke | Opcode::CallBr)
    }

    pub fn block(self) -> Block {
        Block(self.0.get_parent().expect("the instruction is in a block"))
    }

    pub fn next(self) -> Option<Self> {
        self.0.get_next_instruction().map(Self)
    }

    pub fn previous(self) -> Option<Self> {
        self.0.get_previous_instruction().map(Self)
    }

    pub fn operand_count(self) -> usize {
        self.0.get_num_operands() as usize
    }

    pub fn operand(self, index: usize) -> Value {
        assert!(index < self.operand_count());
        // SAFETY: the instruction is live and has that operand.
        Value::new(unsafe { LLVMGetOperand(self.raw(), index as u32) }).expect("the instruction is in use")
    }

    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    pub fn metadata(self, kind: MetadataKind) -> Option<Metadata> {
        // SAFETY: the instruction is live.
        Metadata::new(unsafe { bridge::gpuGetMetadata(self.raw(), kind.0) })
    }

    /// A terminator's targets, one for each edge. A switch's default comes first.
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator {
        assert!(self.0.is_terminator());
        // SAFETY: it is a live terminator, and the index is below its count of successors.
        unsafe {
            (0..LLVMGetNumSuccessors(self.raw())).map(move |index| {
                Block::new(LLVMGetSuccessor(self.raw(), index)).expect("edges have targets")
            })
        }
    }

    /// What a conditional branch or a switch decides on.
    pub fn condition(self) -> Value {
        assert!(self.opcode() == Opcode::Switch || self.successors().len() == 2);
        self.operand(0)
    }

    /// The label of a switch's case. Case 0 is successor 1.
    pub fn case_label(self, case: usize) -> Value {
        assert!(self.opcode() == Opcode::Switch && case + 1 < self.successors().len());
        // SAFETY: it is a live switch with that case.
        Value(unsafe { bridge::gpuCaseLabel(self.raw(), case as u32) })
    }

    pub fn incoming_block(self, index: usize) -> Block {
        assert!(self.is_phi() && index < self.operand_count());
        // SAFETY: it is a live phi with that entry.
        Block::new(unsafe { LLVMGetIncomingBlock(self.raw(), index as u32) }).expect("entries have blocks")
    }

    pub fn incoming(self) -> impl Iterator<Item = (Value, Block)> {
        (0..self.operand_count()).map(move |index| (self.operand(index), self.incoming_block(index)))
    }

    /// The function that a call names, through casts and aliases. `None` for any other instruction.
    pub fn callee(self) -> Option<Function> {
        // SAFETY: the instruction is live.
        Function::new(unsafe { bridge::gpuCallee(self.raw()) })
    }

    pub fn argument_count(self) -> usize {
        // SAFETY: it is a live call.
        if self.is_call() { unsafe { LLVMGetNumArgOperands(self.raw()) as usize } } else { 0 }
    }

    pub fn argument(self, index: usize) -> Option<Value> {
        (index < self.argument_count()).then(|| self.operand(index))
    }

    pub fn has_convergent_attribute(self) -> bool {
        // SAFETY: the instruction is live.
        unsafe { bridge::gpuIsConvergent(self.raw()) }
    }

    /// The definition of the token in a call's `convergencectrl` bundle.
    pub fn convergence_token(self) -> Option<Self> {
        // SAFETY: the instruction is live.
        Value::new(unsafe { bridge::gpuConvergenceToken(self.raw()) })?.as_inst()
    }

    pub fn is_must_tail_call(self) -> bool {
        // SAFETY: the instruction is live.
        unsafe { bridge::gpuIsMustTail(self.raw()) }
    }
}
