// LLVM's utilities for editing instructions and blocks.
#include "Bridge.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

extern "C" {

/// Takes an instruction out of its block and cuts all its ties. gpuFree frees it later.
void gpuRetire(LLVMValueRef V) {
  Instruction *I = instruction(V);
  if (I->isUsedByMetadata())
    salvageDebugInfo(*I);
  if (!I->use_empty() || I->isUsedByMetadata())
    I->replaceAllUsesWith(UndefValue::get(I->getType()));
  I->removeFromParent();
  I->dropAllReferences();
}

/// Empties a block that no live block branches to, and takes it out of its function.
void gpuRetireBlock(LLVMBasicBlockRef B) {
  BasicBlock *Block = unwrap(B);
  for (Instruction &I : *Block)
    if (!I.use_empty())
      I.replaceAllUsesWith(UndefValue::get(I.getType()));
  Block->dropAllReferences();
  Block->removeFromParent();
}

void gpuFree(LLVMValueRef V) {
  if (auto *Global = dyn_cast<GlobalValue>(unwrap(V))) {
    Global->removeDeadConstantUsers();
    if (!Global->use_empty())
      Global->replaceAllUsesWith(UndefValue::get(Global->getType()));
  }
  // `deleteValue` cannot delete constants, and globals are constants.
  if (auto *F = dyn_cast<Function>(unwrap(V)))
    delete F;
  else if (auto *Variable = dyn_cast<GlobalVariable>(unwrap(V)))
    delete Variable;
  else if (auto *Alias = dyn_cast<GlobalAlias>(unwrap(V)))
    delete Alias;
  else if (auto *Resolved = dyn_cast<GlobalIFunc>(unwrap(V)))
    delete Resolved;
  else
    unwrap(V)->deleteValue();
}

LLVMBasicBlockRef gpuSplitBlock(LLVMValueRef Before, GpuText Name) {
  Instruction *I = instruction(Before);
  return wrap(I->getParent()->splitBasicBlock(I->getIterator(), Name.ref()));
}

/// Undoes gpuSplitBlock, but leaves the emptied block to the caller.
void gpuMoveIntoPredecessor(LLVMBasicBlockRef B) {
  BasicBlock *Block = unwrap(B), *Before = Block->getSinglePredecessor();
  Block->replaceSuccessorsPhiUsesWith(Before);
#if LLVM_VERSION_MAJOR >= 16
  Before->splice(Before->getTerminator()->getIterator(), Block);
#else
  Before->getInstList().splice(Before->getTerminator()->getIterator(), Block->getInstList());
#endif
}

void gpuSetIncoming(LLVMValueRef V, GpuList<Value> Values, GpuList<BasicBlock> Blocks) {
  auto *Phi = unwrap<PHINode>(V);
  while (unsigned Left = Phi->getNumIncomingValues())
    Phi->removeIncomingValue(Left - 1, /*DeletePHIIfEmpty=*/false);
  for (size_t I = 0; I < Values.Size; ++I)
    Phi->addIncoming(Values.Data[I], Blocks.Data[I]);
}

void gpuSetIncomingBlock(LLVMValueRef V, unsigned Index, LLVMBasicBlockRef From) {
  unwrap<PHINode>(V)->setIncomingBlock(Index, unwrap(From));
}

/// Case I becomes what case Order[I] was, with its branch weight.
void gpuPermuteCases(LLVMValueRef V, const unsigned *Order) {
  auto *Switch = unwrap<SwitchInst>(V);
  SwitchInstProfUpdateWrapper Weights(*Switch);
  using Weight = SwitchInstProfUpdateWrapper::CaseWeightOpt;
  std::vector<std::tuple<ConstantInt *, BasicBlock *, Weight>> Old;
  for (auto Case : Switch->cases())
    Old.emplace_back(Case.getCaseValue(), Case.getCaseSuccessor(),
                     Weights.getSuccessorWeight(Case.getSuccessorIndex()));
  for (auto Case : Switch->cases()) {
    auto [Label, Target, Weight] = Old[Order[Case.getCaseIndex()]];
    Case.setValue(Label);
    Case.setSuccessor(Target);
    Weights.setSuccessorWeight(Case.getSuccessorIndex(), Weight);
  }
}

void gpuSetMetadata(LLVMValueRef I, unsigned Kind, LLVMMetadataRef M) {
  instruction(I)->setMetadata(Kind, cast_or_null<MDNode>(unwrap(M)));
}

void gpuSetLoopProperty(LLVMValueRef V, GpuText Replaced, GpuText Name) {
  Instruction *I = instruction(V);
  LLVMContext &Context = I->getContext();
  MDNode *Old = I->getMetadata(LLVMContext::MD_loop);
  MDNode *Property = MDNode::get(Context, MDString::get(Context, Name.ref()));
  I->setMetadata(LLVMContext::MD_loop,
                 makePostTransformationMetadata(Context, Old, {Replaced.ref()}, {Property}));
}

/// Copies the location, and all other metadata but branch weights.
void gpuCopyMetadata(LLVMValueRef To, LLVMValueRef From) {
  instruction(To)->copyMetadata(*instruction(From));
  instruction(To)->setMetadata(LLVMContext::MD_prof, nullptr);
}

void gpuMoveToStart(LLVMValueRef V) {
  BasicBlock *Block = instruction(V)->getParent();
  if (&*Block->getFirstInsertionPt() != instruction(V))
    instruction(V)->moveBefore(*Block, Block->getFirstInsertionPt());
}

void gpuTakeName(LLVMValueRef To, LLVMValueRef From) { unwrap(To)->takeName(unwrap(From)); }

LLVMValueRef gpuInsertPhi(LLVMBasicBlockRef B, LLVMTypeRef T, unsigned Edges, const char *Name) {
  BasicBlock *Block = unwrap(B);
  IRBuilder<> Builder(Block->getContext());
  Builder.SetInsertPoint(Block, Block->begin());
  Builder.SetCurrentDebugLocation({});
  return wrap(Builder.CreatePHI(unwrap(T), Edges, Name));
}

/// Leads the edges from these predecessors through one new block.
LLVMBasicBlockRef gpuSplitPredecessors(LLVMBasicBlockRef B, GpuList<BasicBlock> From,
                                       const char *Suffix) {
  return wrap(SplitBlockPredecessors(unwrap(B), From.ref(), Suffix,
                                     static_cast<DomTreeUpdater *>(nullptr)));
}

/// Lets debuggers find a slot's variable in the values that are stored there.
/// Declarations that are instructions go to `Obsolete`, for the caller to retire.
void gpuDescribeStores(LLVMValueRef Slot, GpuList<StoreInst> Stores, GpuValues Obsolete) {
  if (!unwrap(Slot)->isUsedByMetadata())
    return;
  DIBuilder Builder(*instruction(Slot)->getModule());
  [[maybe_unused]] auto Convert = [&](auto Declarations) {
    for (auto *Declaration : Declarations) {
      for (StoreInst *Store : Stores.ref())
        ConvertDebugDeclareToDebugValue(Declaration, Store, Builder);
      if constexpr (std::is_convertible_v<decltype(Declaration), Instruction *>)
        Obsolete(Declaration);
      else
        Declaration->eraseFromParent();
    }
  };
#if LLVM_VERSION_MAJOR >= 19
  Convert(findDVRDeclares(unwrap(Slot)));
#endif
#if LLVM_VERSION_MAJOR < 18
  Convert(FindDbgDeclareUses(unwrap(Slot)));
#elif LLVM_VERSION_MAJOR < 21
  Convert(findDbgDeclares(unwrap(Slot)));
#endif
}

/// Builds a call in its callee's calling convention. The token may be null.
LLVMValueRef gpuBuildCall(LLVMBuilderRef Builder, LLVMValueRef F, GpuList<Value> Arguments,
                          LLVMValueRef Token) {
  SmallVector<OperandBundleDef, 1> Bundles;
  if (Token)
    Bundles.emplace_back("convergencectrl", unwrap(Token));
  CallInst *Call = unwrap(Builder)->CreateCall(&function(F), Arguments.ref(), Bundles);
  Call->setCallingConv(function(F).getCallingConv());
  return wrap(Call);
}

/// Adds an attribute such as `nounwind` to a function or a call.
void gpuAddAttribute(LLVMValueRef V, GpuText Name) {
  LLVMContext &Context = unwrap(V)->getContext();
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name.ref());
  Attribute Added = Kind ? Attribute::get(Context, Kind) : Attribute::get(Context, Name.ref());
  if (auto *Call = dyn_cast<CallBase>(unwrap(V)))
    Call->addFnAttr(Added);
  else
    function(V).addFnAttr(Added);
}
}
