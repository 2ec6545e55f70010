//! Reading functions.

use std::iter::successors;

use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::values::{AsValueRef, FunctionValue};

use super::{Block, Function, Inst, Metadata, Module, Type, Use, Value, bridge};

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
        assert!(self.value().is_in_module());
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

    pub fn insts(self) -> impl Iterator<Item = Inst> {
        self.blocks().flat_map(Block::insts)
    }

    /// The instructions that pass the test, as a copy, so that the caller may edit while it walks.
    pub fn insts_where(self, test: impl FnMut(&Inst) -> bool) -> Vec<Inst> {
        self.insts().filter(test).collect()
    }

    pub fn arguments(self) -> impl ExactSizeIterator<Item = Value> {
        // SAFETY: the function is live and has each of these arguments.
        (0..self.0.count_params()).map(move |index| Value(unsafe { LLVMGetParam(self.raw(), index) }))
    }

    pub fn name_starts_with(self, prefix: &str) -> bool {
        self.value().with_name(|name| name.starts_with(prefix.as_bytes()))
    }

    /// Whether it has a body that the linker cannot replace.
    pub fn is_final(self) -> bool {
        // SAFETY: the function is live.
        unsafe { bridge::gpuIsFinal(self.raw()) }
    }

    /// Whether other modules can call it.
    pub fn is_exported(self) -> bool {
        !self.value().is_internal()
    }

    pub fn calling_convention(self) -> u32 {
        self.0.get_call_conventions()
    }

    /// The value of a string attribute.
    pub fn attribute(self, key: &str) -> Option<String> {
        let attribute = self.0.get_string_attribute(AttributeLoc::Function, key)?;
        Some(attribute.get_string_value().to_string_lossy().into_owned())
    }

    pub fn metadata(self, kind: &str) -> Option<Metadata> {
        // SAFETY: the function is live.
        Metadata::new(unsafe { bridge::gpuGetMetadata(self.raw(), self.module().metadata_kind(kind).0) })
    }

    /// What the source calls it, such as `hlsl::dot`. `None` if its name is not mangled.
    pub fn demangled_name(self) -> Option<String> {
        // dxc mangles as Microsoft does: the name, its scopes from the innermost out, `@@`, and the type.
        if let Some(rest) = self.name().strip_prefix("\x01?") {
            let (path, _) = rest.split_once("@@").filter(|(path, _)| !path.contains('?'))?;
            return Some(path.rsplit('@').collect::<Vec<_>>().join("::"));
        }
        let mut text = String::new();
        bridge::gpuDemangledName(self, bridge::Sink::new(&mut text));
        (!text.is_empty()).then_some(text)
    }

    /// The parameter list in its mangled name, such as `(int, float)`; empty if there is none.
    pub fn demangled_parameters(self) -> String {
        let mut text = String::new();
        bridge::gpuDemangledParameters(self, bridge::Sink::new(&mut text));
        text
    }

    /// The calls that name it, through casts and aliases too.
    pub fn calls(self) -> Vec<Inst> {
        let mut calls = Vec::new();
        let mut names = vec![self.value()];
        while let Some(name) = names.pop() {
            let is_callee =
                |usage: &Use| usage.user.is_call() && usage.operand + 1 == usage.user.operand_count();
            calls.extend(name.uses().into_iter().filter(is_callee).map(|usage| usage.user));
            names.extend(name.users().into_iter().filter(|user| {
                user.is(LLVMIsAGlobalAlias) || (user.is_constant() && user.casts().count() > 1)
            }));
        }
        calls.retain(|call| call.callee() == Some(self));
        calls
    }

    /// Whether it has an attribute that every LLVM knows, such as `alwaysinline`.
    pub fn has_attribute(self, name: &str) -> bool {
        // SAFETY: the function is live.
        unsafe { bridge::gpuHasAttribute(self.raw(), bridge::Text::new(name)) }
    }

    /// Whether it is an intrinsic that can also be declared with this signature.
    pub fn has_overload(self, signature: Type) -> bool {
        // SAFETY: both are live, and the type is a function's.
        signature.is_function() && unsafe { bridge::gpuHasOverload(self.raw(), signature.0) }
    }
}
