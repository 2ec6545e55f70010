// LLVM's utilities that rework a whole function or remove a global.
//
// Those utilities free instructions at once, while a pass may still hold handles to them. So each
// gets only copies, which no pass has seen, and the originals are retired as in Edits.cpp.
#include "Bridge.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Transforms/Utils/LowerAtomic.h"
#endif

using namespace llvm;

namespace {

void retireBody(Function &F, GpuValues Retired) {
  for (BasicBlock &Block : F)
    Block.dropAllReferences();
  for (BasicBlock &Block : make_early_inc_range(F)) {
    gpuRetireBlock(wrap(&Block));
    Retired(&Block);
  }
}

/// Runs `Edit` on a copy of the body. If that returns true, the copy takes the body's place.
bool editCopy(FunctionAnalysisManager &Analyses, Function &F, GpuValues Retired,
              function_ref<bool(Function &)> Edit) {
  Function *Copy = Function::Create(F.getFunctionType(), GlobalValue::ExternalLinkage,
                                    F.getAddressSpace(), "", F.getParent());
  Copy->copyAttributesFrom(&F);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
  for (Argument &A : F.args())
    Copies[&A] = Copy->getArg(A.getArgNo());
  for (BasicBlock &Block : F) {
    Copies[&Block] = Blocks.emplace_back(CloneBasicBlock(&Block, Copies, "", Copy));
    if (BlockAddress *Address = BlockAddress::lookup(&Block))
      Copies[Address] = Address;
  }
  remapInstructionsInBlocks(Blocks, Copies);

  bool Changed = Edit(*Copy);
  Analyses.clear(*Copy, "");
  if (Changed) {
    std::vector<std::pair<BasicBlock *, Value *>> Addressed;
    for (BasicBlock &Block : F)
      if (Block.hasAddressTaken() && Copies.lookup(&Block))
        Addressed.emplace_back(&Block, Copies.lookup(&Block));
    Copies.clear();
    retireBody(F, Retired);
    for (Argument &A : F.args())
      Copy->getArg(A.getArgNo())->replaceAllUsesWith(&A);
    for (BasicBlock &Block : make_early_inc_range(*Copy)) {
      Block.removeFromParent();
      Block.insertInto(&F);
    }
    for (auto [Old, New] : Addressed)
      Old->replaceUsesWithIf(New, [](Use &) { return true; });
    Analyses.invalidate(F, PreservedAnalyses::none());
  }
  Copy->eraseFromParent();
  return Changed;
}

} // namespace

/// For each slot that is stored twice, SROA walks all the blocks that those stores dominate. In a
/// function of more blocks than this, that is most of its time.
constexpr size_t ManyBlocks = 256;

/// Promotes the slots that are only loaded and stored whole, and that no debugger looks for. The
/// time for each is in step with its live range. Returns whether there were any.
static bool promoteByLiveRange(Function &F, DominatorTree &Dominators) {
  SmallVector<AllocaInst *> StoredOnce, StoredOften;
  auto IsStore = [](User *U) { return isa<StoreInst>(U); };
  auto IsPlain = [](User *U) {
    return isa<LoadInst, StoreInst>(U) || cast<Instruction>(U)->isLifetimeStartOrEnd();
  };
  for (Instruction &I : F.getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I))
      if (Slot->getAllocatedType()->isSingleValueType() && !Slot->isUsedByMetadata() &&
          isAllocaPromotable(Slot) && all_of(Slot->users(), IsPlain))
        (count_if(Slot->users(), IsStore) > 1 ? StoredOften : StoredOnce).push_back(Slot);
  for (AllocaInst *Slot : StoredOften) {
    // A fresh slot holds undef. The updater would take it for poison, which a mask does not clear.
    IRBuilder<>(Slot->getNextNode()).CreateStore(UndefValue::get(Slot->getAllocatedType()), Slot);
    SmallVector<Instruction *> Accesses;
    for (User *U : make_early_inc_range(Slot->users()))
      if (isa<LoadInst, StoreInst>(U))
        Accesses.push_back(cast<Instruction>(U));
      else
        cast<Instruction>(U)->eraseFromParent();
    SSAUpdater Updater;
    LoadAndStorePromoter(Accesses, Updater, Slot->getName()).run(Accesses);
    Slot->eraseFromParent();
  }
  PromoteMemToReg(StoredOnce, Dominators);
  return !StoredOnce.empty() || !StoredOften.empty();
}

extern "C" {

/// Frees the call, and hands over those that the callee's body brings along, in order.
bool gpuInline(LLVMValueRef Call, GpuValues Calls) {
  InlineFunctionInfo Info;
  if (!InlineFunction(*unwrap<CallBase>(Call), Info).isSuccess())
    return false;
  for (CallBase *Brought : Info.InlinedCallSites)
    Calls(Brought);
  return true;
}

/// Runs SROA, on `optnone` functions too, and returns whether it changed anything.
bool gpuPromoteSlots(FunctionAnalysisManager *Analyses, LLVMValueRef F, GpuValues Retired) {
#if LLVM_VERSION_MAJOR >= 16
  SROAPass Pass(SROAOptions::PreserveCFG);
#else
  SROAPass Pass;
#endif
  return editCopy(*Analyses, function(F), Retired, [&](Function &Copy) {
    bool Changed = false;
    while (Copy.size() > ManyBlocks &&
           promoteByLiveRange(Copy, Analyses->getResult<DominatorTreeAnalysis>(Copy)))
      Changed = true;
    return !Pass.run(Copy, *Analyses).areAllPreserved() || Changed;
  });
}

bool gpuPromoteWholeSlots(FunctionAnalysisManager *Analyses, LLVMValueRef F, GpuValues Retired) {
  return editCopy(*Analyses, function(F), Retired, [&](Function &Copy) {
    return !PromotePass().run(Copy, *Analyses).areAllPreserved();
  });
}

/// Turns each switch into branches, and removes dead blocks.
void gpuLowerSwitches(FunctionAnalysisManager *Analyses, LLVMValueRef F, GpuValues Retired) {
  editCopy(*Analyses, function(F), Retired, [&](Function &Copy) {
    bool HadSwitches = !LowerSwitchPass().run(Copy, *Analyses).areAllPreserved();
    return EliminateUnreachableBlocks(Copy) || HadSwitches;
  });
}

#if LLVM_VERSION_MAJOR >= 22
/// Turns each invoke into a call, and removes dead blocks.
void gpuDropUnwinding(FunctionAnalysisManager *Analyses, LLVMValueRef F, GpuValues Retired) {
  editCopy(*Analyses, function(F), Retired, [&](Function &Copy) {
    for (BasicBlock &Block : Copy)
      if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
        changeToCall(Invoke);
    EliminateUnreachableBlocks(Copy);
    return true;
  });
  function(F).setPersonalityFn(nullptr);
}

void gpuScalarize(FunctionAnalysisManager *Analyses, LLVMValueRef F, GpuValues Retired) {
  ScalarizerPass Pass;
  Pass.setScalarizeLoadStore(true);
  editCopy(*Analyses, function(F), Retired, [&](Function &Copy) {
    PreservedAnalyses Kept = ScalarizeMaskedMemIntrinPass().run(Copy, *Analyses);
    Analyses->invalidate(Copy, Kept);
    Kept.intersect(Pass.run(Copy, *Analyses));
    return !Kept.areAllPreserved();
  });
}

/// Gives a new `void ()` function the body, the name and the debug information of this one.
LLVMValueRef gpuMoveBody(LLVMValueRef F) {
  Function &Old = function(F);
  Function *New = Function::Create(FunctionType::get(Old.getReturnType(), /*isVarArg=*/false),
                                   GlobalValue::ExternalLinkage, "", Old.getParent());
  New->takeName(&Old);
  New->setSubprogram(Old.getSubprogram());
  New->splice(New->end(), &Old);
  for (Argument &A : Old.args())
    A.replaceAllUsesWith(PoisonValue::get(A.getType()));
  return wrap(New);
}

/// Frees the atomic.
void gpuMakePlain(LLVMValueRef Atomic) {
  if (auto *Update = dyn_cast<AtomicRMWInst>(unwrap(Atomic)))
    lowerAtomicRMWInst(Update);
  else
    lowerAtomicCmpXchgInst(unwrap<AtomicCmpXchgInst>(Atomic));
}
#endif

/// Turns the constant expressions that use a global into instructions. They stay, without users.
void gpuExpandConstantUsers([[maybe_unused]] LLVMValueRef G) {
#if LLVM_VERSION_MAJOR >= 19
  convertUsersOfConstantsToInstructions(unwrap<Constant>(G), nullptr,
                                        /*RemoveDeadConstants=*/false);
#endif
}

/// Takes a global out of its module. Constants may use it until gpuFree frees it.
void gpuRetireGlobal(FunctionAnalysisManager *Analyses, LLVMValueRef G, GpuValues Retired) {
  auto *Global = unwrap<GlobalValue>(G);
  if (auto *F = dyn_cast<Function>(Global)) {
    Analyses->clear(*F, F->getName());
    retireBody(*F, Retired);
    F->dropAllReferences();
  } else if (auto *Variable = dyn_cast<GlobalVariable>(Global)) {
    Variable->dropAllReferences();
  } else {
    Global->dropAllReferences();
  }
  Global->replaceUsesWithIf(UndefValue::get(Global->getType()),
                            [](Use &U) { return isa<Instruction>(U.getUser()); });
  Global->removeFromParent();
  Retired(Global);
}

void gpuSetMetadataOperand(LLVMMetadataRef Node, unsigned Index, LLVMValueRef C) {
  unwrap<MDNode>(Node)->replaceOperandWith(Index, ConstantAsMetadata::get(unwrap<Constant>(C)));
}

void gpuRemoveNamedMetadata(LLVMModuleRef M, GpuText Name) {
  if (NamedMDNode *Node = unwrap(M)->getNamedMetadata(Name.ref().str()))
    Node->eraseFromParent();
}
}
