//! Making instructions.

use std::ffi::{CStr, c_char};

use inkwell::llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic as RELAXED;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;
use inkwell::llvm_sys::prelude::*;

use super::bridge::{self, List};
use super::{
    AtomicRMWBinOp, Block, Editor, FloatPredicate, Function, Inst, IntPredicate, Module, Opcode, Type, Value,
};

const UNNAMED: *const c_char = c"".as_ptr();

/// A place to insert instructions. Operations on constants fold, so most give a [`Value`].
#[derive(Clone, Copy)]
pub struct Builder<'e> {
    editor: &'e Editor<'e>,
    block: Block,
    before: Option<Inst>,
    /// Whose source location new instructions take.
    like: Option<Inst>,
}

impl Editor<'_> {
    /// New instructions take the source location of `inst`.
    pub fn before(&self, inst: Inst) -> Builder<'_> {
        Builder { editor: self, block: inst.block(), before: Some(inst), like: Some(inst) }
    }

    pub fn at_end(&self, block: Block) -> Builder<'_> {
        Builder { editor: self, block, before: None, like: None }
    }
}

/// Calls one of LLVM's `LLVMBuild` functions at a builder's place.
macro_rules! build {
    ($builder:expr, $function:ident($($argument:expr),*)) => {{
        let raw = $builder.positioned();
        // SAFETY: the builder has a place, all handles are live, and names are C strings.
        Value(unsafe { $function(raw, $($argument),*) })
    }};
}

fn can_point_to(pointer: Value, ty: Type) -> bool {
    pointer.ty().is_pointer() && pointer.ty().pointee().is_none_or(|pointee| pointee == ty)
}

impl<'e> Builder<'e> {
    pub fn editor(self) -> &'e Editor<'e> {
        self.editor
    }

    /// New instructions take the source location of `inst`.
    pub fn like(self, inst: Inst) -> Self {
        Self { like: Some(inst), ..self }
    }

    fn positioned(self) -> LLVMBuilderRef {
        let raw = self.editor.builder;
        // SAFETY: the builder, the block and the instruction are live.
        unsafe {
            match self.before {
                Some(inst) => LLVMPositionBuilderBefore(raw, inst.raw()),
                None => LLVMPositionBuilderAtEnd(raw, self.block.raw()),
            }
            let location =
                self.like.map_or(std::ptr::null_mut(), |inst| LLVMInstructionGetDebugLoc(inst.raw()));
            LLVMSetCurrentDebugLocation2(raw, location);
        }
        raw
    }

    pub fn branch(self, target: Block) -> Inst {
        Inst::from_value(build!(self, LLVMBuildBr(target.raw())))
    }

    pub fn branch_if(self, condition: Value, yes: Block, no: Block) -> Inst {
        self.editor.check_types(|| condition.ty().integer_width() == Some(1));
        Inst::from_value(build!(self, LLVMBuildCondBr(condition.0, yes.raw(), no.raw())))
    }

    pub fn ret(self, value: Option<Value>) -> Inst {
        Inst::from_value(match value {
            Some(value) => build!(self, LLVMBuildRet(value.0)),
            None => build!(self, LLVMBuildRetVoid()),
        })
    }

    pub fn unreachable(self) -> Inst {
        Inst::from_value(build!(self, LLVMBuildUnreachable()))
    }

    pub fn compare(self, predicate: IntPredicate, left: Value, right: Value, name: &CStr) -> Value {
        self.editor.check_types(|| left.ty() == right.ty() && left.ty().scalar().is_number());
        build!(self, LLVMBuildICmp(predicate.into(), left.0, right.0, name.as_ptr()))
    }

    pub fn equals(self, left: Value, right: Value) -> Value {
        self.compare(IntPredicate::EQ, left, right, c"")
    }

    pub fn is_nonzero(self, value: Value) -> Value {
        self.compare(IntPredicate::NE, value, value.ty().zero(), c"")
    }

    pub fn select(self, condition: Value, yes: Value, no: Value, name: &CStr) -> Value {
        self.editor.check_types(|| condition.ty().is_bool() && yes.ty() == no.ty());
        build!(self, LLVMBuildSelect(condition.0, yes.0, no.0, name.as_ptr()))
    }

    pub fn alloca(self, ty: Type, name: &CStr) -> Value {
        build!(self, LLVMBuildAlloca(ty.0, name.as_ptr()))
    }

    pub fn load(self, ty: Type, pointer: Value) -> Value {
        self.editor.check_types(|| can_point_to(pointer, ty));
        build!(self, LLVMBuildLoad2(ty.0, pointer.0, UNNAMED))
    }

    pub fn store(self, value: Value, pointer: Value) -> Inst {
        self.editor.check_types(|| can_point_to(pointer, value.ty()));
        Inst::from_value(build!(self, LLVMBuildStore(value.0, pointer.0)))
    }

    pub fn call(self, callee: Function, arguments: &[Value]) -> Inst {
        self.call_with_token(callee, arguments, None)
    }

    pub fn call_with_token(self, callee: Function, arguments: &[Value], token: Option<Inst>) -> Inst {
        self.editor.check_types(|| {
            let signature = callee.signature();
            signature.is_variadic()
                || arguments.iter().map(|it| it.ty()).eq(signature.subtypes().split_off(1))
        });
        // SAFETY: the builder has a place, and all handles are live.
        unsafe { bridge::gpuBuildCall(self.positioned(), callee, List::new(arguments), token) }
    }

    pub fn binary(self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.editor.check_types(|| left.ty() == right.ty() && left.ty().scalar().bits().is_some());
        build!(self, LLVMBuildBinOp(opcode.into(), left.0, right.0, UNNAMED))
    }

    /// Adds nothing if the value has that type already.
    pub fn cast(self, opcode: Opcode, value: Value, ty: Type) -> Value {
        self.editor.check_types(|| opcode == Opcode::BitCast || value.ty().lanes() == ty.lanes());
        build!(self, LLVMBuildCast(opcode.into(), value.0, ty.0, UNNAMED))
    }

    /// Truncates or extends integers to `ty`.
    pub fn resize(self, value: Value, ty: Type, signed: bool) -> Value {
        self.editor.check_types(|| {
            value.ty().lanes() == ty.lanes()
                && [value.ty(), ty].iter().all(|ty| ty.scalar().integer_width().is_some())
        });
        build!(self, LLVMBuildIntCast2(value.0, ty.0, signed.into(), UNNAMED))
    }

    pub fn freeze(self, value: Value) -> Value {
        build!(self, LLVMBuildFreeze(value.0, UNNAMED))
    }

    pub fn gep(self, ty: Type, base: Value, indices: &[Value]) -> Value {
        let raw = indices.as_ptr().cast_mut().cast();
        let count = indices.len() as u32;
        build!(self, LLVMBuildGEP2(ty.0, base.0, raw, count, UNNAMED))
    }

    pub fn extract(self, aggregate: Value, index: u32) -> Value {
        self.editor.check_types(|| {
            aggregate.ty().is_aggregate() && u64::from(index) < aggregate.ty().member_count()
        });
        build!(self, LLVMBuildExtractValue(aggregate.0, index, UNNAMED))
    }

    pub fn insert(self, aggregate: Value, index: u32, member: Value) -> Value {
        self.editor.check_types(|| {
            aggregate.ty().is_aggregate() && aggregate.ty().member(index.into()) == Some(member.ty())
        });
        build!(self, LLVMBuildInsertValue(aggregate.0, member.0, index, UNNAMED))
    }

    /// Inserts a copy of `original`, with its metadata, location and name.
    pub fn copy(self, original: Inst) -> Inst {
        let copy = self.unnamed_copy(original);
        copy.value().set_name(&original.value().name());
        copy
    }

    pub fn unnamed_copy(self, original: Inst) -> Inst {
        // SAFETY: the original is live, and its clone is inserted once.
        Inst::from_value(Value(unsafe {
            let copy = LLVMInstructionClone(original.raw());
            LLVMInsertIntoBuilder(self.like(original).positioned(), copy);
            copy
        }))
    }

    /// Computes `original` again here, with these operands, by their numbers, in place of its own. If it is in
    /// another function, whose source locations cannot be used here, the copy gets the builder's.
    pub fn rematerialize(self, original: Inst, operands: impl IntoIterator<Item = (usize, Value)>) -> Inst {
        let copy = self.unnamed_copy(original);
        operands.into_iter().for_each(|(index, operand)| self.editor.set_operand(copy, index, operand));
        if original.function() != self.editor.function() {
            let kind = self.module().metadata_kind("dbg");
            self.editor.set_metadata(copy, kind, self.like.and_then(|like| like.metadata(kind)));
        }
        copy
    }

    /// Inserts a copy of `original`, with its flags, that has this type and these operands. A call
    /// takes only its arguments, and must be of an intrinsic that has such an overload.
    pub fn copy_as(self, original: Inst, ty: Type, operands: &[Value]) -> Inst {
        let copy = self.unnamed_copy(original).raw();
        assert!(operands.len() <= original.operand_count());
        // SAFETY: the copy is live, has these operands, and has no uses that its type could break.
        unsafe {
            bridge::gpuSetType(copy, ty.0);
            (0..).zip(operands).for_each(|(index, operand)| LLVMSetOperand(copy, index, operand.0));
        }
        let copy = Inst::from_value(Value(copy));
        self.editor.set_metadata(copy, self.module().metadata_kind("range"), None);
        if copy.is_call() {
            self.editor.redeclare_callee(copy);
        }
        copy
    }

    /// Inserts a copy of a call, with another convergence token or with none.
    pub fn copy_with_token(self, call: Inst, token: Option<Inst>) -> Inst {
        assert!(call.opcode() == Opcode::Call);
        // SAFETY: the builder has a place, and it is a live call.
        unsafe { bridge::gpuBuildWithToken(self.like(call).positioned(), call, token) }
    }

    /// An `inbounds` GEP that is never folded into a constant.
    pub fn access_chain(self, ty: Type, base: Value, indices: &[Value]) -> Value {
        // SAFETY: the builder has a place, and all handles are live.
        unsafe { bridge::gpuBuildAccessChain(self.positioned(), ty, base, List::new(indices)) }
    }

    /// A pointer to a `ty` that lies this many bytes further on.
    pub fn offset(self, pointer: Value, bytes: u64, ty: Type) -> Value {
        let space = pointer.ty().address_space().expect("it is a pointer");
        // Only typed pointers need the casts.
        let cast = |pointer, to: Type| self.cast(Opcode::BitCast, pointer, to.pointer_in(space));
        if bytes == 0 {
            return cast(pointer, ty);
        }
        let byte = self.module().int_type(8);
        cast(self.gep(byte, cast(pointer, byte), &[self.module().i32(bytes as u32)]), ty)
    }

    pub fn extract_lane(self, vector: Value, lane: Value) -> Value {
        self.editor.check_types(|| vector.ty().is_vector());
        build!(self, LLVMBuildExtractElement(vector.0, lane.0, UNNAMED))
    }

    pub fn insert_lane(self, vector: Value, lane: Value, scalar: Value) -> Value {
        self.editor.check_types(|| vector.ty().is_vector() && vector.ty().scalar() == scalar.ty());
        build!(self, LLVMBuildInsertElement(vector.0, scalar.0, lane.0, UNNAMED))
    }

    /// Builds a vector of the given lanes of another.
    pub fn shuffle(self, vector: Value, lanes: impl IntoIterator<Item = u32>) -> Value {
        let lanes: Vec<Value> = lanes.into_iter().map(|lane| self.module().i32(lane)).collect();
        let mask = self.module().int_type(32).vector_of(lanes.len() as u32).aggregate(&lanes);
        build!(self, LLVMBuildShuffleVector(vector.0, vector.ty().undef().0, mask.0, UNNAMED))
    }

    /// A field, an element or a lane.
    pub fn member(self, whole: Value, index: u32) -> Value {
        if whole.ty().is_vector() {
            self.extract_lane(whole, self.module().i32(index))
        } else {
            self.extract(whole, index)
        }
    }

    /// A struct, an array or a vector with another member at this index.
    pub fn with_member(self, whole: Value, index: u32, member: Value) -> Value {
        if whole.ty().is_vector() {
            return self.insert_lane(whole, self.module().i32(index), member);
        }
        self.insert(whole, index, member)
    }

    /// A struct, an array or a vector of these members. Each is inserted before the next is built.
    pub fn compose(self, ty: Type, members: impl IntoIterator<Item = Value>) -> Value {
        (0..).zip(members).fold(ty.undef(), |whole, (index, member)| self.with_member(whole, index, member))
    }

    /// A vector of these scalars.
    pub fn vector(self, lanes: &[Value]) -> Value {
        self.compose(lanes[0].ty().vector_of(lanes.len() as u32), lanes.iter().copied())
    }

    /// A vector of several scalars, or one scalar itself.
    pub fn join(self, lanes: &[Value]) -> Value {
        if let [only] = lanes { *only } else { self.vector(lanes) }
    }

    /// The scalar in as many lanes as `like` has, or the scalar itself if `like` is no vector.
    pub fn splat(self, scalar: Value, like: Type) -> Value {
        if like.is_vector() { self.vector(&vec![scalar; like.lanes() as usize]) } else { scalar }
    }

    /// Each lane of a vector, or a scalar itself.
    pub fn lanes(self, value: Value) -> Vec<Value> {
        if !value.ty().is_vector() {
            return vec![value];
        }
        (0..value.ty().lanes() as u32).map(|lane| self.member(value, lane)).collect()
    }

    /// Builds a scalar or a vector of the type `ty`. `lane` makes each of its lanes from those of the operands.
    pub fn by_lane(self, ty: Type, operands: &[Value], mut lane: impl FnMut(&[Value]) -> Value) -> Value {
        let operands: Vec<Vec<Value>> = operands.iter().map(|&operand| self.lanes(operand)).collect();
        let of_lane = |index: usize| lane(&operands.iter().map(|lanes| lanes[index]).collect::<Vec<Value>>());
        let results: Vec<Value> = (0..ty.lanes() as usize).map(of_lane).collect();
        if ty.is_vector() { self.vector(&results) } else { results[0] }
    }

    /// A relaxed `atomicrmw` that is atomic within `scope`. It gives the old value.
    pub fn atomic_update(self, update: AtomicRMWBinOp, pointer: Value, value: Value, scope: &str) -> Value {
        let atomic = build!(self, LLVMBuildAtomicRMW(update.into(), pointer.0, value.0, RELAXED, 0));
        // SAFETY: it is a live atomic.
        unsafe { bridge::gpuSetSyncScope(atomic.0, bridge::Text::new(scope)) };
        atomic
    }

    /// A relaxed `cmpxchg` that is atomic within `scope`. It gives the old value.
    pub fn compare_exchange(self, pointer: Value, expected: Value, value: Value, scope: &str) -> Value {
        let atomic =
            build!(self, LLVMBuildAtomicCmpXchg(pointer.0, expected.0, value.0, RELAXED, RELAXED, 0));
        // SAFETY: it is a live atomic.
        unsafe { bridge::gpuSetSyncScope(atomic.0, bridge::Text::new(scope)) };
        self.extract(atomic, 0)
    }

    /// An `atomicrmw xchg` with the pointer, the order and the scope of a `cmpxchg`.
    pub fn exchange_like(self, like: Inst, value: Value) -> Value {
        assert!(like.opcode() == Opcode::AtomicCmpXchg);
        let atomic = self.atomic_update(AtomicRMWBinOp::Xchg, like.operand(0), value, "");
        // SAFETY: both are live atomics of those kinds.
        unsafe { bridge::gpuCopyOrder(atomic.0, like.value().0) };
        atomic
    }

    pub fn compare_floats(self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        self.editor.check_types(|| left.ty() == right.ty() && left.ty().scalar().is_float());
        build!(self, LLVMBuildFCmp(predicate.into(), left.0, right.0, UNNAMED))
    }

    pub fn switch(self, selector: Value, default: Block, cases: &[(Value, Block)]) -> Inst {
        assert!(cases.iter().all(|(label, _)| label.is_constant() && label.ty() == selector.ty()));
        let switch = build!(self, LLVMBuildSwitch(selector.0, default.raw(), cases.len() as u32));
        // SAFETY: it is a live switch, and each label is a constant of its type.
        cases.iter().for_each(|(label, target)| unsafe { LLVMAddCase(switch.0, label.0, target.raw()) });
        Inst::from_value(switch)
    }

    /// Calls an intrinsic whose one overloaded type is that of its first argument.
    pub fn intrinsic(self, name: &str, arguments: &[Value]) -> Value {
        self.call(self.editor.intrinsic(name, &[arguments[0].ty()]), arguments).value()
    }

    pub fn module(self) -> Module {
        self.editor.module()
    }
}
