// What LLVM's C API lacks, for src/ir/bridge.rs. The bridge holds no pass logic.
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

inline llvm::Instruction *instruction(LLVMValueRef V) { return llvm::unwrap<llvm::Instruction>(V); }
inline llvm::Function &function(LLVMValueRef V) { return *llvm::unwrap<llvm::Function>(V); }
