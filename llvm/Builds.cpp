// Instructions that the C API cannot build, or would fold into constants.
#include "Bridge.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace {

/// Finds the types for which the intrinsic has this signature, and says whether there are any.
bool findOverloads(Intrinsic::ID ID, FunctionType *Signature, SmallVectorImpl<Type *> &Overloads) {
  if (ID == Intrinsic::not_intrinsic)
    return false;
#if LLVM_VERSION_MAJOR >= 23
  return Intrinsic::isSignatureValid(ID, Signature, Overloads);
#else
  SmallVector<Intrinsic::IITDescriptor, 8> Table;
  Intrinsic::getIntrinsicInfoTableEntries(ID, Table);
  ArrayRef<Intrinsic::IITDescriptor> Rest = Table;
  return Intrinsic::matchIntrinsicSignature(Signature, Rest, Overloads) ==
         Intrinsic::MatchIntrinsicTypes_Match;
#endif
}

} // namespace

extern "C" {

bool gpuHasOverload(LLVMValueRef F, LLVMTypeRef Signature) {
  SmallVector<Type *> Overloads;
  return findOverloads(function(F).getIntrinsicID(), unwrap<FunctionType>(Signature), Overloads);
}

/// Declares the intrinsic `F` again, with a signature that gpuHasOverload accepts.
LLVMValueRef gpuDeclareOverload(LLVMValueRef F, LLVMTypeRef Signature) {
  SmallVector<Type *> Overloads;
  Intrinsic::ID ID = function(F).getIntrinsicID();
  findOverloads(ID, unwrap<FunctionType>(Signature), Overloads);
#if LLVM_VERSION_MAJOR >= 20
  return wrap(Intrinsic::getOrInsertDeclaration(function(F).getParent(), ID, Overloads));
#else
  return wrap(Intrinsic::getDeclaration(function(F).getParent(), ID, Overloads));
#endif
}

/// Points a call at a function of another signature. Attributes of the old types go.
void gpuSetCallee(LLVMValueRef V, LLVMValueRef F) {
  auto *Call = unwrap<CallBase>(V);
  Call->setCalledFunction(&function(F));
  Call->mutateType(function(F).getReturnType());
  Call->setAttributes(AttributeList::get(Call->getContext(), Call->getAttributes().getFnAttrs(),
                                         AttributeSet(), {}));
}

/// Builds an `inbounds` GEP that stays an instruction, even of constants.
LLVMValueRef gpuBuildAccessChain(LLVMBuilderRef Builder, LLVMTypeRef T, LLVMValueRef Base,
                                 GpuList<Value> Indices) {
  return wrap(unwrap(Builder)->Insert(
      GetElementPtrInst::CreateInBounds(unwrap(T), unwrap(Base), Indices.ref())));
}

/// Builds a copy of a call with another convergence token, or for null with none.
LLVMValueRef gpuBuildWithToken(LLVMBuilderRef Builder, LLVMValueRef V, LLVMValueRef Token) {
  auto *Old = unwrap<CallBase>(V);
  SmallVector<OperandBundleDef, 1> Bundles;
  Old->getOperandBundlesAsDefs(Bundles);
  erase_if(Bundles, [](auto &Bundle) { return Bundle.getTag() == "convergencectrl"; });
  if (Token)
    Bundles.emplace_back("convergencectrl", unwrap(Token));
  CallBase *New = CallBase::Create(Old, Bundles);
  New->copyMetadata(*Old);
  return wrap(unwrap(Builder)->Insert(New));
}
}
