// Reads the pass manager's analyses. Each function answers for a whole array of blocks at once.
#include "Bridge.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

struct GpuQuery {
  FunctionAnalysisManager *Analyses;
  LLVMValueRef Function;
  const LLVMBasicBlockRef *Blocks;
  size_t Count;
};

namespace {

template <typename Analysis, typename Answer>
void answer(GpuQuery Query, LLVMBasicBlockRef *Out, Answer For) {
  auto &Result = Query.Analyses->getResult<Analysis>(function(Query.Function));
  for (size_t I = 0; I < Query.Count; ++I)
    Out[I] = wrap(For(Result, unwrap(Query.Blocks[I])));
}

const auto ParentInTree = [](auto &Tree, BasicBlock *Block) -> BasicBlock * {
  auto *Node = Tree.getNode(Block);
  return Node && Node->getIDom() ? Node->getIDom()->getBlock() : nullptr;
};

} // namespace

extern "C" {

void gpuDominators(GpuQuery Query, LLVMBasicBlockRef *Out) {
  answer<DominatorTreeAnalysis>(Query, Out, ParentInTree);
}

void gpuPostDominators(GpuQuery Query, LLVMBasicBlockRef *Out) {
  answer<PostDominatorTreeAnalysis>(Query, Out, ParentInTree);
}

/// The header of the innermost loop that holds the block and is not headed by it.
void gpuEnclosingLoops(GpuQuery Query, LLVMBasicBlockRef *Out) {
  answer<LoopAnalysis>(Query, Out, [](LoopInfo &Loops, BasicBlock *Block) -> BasicBlock * {
    Loop *Inner = Loops.getLoopFor(Block);
    if (Inner && Inner->getHeader() == Block)
      Inner = Inner->getParentLoop();
    return Inner ? Inner->getHeader() : nullptr;
  });
}

/// The header of the innermost cycle that holds the block.
void gpuCycleHeaders(GpuQuery Query, LLVMBasicBlockRef *Out) {
  answer<CycleAnalysis>(Query, Out, [](CycleInfo &Cycles, BasicBlock *Block) -> BasicBlock * {
    auto *Inner = Cycles.getCycle(Block);
    return Inner ? Inner->getHeader() : nullptr;
  });
}

/// One block of the outermost cycle that holds the block. Unlike CycleInfo, this takes linear time.
void gpuOutermostCycles(GpuQuery Query, LLVMBasicBlockRef *Out) {
  DenseMap<BasicBlock *, BasicBlock *> Cycles;
  for (auto Component = scc_begin(&function(Query.Function)); !Component.isAtEnd(); ++Component)
    if (Component.hasCycle())
      for (BasicBlock *Block : *Component)
        Cycles[Block] = Component->back();
  for (size_t I = 0; I < Query.Count; ++I)
    Out[I] = wrap(Cycles.lookup(unwrap(Query.Blocks[I])));
}

void gpuInvalidate(FunctionAnalysisManager *Analyses, LLVMValueRef F) {
  Analyses->invalidate(function(F), PreservedAnalyses::none());
}
}
