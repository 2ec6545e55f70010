// Puts passes written in Rust into LLVM's pass managers.
#include "Bridge.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

struct GpuPass {
  GpuText Name; // lives as long as the plugin
  GpuText Pipeline;
  bool OnModule;
  void *State;
  /// Returns whether it changed the function or module.
  bool (*Run)(void *State, void *Unit, FunctionAnalysisManager *Analyses);
  void (*Drop)(void *State);
};

namespace {

FunctionAnalysisManager &functionAnalyses(Function &, FunctionAnalysisManager &Analyses) {
  return Analyses;
}

FunctionAnalysisManager &functionAnalyses(Module &M, ModuleAnalysisManager &Analyses) {
  return Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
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
    bool Changed = Pass.Run(Pass.State, wrap(&IR), &functionAnalyses(IR, Analyses));
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) override {
    OS << Pipeline;
  }
  StringRef name() const override { return Pass.Name.ref(); }
  bool isRequired() const override { return true; }
};

/// Reaches a manager's protected list of passes.
template <typename Unit> struct PassList : PassManager<Unit> {
  static void add(PassManager<Unit> &Manager, GpuPass Pass) {
    (Manager.*&PassList::Passes).push_back(std::make_unique<Adapter<Unit>>(Pass));
  }
};

} // namespace

extern "C" {

void gpuAddToFunctionManager(FunctionPassManager *Manager, GpuPass Pass) {
  PassList<Function>::add(*Manager, Pass);
}

void gpuAddToModuleManager(ModulePassManager *Manager, GpuPass Pass) {
  if (Pass.OnModule)
    return PassList<Module>::add(*Manager, Pass);
  // No FunctionPassManager of our own may run it. A cdylib keeps private copies of the type ids in
  // llvm::Any, so LLVM's instrumentation would not recognise the function that it is handed.
  Manager->addPass(ModuleToFunctionPassAdaptor(std::make_unique<Adapter<Function>>(Pass),
                                               /*EagerlyInvalidate=*/false));
}

/// Lets -print-after and its kin find the pass.
void gpuRegisterName(PassBuilder *Builder, GpuText Name) {
  if (auto *Callbacks = Builder->getPassInstrumentationCallbacks())
    Callbacks->addClassToPassName(Name.ref(), Name.ref());
}

void gpuRegisterParser(PassBuilder *Builder,
                       bool (*Parse)(GpuText Text, void *Manager, bool OfModule)) {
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
