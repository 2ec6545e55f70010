// Questions about IR that the C API cannot ask in every supported version.
#include "Bridge.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/ModuleSlotTracker.h"

using namespace llvm;

struct GpuSize {
  uint64_t Stored, Allocated, Alignment;
};

struct GpuPassing {
  bool NoCapture, ReadOnly, SignExtended;
  LLVMTypeRef ByValue;
};

/// Hands `Sink` one part of a function's mangled name, if it has one.
static void demangle(Function &F, char *(ItaniumPartialDemangler::*Part)(char *, size_t *) const,
                     GpuSink Sink) {
  std::string Name = F.getName().str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Name.c_str()))
    return;
  if (char *Text = (Demangler.*Part)(nullptr, nullptr)) {
    Sink(Text);
    std::free(Text);
  }
}

extern "C" {

bool gpuIsConvergent(LLVMValueRef V) {
  auto *Call = dyn_cast<CallBase>(unwrap(V));
  return Call && Call->isConvergent();
}

LLVMValueRef gpuConvergenceToken(LLVMValueRef V) {
  auto *Call = dyn_cast<CallBase>(unwrap(V));
  if (!Call || !Call->hasOperandBundles())
    return nullptr;
  auto Bundle = Call->getOperandBundle("convergencectrl");
  return Bundle && !Bundle->Inputs.empty() ? wrap(Bundle->Inputs[0].get()) : nullptr;
}

/// The function that a call names, through casts and aliases.
LLVMValueRef gpuCallee(LLVMValueRef V) {
  auto *Call = dyn_cast<CallBase>(unwrap(V));
  if (!Call)
    return nullptr;
  return wrap(dyn_cast<Function>(Call->getCalledOperand()->stripPointerCastsAndAliases()));
}

/// Of a call or a function.
bool gpuHasAttribute(LLVMValueRef V, GpuText Name) {
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name.ref());
  auto *Call = dyn_cast<CallBase>(unwrap(V));
  if (!Kind)
    return Call ? Call->hasFnAttr(Name.ref()) : function(V).hasFnAttribute(Name.ref());
  return Call ? Call->hasFnAttr(Kind) : function(V).hasFnAttribute(Kind);
}

/// How many bytes a call promises behind the pointer that it returns.
uint64_t gpuDereferenceableBytes(LLVMValueRef V) {
  return unwrap<CallBase>(V)->getRetDereferenceableBytes();
}

bool gpuIsAtomic(LLVMValueRef V) { return instruction(V)->isAtomic(); }

bool gpuIsMustTail(LLVMValueRef V) {
  auto *Call = dyn_cast<CallInst>(unwrap(V));
  return Call && Call->isMustTailCall();
}

LLVMValueRef gpuCaseLabel(LLVMValueRef V, unsigned Case) {
  return wrap((unwrap<SwitchInst>(V)->case_begin() + Case)->getCaseValue());
}

unsigned gpuOperandNumber(LLVMUseRef U) { return unwrap(U)->getOperandNo(); }

LLVMBasicBlockRef gpuAddressedBlock(LLVMValueRef V) {
  auto *Address = dyn_cast<BlockAddress>(unwrap(V));
  return Address ? wrap(Address->getBasicBlock()) : nullptr;
}

/// The name of a struct or of a target type, or nothing.
GpuText gpuTypeName(LLVMTypeRef T) {
#if LLVM_VERSION_MAJOR >= 16
  if (auto *Target = dyn_cast<TargetExtType>(unwrap(T)))
    return GpuText::of(Target->getName());
#endif
  auto *Struct = dyn_cast<StructType>(unwrap(T));
  return GpuText::of(Struct && Struct->hasName() ? Struct->getName() : "");
}

/// An integer parameter of a target type, or -1.
int64_t gpuTargetTypeParameter([[maybe_unused]] LLVMTypeRef T, [[maybe_unused]] unsigned Index) {
#if LLVM_VERSION_MAJOR >= 16
  auto *Target = dyn_cast<TargetExtType>(unwrap(T));
  if (Target && Index < Target->getNumIntParameters())
    return Target->getIntParameter(Index);
#endif
  return -1;
}

/// The count of a struct's fields, or of the elements of an array or a fixed vector.
uint64_t gpuMemberCount(LLVMTypeRef Ref) {
  Type *T = unwrap(Ref);
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    return Vector->getNumElements();
  return T->isArrayTy()    ? T->getArrayNumElements()
         : T->isStructTy() ? T->getStructNumElements()
                           : 0;
}

/// The alignment is 0 for a type without a fixed size.
GpuSize gpuSizeOf(LLVMModuleRef M, LLVMTypeRef Ref) {
  const DataLayout &Layout = unwrap(M)->getDataLayout();
  Type *T = unwrap(Ref);
  if (!T->isSized() || Layout.getTypeStoreSize(T).isScalable())
    return {};
  return {Layout.getTypeStoreSize(T), Layout.getTypeAllocSize(T),
          Layout.getABITypeAlign(T).value()};
}

LLVMValueRef gpuConstantMember(LLVMValueRef C, unsigned Index) {
  return wrap(unwrap<Constant>(C)->getAggregateElement(Index));
}

/// Whether the linker cannot replace the definition, and nothing can change a variable.
bool gpuIsFinal(LLVMValueRef V) {
  if (auto *Variable = dyn_cast<GlobalVariable>(unwrap(V)))
    return Variable->isConstant() && Variable->hasDefinitiveInitializer();
  return !unwrap<GlobalValue>(V)->isDeclaration() && !unwrap<GlobalValue>(V)->isInterposable();
}

/// How a call or a function passes an argument. Index -1 is the result.
GpuPassing gpuPassing(LLVMValueRef V, int Index) {
  if (auto *Call = dyn_cast<CallBase>(unwrap(V))) {
    if (Index < 0)
      return {false, false, Call->hasRetAttr(Attribute::SExt), nullptr};
    return {Call->doesNotCapture(Index), Call->onlyReadsMemory(Index) || Call->onlyReadsMemory(),
            Call->paramHasAttr(Index, Attribute::SExt), wrap(Call->getParamByValType(Index))};
  }
  Function &F = function(V);
  if (Index < 0)
    return {false, false, F.hasRetAttribute(Attribute::SExt), nullptr};
  return {false, false, F.hasParamAttribute(Index, Attribute::SExt),
          wrap(F.getParamByValType(Index))};
}

/// The parameter list in a function's mangled name, such as `(int, float)`, or nothing.
void gpuDemangledParameters(LLVMValueRef F, GpuSink Sink) {
  demangle(function(F), &ItaniumPartialDemangler::getFunctionParameters, Sink);
}

/// The qualified name in a function's mangled name, such as `hlsl::dot`, or nothing.
void gpuDemangledName(LLVMValueRef F, GpuSink Sink) {
  demangle(function(F), &ItaniumPartialDemangler::getFunctionName, Sink);
}

LLVMMetadataRef gpuGetMetadata(LLVMValueRef V, unsigned Kind) {
  auto *I = dyn_cast<Instruction>(unwrap(V));
  return wrap(I ? I->getMetadata(Kind) : function(V).getMetadata(Kind));
}

unsigned gpuMetadataSize(LLVMMetadataRef M) {
  auto *Node = dyn_cast<MDNode>(unwrap(M));
  return Node ? Node->getNumOperands() : 0;
}

LLVMMetadataRef gpuMetadataOperand(LLVMMetadataRef M, unsigned Index) {
  return wrap(unwrap<MDNode>(M)->getOperand(Index).get());
}

GpuText gpuMetadataText(LLVMMetadataRef M) {
  auto *Text = dyn_cast<MDString>(unwrap(M));
  return GpuText::of(Text ? Text->getString() : "");
}

LLVMValueRef gpuMetadataValue(LLVMMetadataRef M) {
  auto *Wrapper = dyn_cast<ValueAsMetadata>(unwrap(M));
  return Wrapper ? wrap(Wrapper->getValue()) : nullptr;
}

bool gpuHasGlobal(LLVMModuleRef M, GpuText Name) { return unwrap(M)->getNamedValue(Name.ref()); }

ModuleSlotTracker *gpuNewNamer(LLVMModuleRef M) { return new ModuleSlotTracker(unwrap(M), false); }

void gpuDeleteNamer(ModuleSlotTracker *Namer) { delete Namer; }

/// Prints a value as an operand: `%name`, `@global` or `i32 18`. It must be no unnamed local.
void gpuPrintOperand(ModuleSlotTracker *Namer, LLVMValueRef Ref, GpuSink Sink) {
  Value *V = unwrap(Ref);
  std::string Text;
  raw_string_ostream OS(Text);
  V->printAsOperand(OS, isa<Constant>(V) && !isa<GlobalValue>(V), *Namer);
  Sink(OS.str());
}
}
