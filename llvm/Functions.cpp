// LLVM's utilities that rework a whole function or remove a global. Unlike those of Edits.cpp,
// they free instructions at once.
#include "Bridge.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

extern "C" {

/// Hands `Take` each call that the callee's body brings along, in order.
bool gpuInline(LLVMValueRef Call, void *State, void (*Take)(void *State, LLVMValueRef Call)) {
  InlineFunctionInfo Info;
  if (!InlineFunction(*unwrap<CallBase>(Call), Info).isSuccess())
    return false;
  for (CallBase *Brought : Info.InlinedCallSites)
    Take(State, wrap(Brought));
  return true;
}

/// Runs SROA, on `optnone` functions too, and says whether it changed anything.
bool gpuPromoteSlots(FunctionAnalysisManager *Analyses, LLVMValueRef F) {
#if LLVM_VERSION_MAJOR >= 16
  SROAPass Pass(SROAOptions::PreserveCFG);
#else
  SROAPass Pass;
#endif
  PreservedAnalyses Preserved = Pass.run(function(F), *Analyses);
  Analyses->invalidate(function(F), Preserved);
  return !Preserved.areAllPreserved();
}

/// Turns each switch into branches, and removes dead blocks.
void gpuLowerSwitches(FunctionAnalysisManager *Analyses, LLVMValueRef F) {
  LowerSwitchPass().run(function(F), *Analyses);
  Analyses->invalidate(function(F), PreservedAnalyses::none());
  EliminateUnreachableBlocks(function(F));
}

/// Turns the constant expressions that use a global into instructions. LLVM 16 cannot.
void gpuExpandConstantUsers(LLVMValueRef G) {
#if LLVM_VERSION_MAJOR >= 17
  convertUsersOfConstantsToInstructions(unwrap<Constant>(G));
#endif
  unwrap<Constant>(G)->removeDeadConstantUsers();
}

/// Takes a function or a variable out of its module and cuts all its ties. gpuFree frees it later.
void gpuRetireGlobal(FunctionAnalysisManager *Analyses, LLVMValueRef G) {
  auto *Global = unwrap<GlobalValue>(G);
  if (auto *F = dyn_cast<Function>(Global)) {
    Analyses->clear(*F, F->getName());
    F->dropAllReferences();
  } else {
    cast<GlobalVariable>(Global)->dropAllReferences();
  }
  Global->removeDeadConstantUsers();
  if (!Global->use_empty())
    Global->replaceAllUsesWith(UndefValue::get(Global->getType()));
  Global->removeFromParent();
}

void gpuRemoveNamedMetadata(LLVMModuleRef M, GpuText Name) {
  if (NamedMDNode *Node = unwrap(M)->getNamedMetadata(Name.ref().str()))
    Node->eraseFromParent();
}
}
