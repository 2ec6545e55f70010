//! Reading a module, and making the types and constants of its context.

use std::ffi::{CStr, CString};
use std::iter::successors;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;

use super::bridge::{self, Text};
use super::{Function, Inst, Module, Opcode, Type, Value};

/// The major version of the LLVM that this plugin is built for.
pub const LLVM_VERSION: u32 = match u32::from_str_radix(env!("GPU_LEGALIZE_LLVM_MAJOR"), 10) {
    Ok(major) => major,
    Err(_) => panic!("build.rs sets a number"),
};

impl Module {
    pub fn raw(self) -> LLVMModuleRef {
        self.0
    }

    pub(super) fn context(self) -> LLVMContextRef {
        // SAFETY: the module is live.
        unsafe { LLVMGetModuleContext(self.0) }
    }

    pub fn data_layout(self) -> String {
        // SAFETY: the module is live, and its layout is a C string.
        unsafe { CStr::from_ptr(LLVMGetDataLayoutStr(self.0)) }.to_string_lossy().into_owned()
    }

    /// Whether the user has asked for debug information. Instructions may have source lines without that.
    pub fn emits_debug_info(self) -> bool {
        bridge::gpuEmitsDebugInfo(self)
    }

    pub fn triple(self) -> String {
        // SAFETY: the module is live, and its triple is a C string.
        unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }.to_string_lossy().into_owned()
    }

    pub fn functions(self) -> impl Iterator<Item = Function> {
        // SAFETY: the module is live.
        let first = Function::new(unsafe { LLVMGetFirstFunction(self.0) });
        successors(first, |function| function.0.get_next_function().map(Function))
    }

    pub fn function(self, name: &str) -> Option<Function> {
        let name = CString::new(name).ok()?;
        // SAFETY: the module is live.
        Function::new(unsafe { LLVMGetNamedFunction(self.0, name.as_ptr()) })
    }

    /// All instructions, as a copy, so that the caller may edit while it walks.
    pub fn insts(self) -> Vec<Inst> {
        self.functions().flat_map(Function::insts).collect()
    }

    /// The instructions that pass the test, as a copy.
    pub fn insts_where(self, test: impl FnMut(&Inst) -> bool) -> Vec<Inst> {
        self.functions().flat_map(Function::insts).filter(test).collect()
    }

    pub fn insts_of(self, opcode: Opcode) -> Vec<Inst> {
        self.insts_where(|inst| inst.opcode() == opcode)
    }

    pub fn definitions(self) -> impl Iterator<Item = Function> {
        self.functions().filter(|function| function.is_defined())
    }

    /// The calls of the functions whose names start so.
    pub fn calls_of(self, prefix: &str) -> Vec<Inst> {
        self.functions()
            .filter(|function| function.name_starts_with(prefix))
            .flat_map(Function::calls)
            .collect()
    }

    pub fn global(self, name: &str) -> Option<Value> {
        let name = CString::new(name).ok()?;
        // SAFETY: the module is live.
        Value::new(unsafe { LLVMGetNamedGlobal(self.0, name.as_ptr()) })
    }

    pub fn knows_intrinsic(self, name: &str) -> bool {
        // SAFETY: the pointer and length span `name`.
        unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) != 0 }
    }

    pub fn int_type(self, bits: u32) -> Type {
        // SAFETY: the context is live.
        Type(unsafe { LLVMIntTypeInContext(self.context(), bits) })
    }

    pub fn bool(self, value: bool) -> Value {
        self.int_type(1).constant(value.into())
    }

    pub fn i32(self, value: u32) -> Value {
        self.int_type(32).constant(value.into())
    }

    /// `half`, `float` or `double`.
    pub fn float_of_width(self, bits: u32) -> Type {
        // SAFETY: the context is live.
        unsafe {
            match bits {
                16 => Type(LLVMHalfTypeInContext(self.context())),
                64 => Type(LLVMDoubleTypeInContext(self.context())),
                _ => Type(LLVMFloatTypeInContext(self.context())),
            }
        }
    }

    pub fn void_type(self) -> Type {
        // SAFETY: the context is live.
        Type(unsafe { LLVMVoidTypeInContext(self.context()) })
    }

    /// An identified struct that has no name and no fields yet.
    pub fn new_struct(self) -> Type {
        // SAFETY: the context is live.
        Type(unsafe { LLVMStructCreateNamed(self.context(), c"".as_ptr()) })
    }

    /// Whether a function of this name and type exists or can be declared.
    pub fn can_declare(self, name: &str, signature: Type) -> bool {
        match self.function(name) {
            Some(function) => function.signature() == signature,
            None => !bridge::gpuHasGlobal(self, Text::new(name)),
        }
    }

    /// A literal struct. A packed one has no padding between its fields.
    pub fn struct_type(self, fields: &[Type], packed: bool) -> Type {
        let raw = fields.as_ptr().cast_mut().cast();
        let count = fields.len() as u32;
        // SAFETY: the context is live, and `Type` is transparent over pointers that LLVM only reads.
        Type(unsafe { LLVMStructTypeInContext(self.context(), raw, count, packed.into()) })
    }
}
