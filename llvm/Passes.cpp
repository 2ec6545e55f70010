// Puts passes written in Rust into LLVM's pass managers.
#include "Bridge.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Passes/PassBuilder.h"

#include <dlfcn.h>

using namespace llvm;

namespace {

bool runOn(const GpuPass &Pass, Function &F, FunctionAnalysisManager &Analyses) {
  return Pass.Run(Pass.State, wrap(&F), &Analyses, nullptr);
}

bool runOn(const GpuPass &Pass, Module &M, ModuleAnalysisManager &Analyses) {
  auto &Functions = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  return Pass.Run(Pass.State, wrap(&M), &Functions, &Analyses);
}

/// Implements the pass interface itself, because PassInfoMixin allows only one name for a type.
template <typename Unit> class Adapter : public detail::PassConcept<Unit, AnalysisManager<Unit>> {
  GpuPass Pass;
  std::string Pipeline;

public:
  explicit Adapter(GpuPass Pass) : Pass(Pass), Pipeline(Pass.Pipeline.ref()) {}
  Adapter(const Adapter &) = delete;
  ~Adapter() override { Pass.Drop(Pass.State); }

  PreservedAnalyses run(Unit &IR, AnalysisManager<Unit> &Analyses) override {
    return runOn(Pass, IR, Analyses) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) override {
    OS << Pipeline;
  }
  StringRef name() const override { return Pass.Name.ref(); }
  bool isRequired() const override { return true; }
};

/// Stands for a pipeline that does not parse.
struct Failure : PassInfoMixin<Failure> {
  std::string Message;

  explicit Failure(std::string Message) : Message(std::move(Message)) {}
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    M.getContext().emitError(Message);
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

/// Reaches a manager's protected list of passes.
template <typename Unit> struct PassList : PassManager<Unit> {
  static auto &of(PassManager<Unit> &Manager) { return Manager.*&PassList::Passes; }
};

} // namespace

extern "C" {

void gpuAddToFunctionManager(FunctionPassManager *Manager, GpuPass Pass) {
  PassList<Function>::of(*Manager).push_back(std::make_unique<Adapter<Function>>(Pass));
}

void gpuAddToModuleManager(ModulePassManager *Manager, GpuPass Pass) {
  if (Pass.OnModule)
    return PassList<Module>::of(*Manager).push_back(std::make_unique<Adapter<Module>>(Pass));
  // No FunctionPassManager of our own may run it. A cdylib keeps private copies of the type ids in
  // llvm::Any, so LLVM's instrumentation would not recognise the function that it is handed.
  Manager->addPass(ModuleToFunctionPassAdaptor(std::make_unique<Adapter<Function>>(Pass),
                                               /*EagerlyInvalidate=*/false));
}

/// Runs one pass at once, under the host's instrumentation.
void gpuRunStep(LLVMModuleRef M, ModuleAnalysisManager *Analyses, GpuPass Pass) {
  ModulePassManager Manager;
  gpuAddToModuleManager(&Manager, Pass);
  // This calls LLVM's own copy of the manager's code, not one inlined here: see above.
  auto volatile Run = &ModulePassManager::run;
  (Manager.*Run)(*unwrap(M), *Analyses);
}

enum class GpuExtensionPoint { Start, Middle, End };

/// Adds passes to the default pipelines. That for link time has only a start and an end.
void gpuExtendDefaultPipelines(PassBuilder *Builder, GpuText Pipeline, GpuExtensionPoint Point) {
  // The pipeline may itself name a default one.
  auto IsParsing = std::make_shared<bool>(false);
  auto Add = [=, Text = Pipeline.ref().str()](ModulePassManager &Manager, auto...) {
    if (std::exchange(*IsParsing, true))
      return;
    if (Error Problem = Builder->parsePassPipeline(Manager, Text))
      Manager.addPass(Failure("GPU_LEGALIZE_PASSES: " + toString(std::move(Problem))));
    *IsParsing = false;
  };
  if (Point == GpuExtensionPoint::Start)
    Builder->registerPipelineStartEPCallback(Add);
  if (Point == GpuExtensionPoint::End)
    Builder->registerOptimizerLastEPCallback(Add);
#if LLVM_VERSION_MAJOR >= 15
  if (Point == GpuExtensionPoint::Start)
    Builder->registerFullLinkTimeOptimizationEarlyEPCallback(Add);
  if (Point == GpuExtensionPoint::Middle)
    Builder->registerOptimizerEarlyEPCallback(Add);
  if (Point == GpuExtensionPoint::End)
    Builder->registerFullLinkTimeOptimizationLastEPCallback(Add);
#endif
}

#if LLVM_VERSION_MAJOR >= 22
/// Asks `Skips` before each optional pass runs on a loop or a function. It gets the loop's
/// preheader, or the function's entry block.
void gpuRegisterVeto(PassBuilder *Builder, bool (*Skips)(GpuText Pass, LLVMBasicBlockRef Start)) {
  if (auto *Callbacks = Builder->getPassInstrumentationCallbacks())
    Callbacks->registerShouldRunOptionalPassCallback([=](StringRef Pass, Any Unit) {
      const BasicBlock *Start = nullptr;
      if (const Loop **L = any_cast<const Loop *>(&Unit))
        Start = (*L)->getLoopPreheader();
      else if (const Function **F = any_cast<const Function *>(&Unit); F && !(*F)->empty())
        Start = &(*F)->getEntryBlock();
      return !Start || !Skips(GpuText::of(Pass), wrap(Start));
    });
}
#endif

/// The major version of the LLVM that has loaded us, or 0 if it does not say.
unsigned gpuHostVersion() {
  // Loading us may have loaded our own LLVM too. The host's comes first in the search.
  auto Owner = [](const char *Name) -> void * {
    Dl_info Info;
    void *Symbol = dlsym(RTLD_DEFAULT, Name);
    return Symbol && dladdr(Symbol, &Info) ? Info.dli_fbase : nullptr;
  };
  void *Host = Owner("LLVMContextCreate");
  if (!Host)
    return 0;
  if (Owner("LLVMGetVersion") == Host) {
    using Getter = void (*)(unsigned *, unsigned *, unsigned *);
    unsigned Major, Minor, Patch;
    reinterpret_cast<Getter>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"))(&Major, &Minor, &Patch);
    return Major;
  }
  if (Owner("LLVMContextSetOpaquePointers") == Host)
    return 15;
  return Owner("LLVMGetGEPSourceElementType") == Host ? 14 : 0;
}

/// Lets -print-after and its kin find the pass.
void gpuRegisterName(PassBuilder *Builder, GpuText Name) {
  if (auto *Callbacks = Builder->getPassInstrumentationCallbacks())
    Callbacks->addClassToPassName(Name.ref(), Name.ref());
}

/// Offers `Refuse` each element of a pipeline that has another inside it, as in `name(inner)`.
/// A parser that is registered later sees only what `Refuse` leaves.
void gpuRegisterNestingParser(PassBuilder *Builder, GpuParser Refuse) {
  using Inner = ArrayRef<PassBuilder::PipelineElement>;
  Builder->registerPipelineParsingCallback(
      [=](StringRef Text, ModulePassManager &Manager, Inner Elements) {
        return !Elements.empty() && Refuse(GpuText::of(Text), &Manager, true);
      });
  Builder->registerPipelineParsingCallback(
      [=](StringRef Text, FunctionPassManager &Manager, Inner Elements) {
        return !Elements.empty() && Refuse(GpuText::of(Text), &Manager, false);
      });
}

void gpuRegisterParser(PassBuilder *Builder, GpuParser Parse) {
  using Inner = ArrayRef<PassBuilder::PipelineElement>;
  Builder->registerPipelineParsingCallback([=](StringRef Text, ModulePassManager &Manager, Inner) {
    return Parse(GpuText::of(Text), &Manager, true);
  });
  Builder->registerPipelineParsingCallback(
      [=](StringRef Text, FunctionPassManager &Manager, Inner) {
        return Parse(GpuText::of(Text), &Manager, false);
      });
}
}
