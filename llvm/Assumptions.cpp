// Edits of what the optimizer may assume about an instruction or a function.
#include "Bridge.h"

#include "llvm/IR/Operator.h"

using namespace llvm;

enum class GpuMemory { None, Reads, Any };

extern "C" {

/// Drops all that makes a result poison or a call undefined: `nsw`, `inbounds`, the fast-math
/// flags, `noundef` and `nofpclass`. Returns whether there was any.
bool gpuDropAssumptions(LLVMValueRef Ref) {
  Value *V = unwrap(Ref);
  bool Changed = false;
  auto Stripped = [&](AttributeList List) {
    AttributeList Old = List;
    for (StringRef Name : {"noundef", "nofpclass"})
      if (Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name))
        for (unsigned Index : Old.indexes())
          List = List.removeAttributeAtIndex(V->getContext(), Index, Kind);
    Changed |= List != Old;
    return List;
  };
  if (auto *F = dyn_cast<Function>(V)) {
    F->setAttributes(Stripped(F->getAttributes()));
    return Changed;
  }
  if (auto *Call = dyn_cast<CallBase>(V))
    Call->setAttributes(Stripped(Call->getAttributes()));
  auto *I = cast<Instruction>(V);
  if (isa<FPMathOperator>(I)) {
    Changed |= I->getFastMathFlags().any();
    I->copyFastMathFlags(FastMathFlags());
  }
  Changed |= I->hasPoisonGeneratingFlags();
  I->dropPoisonGeneratingFlags();
  return Changed;
}

/// Says what a function does to memory. One that writes none may be removed if nothing uses it.
void gpuSetMemory(LLVMValueRef Ref, GpuMemory Memory) {
  Function &F = function(Ref);
  if (Memory == GpuMemory::Any)
    return;
  F.setWillReturn();
  Memory == GpuMemory::None ? F.setDoesNotAccessMemory() : F.setOnlyReadsMemory();
}

void gpuRemoveAttribute(LLVMValueRef CallOrFunction, GpuText Name) {
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name.ref());
  if (auto *Call = dyn_cast<CallBase>(unwrap(CallOrFunction)))
    Call->removeFnAttr(Kind);
  else
    function(CallOrFunction).removeFnAttr(Kind);
}

/// Gives an `atomicrmw` the order and the scope of a `cmpxchg`.
void gpuCopyOrder(LLVMValueRef To, LLVMValueRef From) {
  auto *Exchange = unwrap<AtomicCmpXchgInst>(From);
  unwrap<AtomicRMWInst>(To)->setOrdering(Exchange->getMergedOrdering());
  unwrap<AtomicRMWInst>(To)->setSyncScopeID(Exchange->getSyncScopeID());
}

void gpuSetSyncScope(LLVMValueRef Atomic, GpuText Name) {
  SyncScope::ID Scope = unwrap(Atomic)->getContext().getOrInsertSyncScopeID(Name.ref());
  if (auto *Update = dyn_cast<AtomicRMWInst>(unwrap(Atomic)))
    Update->setSyncScopeID(Scope);
  else
    unwrap<AtomicCmpXchgInst>(Atomic)->setSyncScopeID(Scope);
}
}
