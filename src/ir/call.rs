//! Reading calls.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMTypeRef;

use super::bridge::{self, Passing};
use super::{Function, Inst, Type, Value};

impl Passing {
    /// The type of the copy that the callee gets.
    pub fn by_value(&self) -> Option<Type> {
        (!self.by_value.is_null()).then_some(Type(self.by_value))
    }
}

impl Value {
    /// The attributes of a call's or a function's argument, or with `None` of its result.
    pub fn passing(self, argument: Option<usize>) -> Passing {
        let count = match self.as_inst() {
            Some(call) => call.is_call().then(|| call.argument_count()),
            None => self.as_function().map(|function| function.arguments().len()),
        };
        assert!(count.is_some_and(|count| argument.is_none_or(|index| index < count)));
        // SAFETY: it is a live call or function with that argument.
        unsafe { bridge::gpuPassing(self.0, argument.map_or(-1, |index| index as i32)) }
    }

    /// Calls `visit` with each type in a call's or a function's `byval`, `sret` and like attributes.
    pub fn visit_attribute_types(self, mut visit: impl FnMut(Type)) {
        self.map_attribute_types(&mut |ty| {
            visit(ty);
            ty
        });
    }

    pub(super) fn map_attribute_types(self, mut map: &mut dyn FnMut(Type) -> Type) {
        unsafe extern "C" fn each(state: *mut std::ffi::c_void, ty: LLVMTypeRef) -> LLVMTypeRef {
            // SAFETY: `state` is the address of `map`, which outlives the call below.
            (unsafe { &mut *state.cast::<&mut dyn FnMut(Type) -> Type>() })(Type(ty)).0
        }
        assert!(self.is(LLVMIsAFunction) || self.as_inst().is_some_and(Inst::is_call));
        // SAFETY: it is a live call or function, and `each` reads the state as what it is.
        unsafe { bridge::gpuMapTypeAttributes(self.0, (&raw mut map).cast(), each) }
    }
}

impl Inst {
    /// The function that a call names, through casts and aliases. `None` for any other instruction.
    pub fn callee(self) -> Option<Function> {
        bridge::gpuCallee(self)
    }

    /// Whether it calls a function whose name starts so.
    pub fn calls(self, prefix: &str) -> bool {
        self.callee().is_some_and(|callee| callee.name_starts_with(prefix))
    }

    pub fn argument_count(self) -> usize {
        // SAFETY: it is a live call.
        if self.is_call() { unsafe { LLVMGetNumArgOperands(self.raw()) as usize } } else { 0 }
    }

    pub fn argument(self, index: usize) -> Option<Value> {
        (index < self.argument_count()).then(|| self.operand(index))
    }

    pub fn has_convergent_attribute(self) -> bool {
        bridge::gpuIsConvergent(self)
    }

    /// The definition of the token in a call's `convergencectrl` bundle.
    pub fn convergence_token(self) -> Option<Self> {
        self.convergence_operand()?.as_inst()
    }

    pub fn is_must_tail_call(self) -> bool {
        bridge::gpuIsMustTail(self)
    }

    /// Whether nothing may be put before it. A cast may stand between such a call and its return.
    pub fn follows_must_tail_call(self) -> bool {
        std::iter::successors(self.previous(), |inst| inst.previous()).take(2).any(Self::is_must_tail_call)
    }

    pub fn arguments(self) -> impl Iterator<Item = Value> {
        self.operands().take(self.argument_count())
    }

    /// A call's arguments, or the operands of any other instruction.
    pub fn inputs(self) -> impl Iterator<Item = Value> {
        self.operands().take(if self.is_call() { self.argument_count() } else { self.operand_count() })
    }

    /// An argument that is an integer constant.
    pub fn integer_argument(self, index: usize) -> Option<u64> {
        self.argument(index)?.as_integer()
    }

    /// What a call calls, as it is written.
    pub fn called(self) -> Value {
        assert!(self.is_call());
        self.operand(self.operand_count() - 1)
    }

    pub fn calls_assembly(self) -> bool {
        self.is_call() && self.called().is(LLVMIsAInlineAsm)
    }

    /// Whether a call has an attribute: one that every LLVM knows, such as `nomerge`, or one of ours.
    pub fn has_attribute(self, name: &str) -> bool {
        // SAFETY: it is a live call.
        self.is_call() && unsafe { bridge::gpuHasAttribute(self.raw(), bridge::Text::new(name)) }
    }

    /// How many bytes a call promises behind the pointer that it returns; 0 if it makes no promise.
    pub fn dereferenceable_bytes(self) -> u64 {
        assert!(self.is_call());
        // SAFETY: it is a live call.
        unsafe { bridge::gpuDereferenceableBytes(self.raw()) }
    }

    /// The token in a call's `convergencectrl` bundle, which a broken optimization may have left `poison`.
    pub fn convergence_operand(self) -> Option<Value> {
        Value::new(bridge::gpuConvergenceToken(self))
    }
}
