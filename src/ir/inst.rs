//! Reading instructions.

use std::collections::VecDeque;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::values::{AsValueRef, InstructionValue};

use super::{
    Block, FloatPredicate, Function, Inst, IntPredicate, Metadata, MetadataKind, Opcode, Type, Value, bridge,
};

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

    /// See [`Value::inner_type`].
    pub fn inner_type(self) -> Option<Type> {
        self.value().inner_type()
    }

    pub fn opcode(self) -> Opcode {
        self.0.get_opcode()
    }

    /// The opcode as IR spells it, for messages.
    pub fn mnemonic(self) -> String {
        format!("{:?}", self.opcode()).to_lowercase()
    }

    /// A `br`, which is two opcodes from LLVM 23 on.
    pub fn is_branch(self) -> bool {
        #[cfg(feature = "llvm23")]
        return matches!(self.opcode(), Opcode::UncondBr | Opcode::CondBr);
        #[cfg(not(feature = "llvm23"))]
        return self.opcode() == Opcode::Br;
    }

    pub fn is_phi(self) -> bool {
        self.opcode() == Opcode::Phi
    }

    /// Whether it is a phi or a select.
    pub fn is_merge(self) -> bool {
        matches!(self.opcode(), Opcode::Phi | Opcode::Select)
    }

    /// The values that a phi or a select chooses among.
    pub fn alternatives(self) -> impl Iterator<Item = Value> {
        self.operands().skip(usize::from(!self.is_phi()))
    }

    pub fn is_call(self) -> bool {
        matches!(self.opcode(), Opcode::Call | Opcode::Invoke | Opcode::CallBr)
    }

    pub fn block(self) -> Block {
        Block(self.0.get_parent().expect("the instruction is in a block"))
    }

    pub fn function(self) -> Function {
        self.block().function()
    }

    pub fn next(self) -> Option<Self> {
        self.0.get_next_instruction().map(Self)
    }

    pub fn previous(self) -> Option<Self> {
        self.0.get_previous_instruction().map(Self)
    }

    /// The instructions after this one in its block.
    pub fn following(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.next(), |inst| inst.next())
    }

    /// The instruction of each use of the result, as a copy.
    pub fn users(self) -> impl DoubleEndedIterator<Item = Self> {
        self.value().user_insts()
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

    /// Whether it is a branch or a switch with several edges.
    pub fn has_condition(self) -> bool {
        (self.is_branch() || self.opcode() == Opcode::Switch) && self.successors().len() > 1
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

    pub fn is_terminator(self) -> bool {
        self.0.is_terminator()
    }

    /// Whether it is a volatile load or store. It is false for every call.
    pub fn is_volatile(self) -> bool {
        // SAFETY: it is a live load or store.
        matches!(self.opcode(), Opcode::Load | Opcode::Store) && unsafe { LLVMGetVolatile(self.raw()) != 0 }
    }

    /// The pointer of a load or a store, and the type that it moves.
    pub fn accessed(self) -> Option<(Value, Type)> {
        match self.opcode() {
            Opcode::Load => Some((self.operand(0), self.ty())),
            Opcode::Store => Some((self.operand(1), self.operand(0).ty())),
            _ => None,
        }
    }

    pub fn accessed_type(self) -> Option<Type> {
        self.accessed().map(|(_, ty)| ty)
    }

    /// Like [`Self::accessed`], and for a GEP its base and the type that it steps through.
    pub fn addressed(self) -> Option<(Value, Type)> {
        match self.opcode() {
            Opcode::GetElementPtr => Some((self.operand(0), self.inner_type()?)),
            _ => self.accessed(),
        }
    }

    pub fn alignment(self) -> u64 {
        self.0.get_alignment().map_or(1, u64::from)
    }

    pub fn predicate(self) -> Option<IntPredicate> {
        self.0.get_icmp_predicate()
    }

    /// The path of an `extractvalue` or an `insertvalue`.
    pub fn indices(self) -> Vec<u32> {
        assert!(matches!(self.opcode(), Opcode::ExtractValue | Opcode::InsertValue));
        self.0.get_indices()
    }

    /// The lane that a `shufflevector` takes for each of its own, if any.
    pub fn mask(self) -> impl Iterator<Item = Option<u32>> {
        assert!(self.opcode() == Opcode::ShuffleVector);
        // SAFETY: it is a live shuffle, and each lane is in its mask.
        unsafe {
            (0..LLVMGetNumMaskElements(self.raw()))
                .map(move |lane| LLVMGetMaskValue(self.raw(), lane).try_into().ok())
        }
    }

    /// The instruction's line in the source, or that of the call which it was inlined at if it has none.
    pub fn source_line(self) -> Option<u32> {
        Some(bridge::gpuSourceLine(self)).filter(|&line| line != 0)
    }

    /// The file and the column of [`Self::source_line`].
    pub fn source_file(self) -> (String, u32) {
        let mut file = String::new();
        let column = bridge::gpuSourceFile(self, bridge::Sink::new(&mut file));
        (file, column)
    }

    pub fn has_location(self) -> bool {
        self.source_line().is_some()
    }

    /// The instruction that a message about this one should point to: itself or, since a phi or a hoisted
    /// instruction has no source line, the nearest user that has one.
    pub fn located(self) -> Self {
        const MAX_STEPS: usize = 32;
        let mut pending = VecDeque::from([self]);
        let nearest_first = std::iter::from_fn(|| {
            let inst = pending.pop_front()?;
            pending.extend(inst.users().rev());
            Some(inst)
        });
        nearest_first.take(MAX_STEPS).find(|inst| inst.has_location()).unwrap_or(self)
    }

    pub fn is_atomic(self) -> bool {
        bridge::gpuIsAtomic(self)
    }

    pub fn float_predicate(self) -> Option<FloatPredicate> {
        self.0.get_fcmp_predicate()
    }

    /// Whether it is still in a block, and not removed by an editor.
    pub fn is_placed(self) -> bool {
        self.0.get_parent().is_some()
    }
}
