// The step before code generation, which LLVM 22 lets a plugin take part in.
#include "Bridge.h"

#if LLVM_VERSION_MAJOR >= 22

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/PassInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {

/// Leaves out the back end's structurizer, and the passes before it that bring a function into its
/// shape. `-start-after` would also leave out those that lower intrinsics.
class WithoutStructurizer : public legacy::PassManager {
public:
  bool IsSkipping = false;

  void add(Pass *Next) override {
    const PassInfo *Info = Pass::lookupPassInfo(Next->getPassID());
    StringRef Name = Info ? Info->getPassArgument() : "";
    if (!IsSkipping && Name != "loop-simplify")
      return legacy::PassManager::add(Next);
    IsSkipping = Name != "spirv-structurizer";
    delete Next;
  }
};

} // namespace

extern "C" {

/// Whether anything has raised an error in the module's context.
bool gpuHasErrors(LLVMModuleRef M) {
  return unwrap(M)->getContext().getDiagHandlerPtr()->HasErrors;
}

/// Runs a pass outside the host's pass manager.
void gpuRunAlone(LLVMModuleRef M, GpuPass Pass) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassBuilder Builder;
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  gpuRunStep(M, &Modules, Pass);
}

void gpuDisableOptimization(TargetMachine *Machine) { Machine->setOptLevel(CodeGenOptLevel::None); }

/// clang's own command line. Other hosts leave it empty.
GpuText gpuCommandLine(TargetMachine *Machine) {
  return GpuText::of(Machine->Options.MCOptions.CommandlineArgs);
}

/// Runs the back end, and hands over the object file. Under `llc -stop-after` it does neither.
bool gpuEmitObject(LLVMModuleRef M, TargetMachine *Machine, bool Structurizes, GpuSink Sink) {
  if (!TargetPassConfig::willCompleteCodeGenPipeline())
    return false;
  SmallString<0> Object;
  raw_svector_ostream Stream(Object);
  legacy::PassManager All;
  WithoutStructurizer Fewer;
  legacy::PassManager &Passes = Structurizes ? All : Fewer;
  Passes.add(createTargetTransformInfoWrapperPass(Machine->getTargetIRAnalysis()));
  Passes.add(new TargetLibraryInfoWrapperPass(unwrap(M)->getTargetTriple()));
  if (Machine->addPassesToEmitFile(Passes, Stream, nullptr, CodeGenFileType::ObjectFile))
    return false;
  if (Fewer.IsSkipping)
    unwrap(M)->getContext().emitError(
        "gpu-legalize: this back end has no structurizer to skip; set GPU_LEGALIZE_FORM=strict");
  else
    Passes.run(*unwrap(M));
  Sink(Object);
  return true;
}

void gpuWrite(raw_pwrite_stream *Stream, GpuText Bytes) { *Stream << Bytes.ref(); }
}

#endif
