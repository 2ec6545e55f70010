//! What it takes to make Vulkan's entry points, of a shader or of a kernel. Only a module pass may use this.

use std::ffi::CString;

use inkwell::llvm_sys::LLVMAtomicRMWBinOp;
use inkwell::llvm_sys::core::*;

use super::bridge::{self, List, Sink, Text, Values};
use super::{
    AtomicRMWBinOp, Editor, Function, Inst, Metadata, MetadataKind, Module, Opcode, Session, Type, Value,
};

impl Session {
    /// Gives bodies to those of the declarations that the bitcode at `path` defines. All of them are replaced.
    pub fn link(&self, path: &str, wanted: &[Function]) -> Result<(), String> {
        assert!(wanted.iter().all(|function| !function.is_defined() && function.value().is_in_module()));
        self.changed.set(true);
        let retired = &mut self.retired.borrow_mut();
        let mut problem = String::new();
        let sink = Sink::new(&mut problem);
        // SAFETY: the module and the declarations are live.
        unsafe {
            bridge::gpuLinkLibrary(
                self.module(),
                Text::new(path),
                List::new(wanted),
                Values::new(retired),
                sink,
            )
        };
        if problem.is_empty() { Ok(()) } else { Err(problem) }
    }

    /// Turns each `invoke` into a call, and removes dead blocks. All blocks of the function may be new afterwards.
    pub fn drop_unwinding(&self, function: Function) {
        self.changed.set(true);
        self.rework(function, bridge::gpuDropUnwinding)
    }

    /// Runs LLVM's scalarizer, on loads and stores too, with or without a mask. All blocks of the function may be new afterwards.
    pub fn scalarize(&self, function: Function) {
        self.changed.set(true);
        self.rework(function, bridge::gpuScalarize)
    }

    /// Moves the body and the name into a function without arguments or attributes, and removes the old one.
    pub fn drop_signature(&self, function: Function) -> Function {
        assert!(function.return_type().is_void() && function.arguments().all(|argument| !argument.is_used()));
        // SAFETY: the function is live, and its body needs nothing of its signature.
        let new = Function::new(unsafe { bridge::gpuMoveBody(function.raw()) }).expect("LLVM made it");
        self.remove_global(function.value());
        new
    }

    /// Replaces an alias by what it names.
    pub fn resolve_alias(&self, alias: Value) {
        let aliasee = alias.aliasee().expect("it is an alias");
        // SAFETY: both are live, and have one type.
        unsafe { LLVMReplaceAllUsesWith(alias.0, aliasee.0) };
        self.remove_global(alias);
    }

    /// Drops `noalias` from the function's arguments, and the metadata that inlining makes of it.
    pub fn drop_alias_promises(&self, function: Function) {
        (0..function.arguments().len())
            .for_each(|it| self.retype().drop_attribute(function.value(), it, "noalias"));
        let editor = self.edit(function);
        let kind = self.module().metadata_kind("noalias");
        function.insts().for_each(|inst| editor.set_metadata(inst, kind, None));
    }

    pub fn set_calling_convention(&self, function: Function, convention: u32) {
        self.changed.set(true);
        // SAFETY: the function is live.
        unsafe { LLVMSetFunctionCallConv(function.raw(), convention) }
    }

    /// The module's assembly, which was for the old target, goes.
    pub fn set_triple(&self, triple: &str) {
        let triple = CString::new(triple).expect("a triple holds no NUL");
        self.changed.set(true);
        // SAFETY: the module is live.
        unsafe {
            LLVMSetTarget(self.module().0, triple.as_ptr());
            LLVMSetModuleInlineAsm2(self.module().0, c"".as_ptr(), 0);
        }
    }

    /// LLVM adds a number if the name is taken.
    pub fn rename(&self, global: Value, name: &str) {
        self.changed.set(true);
        global.set_name(name);
    }

    fn add_global(&self, name: &str, ty: Type, space: u32) -> Value {
        // SAFETY: the module and the type are live.
        let variable =
            Value(unsafe { LLVMAddGlobalInAddressSpace(self.module().0, ty.0, c"".as_ptr(), space) });
        self.rename(variable, name);
        variable
    }

    /// Adds a variable that only this module sees.
    pub fn add_variable(&self, name: &str, initializer: Value, address_space: u32) -> Value {
        let variable = self.add_global(name, initializer.ty(), address_space);
        self.internalize(variable);
        self.set_initializer(variable, initializer);
        variable
    }

    /// Declares a variable that each invocation has its own copy of, and that the pipeline defines.
    pub fn add_stage_variable(&self, name: &str, ty: Type, address_space: u32, is_input: bool) -> Value {
        let variable = self.add_global(name, ty, address_space);
        // SAFETY: it is a live variable.
        unsafe {
            LLVMSetThreadLocal(variable.0, 1);
            LLVMSetGlobalConstant(variable.0, is_input.into());
            LLVMSetExternallyInitialized(variable.0, is_input.into());
        }
        self.externalize(variable);
        variable
    }

    pub fn set_variable_metadata(&self, variable: Value, kind: MetadataKind, node: Metadata) {
        assert!(variable.is_variable());
        self.changed.set(true);
        // SAFETY: the variable and the node are live.
        unsafe { LLVMGlobalSetMetadata(variable.0, kind.0, node.0) }
    }

    /// Adds a constant that holds the text and a NUL.
    pub fn add_text(&self, text: &str) -> Value {
        let byte = self.module().int_type(8);
        let letters: Vec<Value> =
            text.bytes().chain([0]).map(|letter| byte.constant(letter.into())).collect();
        self.add_constant(".str", byte.array_of(letters.len() as u64).aggregate(&letters))
    }

    pub fn add_constant(&self, name: &str, contents: Value) -> Value {
        let variable = self.add_variable(name, contents, 0);
        // SAFETY: it is a live variable.
        unsafe { LLVMSetGlobalConstant(variable.0, 1) };
        variable
    }
}

impl Editor<'_> {
    /// Replaces an `atomicrmw` or a `cmpxchg` by a load and a store.
    pub fn make_plain(&self, atomic: Inst) {
        assert!(matches!(atomic.opcode(), Opcode::AtomicRMW | Opcode::AtomicCmpXchg));
        // LLVM frees what it replaces, so it gets a copy.
        let copy = self.before(atomic).unnamed_copy(atomic);
        self.replace(atomic, copy.value());
        // SAFETY: it is a live atomic, and the only handle to it ends here.
        unsafe { bridge::gpuMakePlain(copy.raw()) }
    }

    pub fn set_scope(&self, atomic: Inst, scope: &str) {
        assert!(matches!(atomic.opcode(), Opcode::AtomicRMW | Opcode::AtomicCmpXchg));
        // SAFETY: it is a live atomic.
        unsafe { bridge::gpuSetSyncScope(atomic.raw(), Text::new(scope)) }
    }
}

impl Inst {
    /// The operation of an `atomicrmw`, if SPIR-V's core has an instruction for it.
    pub fn core_update(self) -> Option<AtomicRMWBinOp> {
        use LLVMAtomicRMWBinOp::*;
        // SAFETY: it is a live `atomicrmw`.
        let operation =
            (self.opcode() == Opcode::AtomicRMW).then(|| unsafe { LLVMGetAtomicRMWBinOp(self.raw()) })?;
        (operation != LLVMAtomicRMWBinOpNand && operation as u32 <= LLVMAtomicRMWBinOpUMin as u32)
            .then(|| operation.into())
    }

    /// Whether it is an atomic that orders other accesses too.
    pub fn is_ordering(self) -> bool {
        use inkwell::llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;
        // SAFETY: it is a live atomic of the kind that each getter takes.
        let order = || unsafe {
            if self.opcode() == Opcode::AtomicCmpXchg {
                LLVMGetCmpXchgSuccessOrdering(self.raw())
            } else {
                LLVMGetOrdering(self.raw())
            }
        };
        self.opcode() == Opcode::Fence
            || (self.is_atomic() && order() as u32 > LLVMAtomicOrderingMonotonic as u32)
    }
}

impl Value {
    /// An attribute of a call's or a function's argument, such as `align`. One that has no number gives 0.
    pub fn argument_attribute(self, argument: usize, name: &str) -> Option<u64> {
        assert!(self.as_function().is_some() || self.as_inst().is_some_and(Inst::is_call));
        let index = argument as u32 + 1;
        // SAFETY: it is a live function or call, and the pointer and length span `name`.
        unsafe {
            let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
            let attribute = match self.as_inst() {
                Some(_) => LLVMGetCallSiteEnumAttribute(self.0, index, kind),
                None => LLVMGetEnumAttributeAtIndex(self.0, index, kind),
            };
            (!attribute.is_null()).then(|| LLVMGetEnumAttributeValue(attribute))
        }
    }

    /// What it names, if it is an alias.
    pub fn aliasee(self) -> Option<Self> {
        // SAFETY: the value is live.
        unsafe { !LLVMIsAGlobalAlias(self.0).is_null() }.then(|| self.first_operand())
    }

    pub fn is_thread_local(self) -> bool {
        // SAFETY: it is a live variable.
        self.is_variable() && unsafe { LLVMIsThreadLocal(self.0) != 0 }
    }
}

impl Type {
    /// Whether it is a floating-point type other than `half`, `float` and `double`.
    pub fn is_odd_float(self) -> bool {
        use inkwell::llvm_sys::LLVMTypeKind::*;
        // SAFETY: the type is live.
        let kind = unsafe { LLVMGetTypeKind(self.0) };
        matches!(kind, LLVMBFloatTypeKind | LLVMX86_FP80TypeKind | LLVMFP128TypeKind | LLVMPPC_FP128TypeKind)
    }
}

impl Module {
    /// `target("name", types..., numbers...)`.
    pub fn target_type(self, name: &std::ffi::CStr, types: &[Type], numbers: &[u32]) -> Type {
        // SAFETY: the context and the types are live, `Type` is transparent, and LLVM only reads the arrays.
        Type(unsafe {
            LLVMTargetExtTypeInContext(
                self.context(),
                name.as_ptr(),
                types.as_ptr().cast_mut().cast(),
                types.len() as u32,
                numbers.as_ptr().cast_mut(),
                numbers.len() as u32,
            )
        })
    }
}
