// Questions about IR that the C API cannot ask in every supported version.
#include "Bridge.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/ModuleSlotTracker.h"

using namespace llvm;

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

LLVMMetadataRef gpuGetMetadata(LLVMValueRef I, unsigned Kind) {
  return wrap(instruction(I)->getMetadata(Kind));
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

ModuleSlotTracker *gpuNewNamer(LLVMModuleRef M) { return new ModuleSlotTracker(unwrap(M), false); }

void gpuDeleteNamer(ModuleSlotTracker *Namer) { delete Namer; }

/// Prints a value as an operand: `%name`, `%7`, `@global` or `i32 18`.
void gpuPrintOperand(ModuleSlotTracker *Namer, LLVMValueRef Ref, GpuSink Sink) {
  Value *V = unwrap(Ref);
  if (auto *I = dyn_cast<Instruction>(V))
    Namer->incorporateFunction(*I->getFunction());
  else if (auto *Block = dyn_cast<BasicBlock>(V))
    Namer->incorporateFunction(*Block->getParent());
  else if (auto *Arg = dyn_cast<Argument>(V))
    Namer->incorporateFunction(*Arg->getParent());
  std::string Text;
  raw_string_ostream OS(Text);
  V->printAsOperand(OS, isa<Constant>(V) && !isa<GlobalValue>(V), *Namer);
  Sink(OS.str());
}
}
