// A host that legalizes one file on eight threads at once, each with its own context.
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <future>

using namespace llvm;

static std::string legalize(const PassPlugin &Plugin, const char *Path) {
  LLVMContext Context;
#if LLVM_VERSION_MAJOR < 15
  Context.enableOpaquePointers();
#endif
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(Path, Problem, Context);
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassBuilder Builder;
  Plugin.registerPassBuilderCallbacks(Builder);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerFunctionAnalyses(Functions);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  ModulePassManager Passes;
  cantFail(Builder.parsePassPipeline(Passes, "gpu-legalize<target=all>,verify"));
  Passes.run(*M, Modules);
  std::string Text;
  raw_string_ostream(Text) << *M;
  return Text;
}

int main(int Count, char **Arguments) {
  PassPlugin Plugin = cantFail(PassPlugin::Load(Arguments[1]));
  for (int File = 2; File < Count; ++File) {
    auto Work = [&] {
      std::string First = legalize(Plugin, Arguments[File]);
      for (int Round = 0; Round < 50; ++Round)
        if (legalize(Plugin, Arguments[File]) != First)
          return std::string();
      return First;
    };
    std::vector<std::future<std::string>> Results;
    for (int Thread = 0; Thread < 8; ++Thread)
      Results.push_back(std::async(std::launch::async, Work));
    std::string Alone = legalize(Plugin, Arguments[File]);
    for (auto &Result : Results)
      if (Result.get() != Alone)
        return 1;
    outs() << Alone;
  }
}
