//! Declarations of the C++ bridge. Each function is described where `llvm/` defines it.
//!
//! A function is `safe` if it takes any live handle, as [each handle is](super).

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::marker::PhantomData;

use inkwell::llvm_sys::prelude::*;

use super::entities::{Block, Function, Inst, Metadata, Module, Type, Value};

/// What attributes say about an argument or a result.
#[repr(C)]
pub struct Passing {
    /// The callee keeps no copy of the pointer. Only calls say this.
    pub no_capture: bool,
    /// The callee does not write through the pointer. Only calls say this.
    pub read_only: bool,
    pub sign_extended: bool,
    pub(super) by_value: LLVMTypeRef,
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Size {
    /// What a load or a store touches.
    pub stored: u64,
    /// The distance between two in an array.
    pub allocated: u64,
    pub alignment: u64,
}

/// The integers from `least` to `most`, both included.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Interval {
    pub least: i64,
    pub most: i64,
}

/// Which of `-pass-remarks`, `-pass-remarks-missed` and `-pass-remarks-analysis` shows a remark.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Remark {
    Passed,
    Missed,
    Analysis,
}

/// Where passes join the host's default pipelines.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum ExtensionPoint {
    Start,
    /// Between the passes that simplify and those that tune for the target. LLVM 14 has no such point.
    Middle,
    End,
}

/// What a function does to memory.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    None,
    Reads,
    Any,
}

/// Borrowed items that cross the bridge.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct List<'a, T = Value> {
    data: *const T,
    size: usize,
    borrow: PhantomData<&'a [T]>,
}

pub type Text<'a> = List<'a, u8>;

impl<'a, T> List<'a, T> {
    pub fn new(items: &'a (impl AsRef<[T]> + ?Sized)) -> Self {
        Self { data: items.as_ref().as_ptr(), size: items.as_ref().len(), borrow: PhantomData }
    }
}

impl<'a> Text<'a> {
    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: a `Text` spans `size` bytes that outlive `'a`.
        unsafe { bytes(self.data.cast(), self.size) }
    }
}

/// # Safety
/// `data` spans `size` bytes that outlive `'a`, or `size` is 0.
pub(super) unsafe fn bytes<'a>(data: *const c_char, size: usize) -> &'a [u8] {
    // SAFETY: the caller's promise; LLVM gives null for empty text, which a slice may not hold.
    if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data.cast(), size) } }
}

/// Appends what the bridge has made to a buffer.
#[repr(C)]
pub struct Sink<'a, Buffer = String> {
    buffer: &'a mut Buffer,
    take: extern "C" fn(&mut Buffer, Text),
}

impl<'a> Sink<'a> {
    pub fn new(string: &'a mut String) -> Self {
        extern "C" fn take(string: &mut String, text: Text) {
            string.push_str(&String::from_utf8_lossy(text.bytes()));
        }
        Self { buffer: string, take }
    }
}

#[cfg(with_vulkan)]
impl<'a> Sink<'a, Vec<u8>> {
    pub fn of_bytes(bytes: &'a mut Vec<u8>) -> Self {
        extern "C" fn take(bytes: &mut Vec<u8>, text: Text) {
            bytes.extend(text.bytes());
        }
        Self { buffer: bytes, take }
    }
}

/// Collects the values that the bridge hands over.
#[repr(C)]
pub struct Values<'a> {
    list: &'a mut Vec<Value>,
    take: extern "C" fn(&mut Vec<Value>, Value),
}

impl<'a> Values<'a> {
    pub fn new(list: &'a mut Vec<Value>) -> Self {
        extern "C" fn take(list: &mut Vec<Value>, value: Value) {
            list.push(value);
        }
        Self { list, take }
    }
}

/// Adds the pass that the text names to a manager, of modules or else of functions, if it is one of ours.
pub type Parser = unsafe extern "C" fn(Text, manager: *mut c_void, of_module: bool) -> bool;

#[repr(C)]
pub struct Pass<'a> {
    pub name: Text<'static>,
    pub pipeline: Text<'a>,
    pub on_module: bool,
    pub state: *mut c_void,
    pub run: unsafe extern "C" fn(
        state: *mut c_void,
        unit: *mut c_void,
        analyses: *mut c_void,
        module_analyses: *mut c_void,
    ) -> bool,
    pub drop: unsafe extern "C" fn(state: *mut c_void),
}

#[repr(C)]
pub struct Query {
    pub analyses: *mut c_void,
    pub function: LLVMValueRef,
    pub blocks: *const LLVMBasicBlockRef,
    pub count: usize,
}

/// `GpuSource` in Clang.cpp.
#[cfg(with_vulkan)]
#[repr(C)]
pub struct ParsedSource {
    pub declarations: *const usize,
    pub count: usize,
    pub ignored: *const usize,
    pub ignored_count: usize,
    pub has_matrix_pragma: [bool; 2],
}

#[allow(improper_ctypes, reason = "C++ only hands a sink's string back to Rust")]
unsafe extern "C" {
    // Passes.cpp
    pub fn gpuAddToFunctionManager(manager: *mut c_void, pass: Pass);
    pub fn gpuAddToModuleManager(manager: *mut c_void, pass: Pass);
    pub fn gpuRunStep(module: LLVMModuleRef, module_analyses: *mut c_void, pass: Pass);
    pub fn gpuExtendDefaultPipelines(builder: *mut c_void, pipeline: Text, point: ExtensionPoint);
    #[cfg(with_vulkan)]
    pub fn gpuRegisterVeto(builder: *mut c_void, skips: unsafe extern "C" fn(Text, *mut c_void) -> bool);
    pub fn gpuHostVersion() -> c_uint;
    pub fn gpuRegisterName(builder: *mut c_void, name: Text);
    pub fn gpuRegisterNestingParser(builder: *mut c_void, refuse: Parser);
    #[cfg(not(with_llvm_plugin))]
    pub fn gpuRegisterParser(builder: *mut c_void, parse: Parser);

    // Analyses.cpp
    pub fn gpuDominators(query: Query, out: *mut LLVMBasicBlockRef);
    pub fn gpuPostDominators(query: Query, out: *mut LLVMBasicBlockRef);
    pub fn gpuEnclosingLoops(query: Query, out: *mut LLVMBasicBlockRef);
    pub fn gpuCycleHeaders(query: Query, out: *mut LLVMBasicBlockRef);
    pub fn gpuOutermostCycles(query: Query, out: *mut LLVMBasicBlockRef);
    pub fn gpuInvalidate(analyses: *mut c_void, function: LLVMValueRef);

    // Assumptions.cpp
    pub fn gpuDropAssumptions(inst_or_function: LLVMValueRef) -> bool;
    pub(super) safe fn gpuSetMemory(function: Function, memory: Memory);
    pub fn gpuRemoveAttribute(call_or_function: LLVMValueRef, name: Text);
    pub fn gpuCopyOrder(to: LLVMValueRef, from: LLVMValueRef);
    pub fn gpuSetSyncScope(atomic: LLVMValueRef, name: Text);

    // Diagnostics.cpp
    pub(super) safe fn gpuSourceFile(at: Inst, sink: Sink) -> u32;
    pub(super) safe fn gpuEmitsDebugInfo(module: Module) -> bool;
    pub(super) safe fn gpuSourceLine(at: Inst) -> u32;
    pub fn gpuModuleError(module: LLVMModuleRef, message: Text);
    pub fn gpuModuleWarning(module: LLVMModuleRef, message: Text);
    pub fn gpuDiagnose(at: LLVMValueRef, message: Text, is_error: bool);
    pub fn gpuRemarksEnabled(module: LLVMModuleRef, pass: *const c_char) -> bool;
    pub fn gpuRemark(kind: Remark, pass: *const c_char, name: Text, at: LLVMValueRef, message: Text);

    // Queries.cpp
    pub(super) safe fn gpuIsConvergent(inst: Inst) -> bool;
    pub(super) safe fn gpuConvergenceToken(inst: Inst) -> LLVMValueRef;
    pub(super) safe fn gpuCallee(inst: Inst) -> Option<Function>;
    pub fn gpuHasAttribute(call_or_function: LLVMValueRef, name: Text) -> bool;
    pub fn gpuDereferenceableBytes(call: LLVMValueRef) -> u64;
    pub(super) safe fn gpuIsAtomic(inst: Inst) -> bool;
    pub(super) safe fn gpuIsMustTail(inst: Inst) -> bool;
    pub fn gpuCaseLabel(switch: LLVMValueRef, case: c_uint) -> LLVMValueRef;
    pub fn gpuOperandNumber(usage: LLVMUseRef) -> c_uint;
    pub(super) safe fn gpuAddressedBlock(value: Value) -> Option<Block>;
    pub(super) safe fn gpuTypeName(ty: Type) -> Text<'static>;
    pub(super) safe fn gpuTargetTypeParameter(ty: Type, index: c_uint) -> i64;
    pub(super) safe fn gpuMemberCount(ty: Type) -> u64;
    pub(super) safe fn gpuSizeOf(module: Module, ty: Type) -> Size;
    pub fn gpuConstantMember(constant: LLVMValueRef, index: c_uint) -> LLVMValueRef;
    pub fn gpuIsFinal(global: LLVMValueRef) -> bool;
    pub(super) fn gpuPassing(call_or_function: LLVMValueRef, index: c_int) -> Passing;
    pub(super) safe fn gpuDemangledParameters(function: Function, sink: Sink);
    pub(super) safe fn gpuDemangledName(function: Function, sink: Sink);
    pub fn gpuGetMetadata(inst_or_function: LLVMValueRef, kind: c_uint) -> LLVMMetadataRef;
    pub(super) safe fn gpuMetadataSize(node: Metadata) -> c_uint;
    pub fn gpuMetadataOperand(node: LLVMMetadataRef, index: c_uint) -> LLVMMetadataRef;
    pub(super) safe fn gpuMetadataText(node: Metadata) -> Text<'static>;
    pub(super) safe fn gpuMetadataValue(node: Metadata) -> LLVMValueRef;
    pub(super) safe fn gpuHasGlobal(module: Module, name: Text) -> bool;
    pub fn gpuNewNamer(module: LLVMModuleRef) -> *mut c_void;
    pub fn gpuDeleteNamer(namer: *mut c_void);
    pub fn gpuPrintOperand(namer: *mut c_void, value: LLVMValueRef, sink: Sink);

    // Edits.cpp
    pub fn gpuRetire(inst: LLVMValueRef);
    pub fn gpuRetireBlock(block: LLVMBasicBlockRef);
    pub fn gpuFree(value: LLVMValueRef);
    pub fn gpuSplitBlock(before: LLVMValueRef, name: Text) -> LLVMBasicBlockRef;
    pub fn gpuMoveIntoPredecessor(block: LLVMBasicBlockRef);
    pub fn gpuSetIncomingBlock(phi: Inst, index: u32, from: Block);
    pub fn gpuSetIncoming(phi: Inst, values: List, blocks: List<Block>);
    pub fn gpuPermuteCases(switch: LLVMValueRef, order: *const c_uint);
    pub fn gpuSetMetadata(inst: LLVMValueRef, kind: c_uint, node: LLVMMetadataRef);
    pub(super) safe fn gpuSetLoopProperty(terminator: Inst, replaced: Text, name: Text);
    pub(super) safe fn gpuCopyMetadata(to: Inst, from: Inst);
    pub fn gpuMoveToStart(inst: LLVMValueRef);
    pub(super) safe fn gpuTakeName(to: Value, from: Value);
    pub fn gpuInsertPhi(block: Block, ty: Type, edges: c_uint, name: *const c_char) -> Inst;
    pub fn gpuSplitPredecessors(block: Block, from: List<Block>, suffix: *const c_char) -> Option<Block>;
    pub fn gpuDescribeStores(slot: Inst, stores: List<Inst>, obsolete: Values);
    pub fn gpuBuildCall(at: LLVMBuilderRef, callee: Function, arguments: List, token: Option<Inst>) -> Inst;
    pub fn gpuAddAttribute(call_or_function: LLVMValueRef, name: Text);

    // Values.cpp
    pub fn gpuRangeAt(analyses: *mut c_void, value: LLVMValueRef, at: LLVMValueRef) -> Interval;
    pub fn gpuTrailingZeros(module: LLVMModuleRef, value: LLVMValueRef) -> c_uint;
    pub(super) safe fn gpuUnderlyingObject(value: Value) -> Value;
    pub(super) safe fn gpuNeverWraps(inst: Inst) -> bool;
    pub(super) safe fn gpuIsRemovable(inst: Inst) -> bool;
    pub(super) safe fn gpuMayWrite(inst: Inst) -> bool;
    pub fn gpuSimplify(inst: LLVMValueRef) -> LLVMValueRef;
    pub fn gpuReadConstant(module: Module, constant: Value, ty: Type, offset: u64) -> LLVMValueRef;

    // Builds.cpp
    pub fn gpuHasOverload(intrinsic: LLVMValueRef, signature: LLVMTypeRef) -> bool;
    pub fn gpuDeclareOverload(intrinsic: LLVMValueRef, signature: LLVMTypeRef) -> LLVMValueRef;
    pub fn gpuSetCallee(call: LLVMValueRef, callee: LLVMValueRef);
    pub fn gpuBuildAccessChain(at: LLVMBuilderRef, ty: Type, base: Value, indices: List) -> Value;
    pub fn gpuBuildWithToken(at: LLVMBuilderRef, call: Inst, token: Option<Inst>) -> Inst;

    // Functions.cpp
    pub fn gpuInline(call: LLVMValueRef, calls: Values) -> bool;
    pub fn gpuLowerSwitches(analyses: *mut c_void, function: LLVMValueRef, retired: Values);
    pub fn gpuPromoteSlots(analyses: *mut c_void, function: LLVMValueRef, retired: Values) -> bool;
    pub fn gpuPromoteWholeSlots(analyses: *mut c_void, function: LLVMValueRef, retired: Values) -> bool;
    pub fn gpuSetMetadataOperand(node: LLVMMetadataRef, index: c_uint, constant: LLVMValueRef);
    pub fn gpuExpandConstantUsers(global: LLVMValueRef);
    pub fn gpuRetireGlobal(analyses: *mut c_void, global: LLVMValueRef, retired: Values);
    pub(super) safe fn gpuRemoveNamedMetadata(module: Module, name: Text);

    // Retype.cpp
    pub fn gpuWithTypeParameter(ty: LLVMTypeRef, parameter: LLVMTypeRef) -> LLVMTypeRef;
    pub fn gpuWithSubtypes(ty: Type, subtypes: List<Type>) -> Type;
    pub(super) safe fn gpuArrayOf(element: Type, count: u64) -> Type;
    pub fn gpuRenameStruct(ty: LLVMTypeRef, name: Text);
    pub fn gpuSetType(value: LLVMValueRef, ty: LLVMTypeRef);
    pub fn gpuSetInnerType(value: LLVMValueRef, ty: LLVMTypeRef);
    pub fn gpuMapTypeAttributes(
        call_or_function: LLVMValueRef,
        state: *mut c_void,
        map: unsafe extern "C" fn(*mut c_void, LLVMTypeRef) -> LLVMTypeRef,
    );
    pub fn gpuWidenRange(value: LLVMValueRef, index: c_int, bits: c_uint, signed: bool);
    pub fn gpuDropAttribute(call_or_function: LLVMValueRef, index: c_uint, name: Text);
    pub fn gpuDropUnfitAttributes(call_or_function: LLVMValueRef, old: LLVMTypeRef, new: LLVMTypeRef);
    pub fn gpuRebuildConstant(like: Value, ty: Type, inner: LLVMTypeRef, operands: List) -> Value;
    pub fn gpuWidenConstant(module: Module, constant: Value, ty: Type, signed: bool) -> LLVMValueRef;
    pub fn gpuReplaceInMetadata(old: LLVMValueRef, new: LLVMValueRef);
    pub fn gpuDestroyIfUnused(constant: LLVMValueRef);
}

#[cfg(with_vulkan)]
#[allow(improper_ctypes, reason = "C++ only hands a sink's buffer back to Rust")]
unsafe extern "C" {
    // Preprocess.cpp
    pub fn gpuWaitForSource();

    // Clang.cpp
    pub fn gpuRegisterSourceReader(read: unsafe extern "C" fn(&ParsedSource));
    pub fn gpuDumpDeclaration(declaration: usize, sink: Sink);
    pub fn gpuDumpTypeOf(declaration: usize, sink: Sink);
    pub fn gpuWidthOfType(declaration: usize, ty: usize) -> u64;

    // CodeGen.cpp
    pub(super) safe fn gpuHasErrors(module: Module) -> bool;
    pub fn gpuRunAlone(module: LLVMModuleRef, pass: Pass);
    pub fn gpuDisableOptimization(machine: *mut c_void);
    pub fn gpuCommandLine(machine: *mut c_void) -> Text<'static>;
    pub fn gpuEmitObject(
        module: LLVMModuleRef,
        machine: *mut c_void,
        structurizes: bool,
        sink: Sink<Vec<u8>>,
    ) -> bool;
    pub fn gpuWrite(stream: *mut c_void, bytes: Text);
    // Functions.cpp
    pub fn gpuDropUnwinding(analyses: *mut c_void, function: LLVMValueRef, retired: Values);
    pub fn gpuScalarize(analyses: *mut c_void, function: LLVMValueRef, retired: Values);
    pub fn gpuMoveBody(function: LLVMValueRef) -> LLVMValueRef;
    pub fn gpuMakePlain(atomic: LLVMValueRef);

    // Library.cpp
    pub fn gpuLinkLibrary(module: Module, path: Text, wanted: List<Function>, retired: Values, problem: Sink);
}
