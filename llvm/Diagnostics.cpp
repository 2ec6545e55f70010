// Errors, warnings and optimization remarks.
#include "Bridge.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

enum class GpuRemarkKind { Passed, Missed, Analysis };

namespace {

/// `At` is an instruction or a function.
Function &functionAt(LLVMValueRef At) {
  auto *I = dyn_cast<Instruction>(unwrap(At));
  return I ? *I->getFunction() : function(At);
}

/// Whether it is in clang's headers for HLSL, or in gpu-clang's.
bool isInLibrary(const DILocation *Location) {
  StringRef File = Location->getFilename();
  return File.contains("/hlsl/hlsl_") || File.contains("<gpu-clang>/");
}

// The methods of HLSL's resources have no source, so the line of their code is that of their call.
// So is that of the library's functions.
const DILocation *sourceLine(LLVMValueRef At) {
  auto *I = dyn_cast<Instruction>(unwrap(At));
  const DILocation *Location = I ? I->getDebugLoc().get() : nullptr;
  while (Location &&
         (Location->getLine() == 0 || (Location->getInlinedAt() && isInLibrary(Location))))
    Location = Location->getInlinedAt();
  return Location;
}

DiagnosticLocation locationAt(LLVMValueRef At) {
  if (const DILocation *Location = sourceLine(At))
    return DebugLoc(Location);
  return functionAt(At).getSubprogram();
}

template <typename Remark>
void emit(const char *Pass, GpuText Name, LLVMValueRef At, GpuText Message) {
  Function &F = functionAt(At);
  auto *I = dyn_cast<Instruction>(unwrap(At));
  Remark R(Pass, Name.ref(), locationAt(At), I ? I->getParent() : &F.getEntryBlock());
  R << Message.ref();
  OptimizationRemarkEmitter(&F).emit(R);
}

} // namespace

extern "C" {

unsigned gpuSourceLine(LLVMValueRef At) {
  const DILocation *Location = sourceLine(At);
  return Location ? Location->getLine() : 0;
}

/// Hands over the file of the instruction's source line, and returns the column.
unsigned gpuSourceFile(LLVMValueRef At, GpuSink Sink) {
  DiagnosticLocation Location = locationAt(At);
  if (!Location.isValid())
    return 0;
  Sink(Location.getRelativePath());
  return Location.getColumn();
}

/// Whether the user has asked for debug information, and not only the host for places to point at.
bool gpuEmitsDebugInfo(LLVMModuleRef M) { return !unwrap(M)->debug_compile_units().empty(); }

void gpuModuleError(LLVMModuleRef M, GpuText Message) {
  unwrap(M)->getContext().emitError(Message.ref());
}

void gpuModuleWarning(LLVMModuleRef M, GpuText Message) {
  // These are the kinds that emitError uses.
#if LLVM_VERSION_MAJOR >= 20
  unwrap(M)->getContext().diagnose(DiagnosticInfoGeneric(Message.ref(), DS_Warning));
#else
  unwrap(M)->getContext().diagnose(DiagnosticInfoInlineAsm(Message.ref(), DS_Warning));
#endif
}

void gpuDiagnose(LLVMValueRef At, GpuText Message, bool IsError) {
  Function &F = functionAt(At);
  F.getContext().diagnose(
      DiagnosticInfoUnsupported(F, Message.ref(), locationAt(At), IsError ? DS_Error : DS_Warning));
}

bool gpuRemarksEnabled(LLVMModuleRef M, const char *Pass) {
  return OptimizationRemarkEmitter::allowExtraAnalysis(unwrap(M)->getContext(), Pass);
}

void gpuRemark(GpuRemarkKind Kind, const char *Pass, GpuText Name, LLVMValueRef At,
               GpuText Message) {
  switch (Kind) {
  case GpuRemarkKind::Passed:
    return emit<OptimizationRemark>(Pass, Name, At, Message);
  case GpuRemarkKind::Missed:
    return emit<OptimizationRemarkMissed>(Pass, Name, At, Message);
  case GpuRemarkKind::Analysis:
    return emit<OptimizationRemarkAnalysis>(Pass, Name, At, Message);
  }
}
}
