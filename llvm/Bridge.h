// What LLVM's C API lacks, for src/ir/bridge.rs. The passes decide what to change.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

/// Borrowed text, not terminated.
struct GpuText {
  const char *Data;
  size_t Size;

  llvm::StringRef ref() const { return {Data, Size}; }
  static GpuText of(llvm::StringRef Text) { return {Text.data(), Text.size()}; }
};

/// Takes text that the bridge made, before it is freed.
struct GpuSink {
  void *State;
  void (*Take)(void *State, GpuText Text);

  void operator()(llvm::StringRef Text) const { Take(State, GpuText::of(Text)); }
};

/// Adds the pass that `Text` names to a module's or a function's manager, if it is one of ours.
using GpuParser = bool (*)(GpuText Text, void *Manager, bool OfModule);

/// Runs LLVM's own copy of the manager's code, not one inlined here: see gpuAddToModuleManager.
inline llvm::PreservedAnalyses runInHost(llvm::ModulePassManager &Manager, llvm::Module &M,
                                         llvm::ModuleAnalysisManager &Analyses) {
  auto volatile Run = &llvm::ModulePassManager::run;
  return (Manager.*Run)(M, Analyses);
}

inline llvm::Instruction *instruction(LLVMValueRef V) { return llvm::unwrap<llvm::Instruction>(V); }
inline llvm::Function &function(LLVMValueRef V) { return *llvm::unwrap<llvm::Function>(V); }
