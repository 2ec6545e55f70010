// Shows the plugin the declarations of an HLSL source, as clang's own dump of its syntax tree.
//
// No package has the headers of clang 23, and opt has none of clang's symbols. So this file
// declares the little that it needs of clang's plugin interface, which is the same in 22 and 23,
// and each of clang's symbols is weak.
#include "Bridge.h"

#if LLVM_VERSION_MAJOR >= 22

#include "llvm/Support/Registry.h"

#include <dlfcn.h>

#define IN_CLANG __attribute__((weak))

namespace clang {

class Type;
class CompilerInstance;
enum ASTDumpOutputFormat { ADOF_Default };

struct TypeInfo {
  uint64_t Width;
  unsigned Align, AlignRequirement;
};

struct ASTContext {
  IN_CLANG TypeInfo getTypeInfo(const Type *) const;
};

struct QualType {
  void *Value;
  IN_CLANG void dump(llvm::raw_ostream &, const ASTContext &) const;
};

struct Decl {
  void *Fields[5];
  IN_CLANG void dump(llvm::raw_ostream &, bool Deserialize, ASTDumpOutputFormat) const;
  IN_CLANG ASTContext &getASTContext() const;
  IN_CLANG const char *getDeclKindName() const;
};

struct NamedDecl : Decl {
  void *Name;
  IN_CLANG std::string getQualifiedNameAsString() const;
};

struct ValueDecl : NamedDecl {
  QualType Type;
};

/// One declaration or, if the lowest bit is set, a count that the declarations follow.
struct DeclGroupRef {
  uintptr_t Value;

  llvm::ArrayRef<const Decl *> decls() const {
    if (!(Value & 1))
      return {reinterpret_cast<const Decl *const *>(&Value), Value != 0};
    auto *Count = reinterpret_cast<const unsigned *>(Value - 1);
    return {reinterpret_cast<const Decl *const *>(Count + 2), *Count};
  }
};

/// More than the room of clang's own.
struct Token {
  void *Fields[8];
};

struct Preprocessor {
  IN_CLANG void Lex(Token &);
  IN_CLANG llvm::StringRef getSpelling(const Token &, llvm::SmallVectorImpl<char> &,
                                       bool *Invalid) const;
};

} // namespace clang

using namespace llvm;

/// What clang has parsed. It lives until the reader returns.
struct GpuSource {
  /// Those at the top level.
  const clang::Decl *const *Decls;
  size_t Count;
  /// Those with an attribute that clang does not know, and that would change the shader.
  const clang::Decl *const *Ignored;
  size_t IgnoredCount;
  /// Whether there is a `#pragma pack_matrix` for columns, and one for rows.
  std::array<bool, 2> HasMatrixPragma;
};

using GpuSourceReader = void (*)(const GpuSource &);

namespace {

GpuSourceReader Reader;
thread_local std::vector<const clang::Decl *> Ignored;
thread_local std::array<bool, 2> HasMatrixPragma;

/// Has the layout and the virtual functions of clang::PragmaHandler.
class MatrixPragma {
  [[maybe_unused]] std::string Name = "pack_matrix";

public:
  virtual ~MatrixPragma() = default;
  virtual void HandlePragma(clang::Preprocessor &Source, uint64_t, clang::Token &Token) {
    SmallString<16> Buffer;
    Source.Lex(Token);
    if (Source.getSpelling(Token, Buffer, nullptr) != "(")
      return;
    Source.Lex(Token);
    HasMatrixPragma[Source.getSpelling(Token, Buffer, nullptr) == "row_major"] = true;
  }
  virtual void *getIfNamespace() { return nullptr; }
};

/// Has the layout and the virtual functions of clang::ParsedAttrInfo. clang asks it only about
/// attributes that it does not know itself.
class IgnoredAttribute {
  struct Spelling {
    enum { Brackets = 2, Microsoft = 5 } Syntax;
    const char *Name;
  };
  static constexpr Spelling Names[] = {{Spelling::Brackets, "vk::builtin"},
                                       {Spelling::Brackets, "vk::counter_binding"},
                                       {Spelling::Brackets, "vk::image_format"},
                                       {Spelling::Brackets, "vk::index"},
                                       {Spelling::Brackets, "vk::offset"},
                                       {Spelling::Brackets, "vk::post_depth_coverage"},
                                       {Spelling::Brackets, "vk::combinedImageSampler"},
                                       {Spelling::Microsoft, "earlydepthstencil"}};
  /// A kind that none of clang's has, and up to 15 arguments.
  [[maybe_unused]] uint32_t KindAndCounts = 0x00f0'7fff, Flags = 0;
  [[maybe_unused]] ArrayRef<Spelling> Spellings = Names;
  [[maybe_unused]] ArrayRef<const char *> ArgNames;

public:
  virtual ~IgnoredAttribute() = default;
  /// After a refusal, clang drops the attribute in silence.
  virtual bool diagAppertainsToDecl(void *, void *, const clang::Decl *D) {
    Ignored.push_back(D);
    return false;
  }
  virtual bool diagAppertainsToStmt() { return false; }
  virtual bool diagMutualExclusion() { return true; }
  virtual bool acceptsLangOpts() { return true; }
  virtual bool existsInTarget() { return true; }
  virtual bool spellingExistsInTarget() { return true; }
  virtual unsigned spellingIndexToSemanticSpelling() { return 0; }
  virtual bool isParamExpr() { return false; }
  virtual void getPragmaAttributeMatchRules() {}
  virtual int handleDeclAttribute() { return 0; }
  virtual int handleStmtAttribute() { return 0; }
};

/// Has the virtual functions of clang::ASTConsumer, in their order.
class Consumer {
  [[maybe_unused]] bool IsSemaConsumer = false;
  std::vector<const clang::Decl *> Decls;
  std::optional<bool> IsHlsl;

  /// Whether it is part of HLSL's library, which clang reads before anything else.
  static bool isInLibrary(const clang::Decl *D) {
    StringRef Kind = D->getDeclKindName();
    if (!is_contained(
            {"Namespace", "Function", "CXXMethod", "CXXConstructor", "CXXConversion", "Var"}, Kind))
      return false;
    std::string Name = static_cast<const clang::NamedDecl *>(D)->getQualifiedNameAsString();
    return Name == "hlsl" || StringRef(Name).starts_with("hlsl::");
  }

public:
  virtual ~Consumer() = default;
  virtual void Initialize() {}
  virtual bool HandleTopLevelDecl(clang::DeclGroupRef Group) {
    for (const clang::Decl *D : Group.decls()) {
      if (!IsHlsl)
        IsHlsl = isInLibrary(D);
      if (*IsHlsl && !isInLibrary(D))
        Decls.push_back(D);
    }
    return true;
  }
  virtual void HandleInlineFunctionDefinition() {}
  virtual void HandleInterestingDecl() {}
  virtual void HandleTranslationUnit() {
    Reader({Decls.data(), Decls.size(), Ignored.data(), Ignored.size(), HasMatrixPragma});
    Ignored.clear();
    HasMatrixPragma = {};
  }
  virtual void HandleTagDeclDefinition() {}
  virtual void HandleTagDeclRequiredDefinition() {}
  virtual void HandleCXXImplicitFunctionInstantiation() {}
  virtual void HandleTopLevelDeclInObjCContainer() {}
  virtual void HandleImplicitImportDecl() {}
  virtual void CompleteTentativeDefinition() {}
  virtual void CompleteExternalDeclaration() {}
  virtual void AssignInheritanceModel() {}
  virtual void HandleCXXStaticMemberVarInstantiation() {}
  virtual void HandleOpenACCRoutineReference() {}
  virtual void HandleVTable() {}
  virtual void *GetASTMutationListener() { return nullptr; }
  virtual void *GetASTDeserializationListener() { return nullptr; }
  virtual void PrintStats() {}
  virtual bool shouldSkipFunctionBody() { return true; }
};

/// Has the virtual functions of clang::PluginASTAction, in their order. Of an action that runs
/// beside its own, clang calls only CreateASTConsumer, the destructor and the last two.
class Action {
  static constexpr int AddBeforeMainAction = 3;

public:
  virtual void PrepareToExecuteAction() {}
  virtual std::unique_ptr<Consumer> CreateASTConsumer(clang::CompilerInstance &, StringRef) {
    return std::make_unique<Consumer>();
  }
  virtual void BeginInvocation() {}
  virtual void BeginSourceFileAction() {}
  virtual void ExecuteAction() {}
  virtual void EndSourceFileAction() {}
  virtual void shouldEraseOutputFiles() {}
  virtual ~Action() = default;
  virtual void isModelParsingAction() {}
  virtual void usesPreprocessorOnly() {}
  virtual void getTranslationUnitKind() {}
  virtual void hasPCHSupport() {}
  virtual void hasASTFileSupport() {}
  virtual void hasIRSupport() {}
  virtual void hasCodeCompletionSupport() {}
  virtual void EndSourceFile() {}
  virtual void anchor() {}
  virtual bool ParseArgs() { return true; }
  virtual int getActionType() { return AddBeforeMainAction; }
};

/// Adds a Plugin to llvm::Registry<clang::Class>, if the host has that.
template <typename Plugin> void addToRegistry(const std::string &Class) {
  using Entry = SimpleRegistryEntry<Plugin>;
  // This has the layout of llvm::Registry's node, whose constructor needs the registry's own
  // symbols.
  struct Node {
    Node *Next;
    const Entry &Value;
  };
  static const auto Make = [] { return std::make_unique<Plugin>(); };
  static const Entry Ours("gpu-legalize", "Reads the interface of an HLSL shader", Make);
  static Node Registered{nullptr, Ours};
  std::string AddNode = "_ZN4llvm8RegistryIN5clang" + std::to_string(Class.size()) + Class +
                        (LLVM_VERSION_MAJOR == 22 ? "EE" : "EJEE") + "8add_nodeEPNS3_4nodeE";
  if (void *Add = dlsym(RTLD_DEFAULT, AddNode.c_str()))
    reinterpret_cast<void (*)(Node *)>(Add)(&Registered);
}

} // namespace

extern "C" {

/// If the host is clang, has it call `Read` once it has parsed a source.
void gpuRegisterSourceReader(GpuSourceReader Read) {
  if (std::exchange(Reader, Read))
    return;
  addToRegistry<Action>("PluginASTAction");
  addToRegistry<MatrixPragma>("PragmaHandler");
  addToRegistry<IgnoredAttribute>("ParsedAttrInfo");
}

void gpuDumpDeclaration(const clang::Decl *D, GpuSink Sink) {
  std::string Text;
  raw_string_ostream Stream(Text);
  D->dump(Stream, false, clang::ADOF_Default);
  Sink(Text);
}

/// The width of a type, in the translation unit of `D`.
uint64_t gpuWidthOfType(const clang::Decl *D, const clang::Type *T) {
  return D->getASTContext().getTypeInfo(T).Width;
}

/// Dumps the type of a variable, a field or a function.
void gpuDumpTypeOf(const clang::ValueDecl *D, GpuSink Sink) {
  std::string Text;
  raw_string_ostream Stream(Text);
  D->Type.dump(Stream, D->getASTContext());
  Sink(Text);
}
}

#endif
