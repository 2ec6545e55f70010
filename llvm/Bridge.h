// What LLVM's C API lacks, for src/ir/bridge.rs. The passes decide what to change.
#pragma once

#include "llvm/ADT/ArrayRef.h"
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

/// Borrowed handles.
template <class T> struct GpuList {
  T *const *Data;
  size_t Size;

  llvm::ArrayRef<T *> ref() const { return {Data, Size}; }
};

/// Takes text that the bridge made, before it is freed.
struct GpuSink {
  void *State;
  void (*Take)(void *State, GpuText Text);

  void operator()(llvm::StringRef Text) const { Take(State, GpuText::of(Text)); }
};

/// Takes values that the bridge hands over.
struct GpuValues {
  void *State;
  void (*Take)(void *State, LLVMValueRef Value);

  void operator()(llvm::Value *V) const { Take(State, llvm::wrap(V)); }
};

struct GpuPass {
  GpuText Name; // lives as long as the plugin
  GpuText Pipeline;
  bool OnModule;
  void *State;
  /// Returns whether it changed the function or module. Only a module pass gets `Modules`.
  bool (*Run)(void *State, void *Unit, llvm::FunctionAnalysisManager *Functions,
              llvm::ModuleAnalysisManager *Modules);
  void (*Drop)(void *State);
};

extern "C" void gpuRunStep(LLVMModuleRef M, llvm::ModuleAnalysisManager *Analyses, GpuPass Pass);
extern "C" void gpuRetireBlock(LLVMBasicBlockRef B);

/// Adds the pass that `Text` names to a module's or a function's manager, if it is one of ours.
using GpuParser = bool (*)(GpuText Text, void *Manager, bool OfModule);

inline llvm::Instruction *instruction(LLVMValueRef V) { return llvm::unwrap<llvm::Instruction>(V); }
inline llvm::Function &function(LLVMValueRef V) { return *llvm::unwrap<llvm::Function>(V); }
