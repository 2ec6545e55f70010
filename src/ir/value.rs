//! Any LLVM value. Inkwell's value enums panic on tokens and target types, so this one is untyped.

use std::iter::successors;

use inkwell::llvm_sys::LLVMValueKind::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use smallvec::SmallVec;

use super::{Block, Function, Inst, Opcode, Type, Value, bridge};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Inst,
    Argument,
    /// A variable, function, alias or ifunc.
    Global,
    /// `undef` or `poison`.
    Undefined,
    /// A constant struct, array or vector that has its members as operands.
    Aggregate,
    Expression,
    /// Any other constant.
    Literal,
    /// A block, metadata or inline assembly.
    Other,
}

/// One operand of one instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Use {
    pub user: Inst,
    pub operand: usize,
}

impl Value {
    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub(super) fn is(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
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

    /// LLVM adds a number if the name is taken.
    pub(super) fn set_name(self, name: &str) {
        // SAFETY: the value is live; the pointer and length span `name`.
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    pub fn as_inst(self) -> Option<Inst> {
        self.is(LLVMIsAInstruction).then(|| Inst::from_value(self))
    }

    /// The value as an instruction, if it is one with this opcode.
    pub fn as_inst_of(self, opcode: Opcode) -> Option<Inst> {
        self.as_inst().filter(|inst| inst.opcode() == opcode)
    }

    pub fn kind(self) -> Kind {
        if self.is(LLVMIsAInstruction) {
            return Kind::Inst;
        }
        // SAFETY: the value is live.
        match unsafe { LLVMGetValueKind(self.0) } {
            LLVMArgumentValueKind => Kind::Argument,
            LLVMFunctionValueKind | LLVMGlobalAliasValueKind => Kind::Global,
            LLVMGlobalIFuncValueKind | LLVMGlobalVariableValueKind => Kind::Global,
            LLVMUndefValueValueKind | LLVMPoisonValueKind => Kind::Undefined,
            LLVMConstantStructValueKind | LLVMConstantArrayValueKind | LLVMConstantVectorValueKind => {
                Kind::Aggregate
            }
            LLVMConstantExprValueKind => Kind::Expression,
            _ if self.is_constant() => Kind::Literal,
            _ => Kind::Other,
        }
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    pub fn as_function(self) -> Option<Function> {
        if self.is(LLVMIsAFunction) { Function::new(self.0) } else { None }
    }

    /// The function that an argument, a block or an instruction belongs to.
    pub fn owner(self) -> Option<Function> {
        match self.as_inst() {
            Some(inst) => Some(inst.function()),
            None if self.is(LLVMIsABasicBlock) => {
                // SAFETY: it is a live block.
                Some(Block::new(unsafe { LLVMValueAsBasicBlock(self.0) })?.function())
            }
            // SAFETY: it is a live argument.
            None if self.is(LLVMIsAArgument) => Function::new(unsafe { LLVMGetParamParent(self.0) }),
            None => None,
        }
    }

    /// The opcode of an instruction or a constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        match self.as_inst() {
            Some(inst) => Some(inst.opcode()),
            // SAFETY: it is a live constant expression.
            None => self.is(LLVMIsAConstantExpr).then(|| unsafe { LLVMGetConstOpcode(self.0) }.into()),
        }
    }

    /// A global's operand is its initializer, its aliasee or the like, and may be absent.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Self> {
        // SAFETY: it is a live user, and each index is below its count of operands.
        unsafe {
            let count = if self.is(LLVMIsAUser) { LLVMGetNumOperands(self.0) as u32 } else { 0 };
            (0..count).filter_map(move |index| Self::new(LLVMGetOperand(self.0, index)))
        }
    }

    pub fn first_operand(self) -> Self {
        self.operands().next().expect("the value has an operand")
    }

    /// What a global or a slot holds, what a GEP steps through, or a call's signature.
    pub fn inner_type(self) -> Option<Type> {
        // SAFETY: each getter is called on a live value of the kind that it takes.
        Some(Type(unsafe {
            match self.opcode() {
                Some(Opcode::Alloca) => LLVMGetAllocatedType(self.0),
                Some(Opcode::GetElementPtr) => LLVMGetGEPSourceElementType(self.0),
                Some(Opcode::Call | Opcode::Invoke | Opcode::CallBr) => LLVMGetCalledFunctionType(self.0),
                None if self.is(LLVMIsAGlobalValue) => LLVMGlobalGetValueType(self.0),
                _ => return None,
            }
        }))
    }

    pub fn is_in_bounds_gep(self) -> bool {
        // SAFETY: it is a live GEP.
        self.opcode() == Some(Opcode::GetElementPtr) && unsafe { LLVMIsInBounds(self.0) != 0 }
    }

    /// The value, what it is a cast of, and so on.
    pub fn casts(self) -> impl Iterator<Item = Self> {
        use Opcode::*;
        let is_cast = |value: &Self| {
            matches!(value.opcode(), Some(BitCast | AddrSpaceCast | PtrToInt | IntToPtr | Trunc | ZExt))
        };
        // Dead code may cast in a circle.
        successors(Some(self), move |value| is_cast(value).then(|| value.first_operand())).take(16)
    }

    /// What a pointer is computed from by GEPs and casts, by LLVM's `getUnderlyingObject`.
    pub fn underlying_object(self) -> Self {
        bridge::gpuUnderlyingObject(self)
    }

    /// The global variable that a pointer is into.
    pub fn global_behind(self) -> Option<Self> {
        Some(self.underlying_object()).filter(|object| object.is_variable())
    }

    /// The instructions, constants and globals that use a value which is no literal.
    pub fn users(self) -> Vec<Self> {
        // SAFETY: each use is live.
        self.raw_uses().map(|usage| Self(unsafe { LLVMGetUser(usage) })).collect()
    }

    pub fn has_one_use(self) -> bool {
        // SAFETY: the value is live, and so is its first use if it has one.
        self.is_used() && unsafe { LLVMGetNextUse(LLVMGetFirstUse(self.0)) }.is_null()
    }

    pub fn is_used(self) -> bool {
        self.raw_uses().next().is_some()
    }

    fn raw_uses(self) -> impl Iterator<Item = LLVMUseRef> {
        let present = |usage: LLVMUseRef| (!usage.is_null()).then_some(usage);
        // SAFETY: the value is live, and callers finish the walk before anything is edited.
        unsafe { successors(present(LLVMGetFirstUse(self.0)), move |&usage| present(LLVMGetNextUse(usage))) }
    }

    /// The value of an integer constant of at most 64 bits, zero-extended.
    pub fn as_integer(self) -> Option<u64> {
        let fits = self.is(LLVMIsAConstantInt) && self.ty().integer_width().is_some_and(|bits| bits <= 64);
        // SAFETY: it is a live integer constant that fits.
        fits.then(|| unsafe { LLVMConstIntGetZExtValue(self.0) })
    }

    /// The block of a `blockaddress` constant.
    pub fn addressed_block(self) -> Option<Block> {
        bridge::gpuAddressedBlock(self)
    }

    /// The uses by instructions. It is a copy, so that the caller may edit while it walks.
    pub fn uses(self) -> SmallVec<[Use; 4]> {
        // SAFETY: each use is live.
        let read = |usage| unsafe {
            let user = Self(LLVMGetUser(usage)).as_inst()?;
            Some(Use { user, operand: bridge::gpuOperandNumber(usage) as usize })
        };
        self.raw_uses().filter_map(read).collect()
    }

    /// The instruction of each of those uses.
    pub fn user_insts(self) -> impl DoubleEndedIterator<Item = Inst> {
        self.uses().into_iter().map(|Use { user, .. }| user)
    }
}

impl Use {
    /// Where the value must be available: a phi reads it at the end of the incoming block.
    pub fn block(self) -> Block {
        if self.user.is_phi() { self.user.incoming_block(self.operand) } else { self.user.block() }
    }

    pub fn value(self) -> Value {
        self.user.operand(self.operand)
    }
}
