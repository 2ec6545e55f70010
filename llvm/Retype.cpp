// Changes types in place, so that names, properties, metadata and debug records all stay.
#include "Bridge.h"

#include "llvm-c/Core.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace {

/// Reaches a global's protected value type.
struct GlobalAccess : GlobalValue {
  static Type *&valueType(GlobalValue &Global) { return Global.*&GlobalAccess::ValueType; }
};

/// `V` is a call or a function.
AttributeList attributesOf(Value *V) {
  auto *Call = dyn_cast<CallBase>(V);
  return Call ? Call->getAttributes() : cast<Function>(V)->getAttributes();
}

void setAttributes(Value *V, AttributeList Attributes) {
  if (auto *Call = dyn_cast<CallBase>(V))
    Call->setAttributes(Attributes);
  else
    cast<Function>(V)->setAttributes(Attributes);
}

template <typename Visit> void forEachTypeAttribute(AttributeList Attributes, Visit Each) {
  for (unsigned Kind = Attribute::FirstTypeAttr; Kind <= Attribute::LastTypeAttr; ++Kind)
    if (Attributes.hasAttrSomewhere(Attribute::AttrKind(Kind)))
      for (unsigned Index : Attributes.indexes())
        if (Attribute Found = Attributes.getAttributeAtIndex(Index, Attribute::AttrKind(Kind));
            Found.isValid())
          Each(Index, Found);
}

ConstantRange widened(const ConstantRange &Range, unsigned Bits, bool Signed) {
  return Signed ? Range.signExtend(Bits) : Range.zeroExtend(Bits);
}

} // namespace

extern "C" {

/// A pointer, array, vector, function or literal struct like `Ref`, made of other types.
LLVMTypeRef gpuWithSubtypes(LLVMTypeRef Ref, GpuList<Type> Subtypes) {
  Type *T = unwrap(Ref);
  ArrayRef<Type *> Parts = Subtypes.ref();
  if (auto *Struct = dyn_cast<StructType>(T))
    return wrap(StructType::get(T->getContext(), Parts, Struct->isPacked()));
  if (auto *Signature = dyn_cast<FunctionType>(T))
    return wrap(FunctionType::get(Parts[0], Parts.drop_front(), Signature->isVarArg()));
  if (auto *Vector = dyn_cast<VectorType>(T))
    return wrap(VectorType::get(Parts[0], Vector->getElementCount()));
  if (T->isArrayTy())
    return wrap(ArrayType::get(Parts[0], T->getArrayNumElements()));
  return LLVMPointerType(wrap(Parts[0]), T->getPointerAddressSpace());
}

/// A target type like `Ref`, whose first parameter is another type.
LLVMTypeRef gpuWithTypeParameter([[maybe_unused]] LLVMTypeRef Ref,
                                 [[maybe_unused]] LLVMTypeRef Parameter) {
#if LLVM_VERSION_MAJOR >= 16
  auto *Old = unwrap<TargetExtType>(Ref);
  SmallVector<Type *> Types(Old->type_params());
  Types[0] = unwrap(Parameter);
  return wrap(TargetExtType::get(Old->getContext(), Old->getName(), Types, Old->int_params()));
#else
  return nullptr;
#endif
}

LLVMTypeRef gpuArrayOf(LLVMTypeRef T, uint64_t Count) {
  return wrap(ArrayType::get(unwrap(T), Count));
}

void gpuRenameStruct(LLVMTypeRef T, GpuText Name) { unwrap<StructType>(T)->setName(Name.ref()); }

void gpuSetType(LLVMValueRef V, LLVMTypeRef T) { unwrap(V)->mutateType(unwrap(T)); }

/// Sets what a global or a slot holds, what a GEP steps through, or a call's signature.
void gpuSetInnerType(LLVMValueRef Ref, LLVMTypeRef TypeRef) {
  Value *V = unwrap(Ref);
  Type *T = unwrap(TypeRef);
  if (auto *Global = dyn_cast<GlobalValue>(V)) {
    GlobalAccess::valueType(*Global) = T;
  } else if (auto *Slot = dyn_cast<AllocaInst>(V)) {
    Slot->setAllocatedType(T);
  } else if (auto *Address = dyn_cast<GetElementPtrInst>(V)) {
    SmallVector<Value *> Indices(Address->indices());
    Address->setSourceElementType(T);
    Address->setResultElementType(GetElementPtrInst::getIndexedType(T, Indices));
  } else {
    auto *Call = cast<CallBase>(V);
    auto *Signature = cast<FunctionType>(T);
    Call->mutateFunctionType(Signature);
    if (auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
      Call->setCalledOperand(InlineAsm::get(
          Signature, Asm->getAsmString(), Asm->getConstraintString(), Asm->hasSideEffects(),
          Asm->isAlignStack(), Asm->getDialect(), Asm->canThrow()));
  }
}

/// Hands each type in a `byval`, `sret` or like attribute to `Map`, and takes its answer.
void gpuMapTypeAttributes(LLVMValueRef Ref, void *State, LLVMTypeRef (*Map)(void *, LLVMTypeRef)) {
  Value *V = unwrap(Ref);
  forEachTypeAttribute(attributesOf(V), [&](unsigned Index, Attribute Old) {
    Type *New = unwrap(Map(State, wrap(Old.getValueAsType())));
    if (New != Old.getValueAsType())
      setAttributes(V, attributesOf(V).replaceAttributeTypeAtIndex(V->getContext(), Index,
                                                                   Old.getKindAsEnum(), New));
  });
}

/// Fits the `range` of an argument, or at -1 that of a result, to integers of `Bits`. 0 drops it.
void gpuWidenRange(LLVMValueRef Ref, int Index, unsigned Bits, bool Signed) {
  Value *V = unwrap(Ref);
  LLVMContext &Context = V->getContext();
  auto *I = dyn_cast<Instruction>(V);
  if (MDNode *Old = I && Index < 0 ? I->getMetadata(LLVMContext::MD_range) : nullptr) {
    I->setMetadata(LLVMContext::MD_range, nullptr);
    if (Bits) {
      ConstantRange Range = widened(getConstantRangeFromMetadata(*Old), Bits, Signed);
      I->setMetadata(LLVMContext::MD_range,
                     MDBuilder(Context).createRange(Range.getLower(), Range.getUpper()));
    }
  }
#if LLVM_VERSION_MAJOR >= 19
  if (I && !isa<CallBase>(I))
    return;
  AttributeList Attributes = attributesOf(V);
  Attribute Old = Attributes.getAttributeAtIndex(Index + 1, Attribute::Range);
  if (!Old.isValid())
    return;
  Attributes = Attributes.removeAttributeAtIndex(Context, Index + 1, Attribute::Range);
  if (Bits)
    Attributes = Attributes.addAttributeAtIndex(
        Context, Index + 1,
        Attribute::get(Context, Attribute::Range, widened(Old.getRange(), Bits, Signed)));
  setAttributes(V, Attributes);
#endif
}

/// Does nothing if this LLVM has no attribute of that name.
void gpuDropAttribute(LLVMValueRef Ref, unsigned Index, GpuText Name) {
  Value *V = unwrap(Ref);
  if (Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name.ref()))
    setAttributes(V, attributesOf(V).removeParamAttribute(V->getContext(), Index, Kind));
}

/// Drops the attributes of each argument, and of the result, whose type is no longer the one in
/// `Old`.
void gpuDropUnfitAttributes(LLVMValueRef Ref, LLVMTypeRef Old, LLVMTypeRef New) {
  Value *V = unwrap(Ref);
  auto *Before = unwrap<FunctionType>(Old), *After = unwrap<FunctionType>(New);
  AttributeList List = attributesOf(V);
  if (Before->getReturnType() != After->getReturnType())
    List = List.removeAttributesAtIndex(V->getContext(), AttributeList::ReturnIndex);
  for (unsigned Index = 0; Index < Before->getNumParams(); ++Index)
    if (Before->getParamType(Index) != After->getParamType(Index))
      List = List.removeParamAttributes(V->getContext(), Index);
  setAttributes(V, List);
}

/// A constant like `Ref`, of another type and with other operands. `Inner` is for a GEP.
LLVMValueRef gpuRebuildConstant(LLVMValueRef Ref, LLVMTypeRef TypeRef, LLVMTypeRef Inner,
                                GpuList<Constant> Parts) {
  auto *C = unwrap<Constant>(Ref);
  Type *T = unwrap(TypeRef);
  ArrayRef<Constant *> Operands = Parts.ref();
  if (auto *Address = dyn_cast<GEPOperator>(C))
    return wrap(ConstantExpr::getGetElementPtr(unwrap(Inner), Operands[0], Operands.drop_front(),
#if LLVM_VERSION_MAJOR >= 19
                                               Address->getNoWrapFlags(), Address->getInRange()));
#else
                                               Address->isInBounds(), Address->getInRangeIndex()));
#endif
  if (auto *Expression = dyn_cast<ConstantExpr>(C)) {
    // LLVM 14's `extractvalue` takes its type from the promoted aggregate.
    Constant *New = Expression->getWithOperands(Operands, T);
    return wrap(New->getType() == T ? New : ConstantExpr::getTruncOrBitCast(New, T));
  }
  if (isa<PoisonValue>(C))
    return wrap(PoisonValue::get(T));
  if (isa<UndefValue>(C))
    return wrap(UndefValue::get(T));
  if (C->isNullValue())
    return wrap(Constant::getNullValue(T));
  if (auto *Struct = dyn_cast<StructType>(T))
    return wrap(ConstantStruct::get(Struct, Operands));
  if (auto *Array = dyn_cast<ArrayType>(T))
    return wrap(ConstantArray::get(Array, Operands));
  if (T->isVectorTy())
    return wrap(ConstantVector::get(Operands));
  // The rest wrap one global, and have its type.
  C->mutateType(T);
  return Ref;
}

/// Extends bools, or packs a vector of them into bits, where undefined lanes are 0. May give null.
LLVMValueRef gpuWidenConstant(LLVMModuleRef M, LLVMValueRef Ref, LLVMTypeRef TypeRef, bool Signed) {
  auto *C = unwrap<Constant>(Ref);
  Type *T = unwrap(TypeRef);
  const DataLayout &Layout = unwrap(M)->getDataLayout();
  auto Fold = [&](unsigned Opcode, Constant *From, Type *To) {
    return !From || From->getType() == To ? From
                                          : ConstantFoldCastOperand(Opcode, From, To, Layout);
  };
  if (isa<UndefValue>(C))
    return wrap(isa<PoisonValue>(C) ? PoisonValue::get(T) : Constant::getNullValue(T));
  if (C->getType()->getWithNewBitWidth(T->getScalarSizeInBits()) == T)
    return wrap(Fold(Signed ? Instruction::SExt : Instruction::ZExt, C, T));
  auto Integer = [&](Type *Like) {
    return IntegerType::get(T->getContext(), Layout.getTypeSizeInBits(Like));
  };
  if (isa<ConstantVector>(C))
    C = Constant::replaceUndefsWith(C, ConstantInt::getFalse(T->getContext()));
  C = Fold(Instruction::BitCast, C, Integer(C->getType()));
  return wrap(Fold(Instruction::BitCast, Fold(Instruction::ZExt, C, Integer(T)), T));
}

void gpuReplaceInMetadata(LLVMValueRef Old, LLVMValueRef New) {
  // LLVM insists that the two have one type, though metadata does not care.
  Type *Own = unwrap(Old)->getType();
  unwrap(Old)->mutateType(unwrap(New)->getType());
  if (unwrap(Old)->isUsedByMetadata())
    ValueAsMetadata::handleRAUW(unwrap(Old), unwrap(New));
  unwrap(Old)->mutateType(Own);
}

void gpuDestroyIfUnused(LLVMValueRef C) {
  if (unwrap(C)->use_empty())
    unwrap<Constant>(C)->destroyConstant();
}
}
