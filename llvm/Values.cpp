// What LLVM can prove about a value, and its ways to fold one.
#include "Bridge.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

struct GpuRange {
  int64_t Least, Most;
};

extern "C" {

/// The signed values that an integer of at most 64 bits can have where `At` runs.
GpuRange gpuRangeAt(FunctionAnalysisManager *Analyses, LLVMValueRef V, LLVMValueRef At) {
  Function &F = *instruction(At)->getFunction();
  // One knows the conditions on the way to `At`, and the other how often loops run.
  auto &Values = Analyses->getResult<LazyValueAnalysis>(F);
  ConstantRange ByBranches =
      Values.getConstantRange(unwrap(V), instruction(At), /*UndefAllowed=*/false);
  // On the way into a loop, it forgets what it knows where the value is made.
  if (auto *Maker = dyn_cast<Instruction>(unwrap(V)))
    ByBranches = ByBranches.intersectWith(
        Values.getConstantRange(Maker, Maker, /*UndefAllowed=*/false), ConstantRange::Signed);
  auto &Evolution = Analyses->getResult<ScalarEvolutionAnalysis>(F);
  ConstantRange Range = ByBranches.intersectWith(
      Evolution.getSignedRange(Evolution.getSCEV(unwrap(V))), ConstantRange::Signed);
  if (Range.isEmptySet())
    Range = ConstantRange::getFull(Range.getBitWidth());
  return {Range.getSignedMin().getSExtValue(), Range.getSignedMax().getSExtValue()};
}

unsigned gpuTrailingZeros(LLVMModuleRef M, LLVMValueRef V) {
  return computeKnownBits(unwrap(V), unwrap(M)->getDataLayout()).countMinTrailingZeros();
}

/// What a pointer is computed from by GEPs and casts. Any other value is its own.
LLVMValueRef gpuUnderlyingObject(LLVMValueRef V) {
  // Dead code may compute a pointer from itself, so the walk needs a limit.
  return wrap(getUnderlyingObject(unwrap(V), /*MaxLookup=*/16));
}

/// True for `nsw` arithmetic, and for an `or disjoint`, which is an addition without carries.
bool gpuNeverWraps(LLVMValueRef V) {
#if LLVM_VERSION_MAJOR >= 18
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(unwrap(V)))
    return Or->isDisjoint();
#endif
  auto *Operation = dyn_cast<OverflowingBinaryOperator>(unwrap(V));
  return Operation && Operation->hasNoSignedWrap();
}

bool gpuIsRemovable(LLVMValueRef V) { return wouldInstructionBeTriviallyDead(instruction(V)); }

bool gpuMayWrite(LLVMValueRef V) { return instruction(V)->mayWriteToMemory(); }

/// A value that exists already and equals the instruction, or null.
LLVMValueRef gpuSimplify(LLVMValueRef V) {
  Instruction *I = instruction(V);
  SimplifyQuery Query(I->getModule()->getDataLayout(), I);
#if LLVM_VERSION_MAJOR >= 15
  return wrap(simplifyInstruction(I, Query));
#else
  return wrap(SimplifyInstruction(I, Query));
#endif
}

/// What a load of type `T` would read at this offset in a constant, or null.
LLVMValueRef gpuReadConstant(LLVMModuleRef M, LLVMValueRef C, LLVMTypeRef T, uint64_t Offset) {
  return wrap(ConstantFoldLoadFromConst(unwrap<Constant>(C), unwrap(T), APInt(64, Offset),
                                        unwrap(M)->getDataLayout()));
}
}
