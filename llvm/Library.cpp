// Links functions from a library of bitcode into a module.
#include "Bridge.h"

#if LLVM_VERSION_MAJOR >= 22

#include "llvm/ADT/StringSet.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

/// Gives bodies to those of the `Wanted` declarations that the library defines. Each of them is
/// replaced and retired. On a failure, `Problem` gets the reason.
extern "C" void gpuLinkLibrary(LLVMModuleRef M, GpuText Path, GpuList<Function> Wanted,
                               GpuValues Retired, GpuSink Problem) {
  Module &Into = *unwrap(M);
  SMDiagnostic Diagnostic;
  std::unique_ptr<Module> Library = getLazyIRFileModule(Path.ref(), Diagnostic, Into.getContext());
  if (!Library)
    return Problem(Diagnostic.getMessage());
  if (Error Failure = Library->materializeMetadata())
    return Problem(toString(std::move(Failure)));
  while (!Library->named_metadata_empty())
    Library->eraseNamedMetadata(&*Library->named_metadata_begin());
  Library->setTargetTriple(Into.getTargetTriple());
  Library->setDataLayout(Into.getDataLayout());

  // The linker frees each declaration that it defines, so it gets new ones, which no pass has seen.
  SmallPtrSet<Function *, 16> Fresh;
  for (Function *Declaration : Wanted.ref()) {
    Function &Old = *Declaration;
    Function *New = Function::Create(Old.getFunctionType(), GlobalValue::ExternalLinkage, "", Into);
    New->takeName(&Old);
    Old.replaceUsesWithIf(New, [](Use &U) { return isa<Instruction>(U.getUser()); });
    Fresh.insert(New);
    if (Old.use_empty()) {
      Old.removeFromParent();
      Retired(&Old);
    }
  }
  for (GlobalValue &Own : Into.global_values())
    if (Function *Offered = Library->getFunction(Own.getName()))
      if (!Fresh.contains(dyn_cast<Function>(&Own)) && !Offered->hasLocalLinkage())
        Offered->deleteBody();
  if (Linker::linkModules(Into, std::move(Library), Linker::LinkOnlyNeeded))
    Problem("it does not link");
}

#endif
