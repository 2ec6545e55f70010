//! Which instructions with illegal types the later phases cannot rewrite.

use super::legality::{can_split, has_illegal_type, holds_illegal};
use super::operations;
use super::signatures::Signatures;
use crate::dialects::types::{TypeRules, computed_types};
use crate::ir::{Inst, Kind, Opcode, Type, Value};

/// Intrinsics whose vector form is more than their scalar form in each lane.
const MIXING_LANES: [&str; 5] = [
    "llvm.spv.normalize.",
    "llvm.spv.reflect.",
    "llvm.spv.refract.",
    "llvm.spv.faceforward.",
    "llvm.spv.cross.",
];

pub fn problem(rules: TypeRules, signatures: &Signatures, inst: Inst) -> Option<String> {
    let is_concerned =
        |&ty: &Type| (rules.lacks(ty) && has_illegal_type(rules, inst)) || holds_illegal(rules, ty);
    let ty = computed_types(inst).find(is_concerned)?;
    let what = inst.callee().map_or_else(|| inst.mnemonic(), |callee| format!("call of {}", callee.name()));
    (!can_rewrite(rules, signatures, inst))
        .then(|| format!("the target has no {ty}, and this {what} cannot do without"))
}

fn can_rewrite(rules: TypeRules, signatures: &Signatures, inst: Inst) -> bool {
    use Opcode::*;
    let function = inst.function();
    let is_plain = |value: Value| match value.kind() {
        Kind::Argument => signatures.changes(function),
        Kind::Expression => false,
        _ => value.constant_parts().all(|part| part.kind() != Kind::Expression),
    };
    let is_split = |ty: Type| rules.lacks(ty) || holds_illegal(rules, ty);
    let has_plain_operands = inst.operands().filter(|operand| is_split(operand.ty())).all(is_plain);
    let has_aggregate = computed_types(inst).any(|ty| holds_illegal(rules, ty));
    if !has_plain_operands || !computed_types(inst).all(|ty| can_split(rules, ty)) || inst.is_atomic() {
        return false;
    }
    match inst.opcode() {
        Call if operations::is_expanded(rules, inst) => operations::can_expand(inst),
        Call if inst.callee().is_some_and(|callee| signatures.changes(callee)) => true,
        Call => {
            !has_aggregate && !computed_types(inst).any(|ty| rules.lacks_width(ty)) && works_by_lane(inst)
        }
        Return => signatures.changes(function),
        ExtractValue | InsertValue | Phi | Select => true,
        Load | Store => function.module().is_little_endian() && !(has_aggregate && inst.is_volatile()),
        _ if has_aggregate => false,
        BitCast => {
            let is_wide_float = |ty: Type| ty.is_float() && ty.bits() > Some(64);
            function.module().is_little_endian() && !computed_types(inst).map(Type::scalar).any(is_wide_float)
        }
        GetElementPtr => !computed_types(inst).any(Type::is_vector),
        UDiv | SDiv | URem | SRem | Switch => true,
        UIToFP | SIToFP | FPToUI | FPToSI => computed_types(inst)
            .map(Type::scalar)
            .all(|ty| ty.integer_width().is_some() || matches!(ty.bits(), Some(..=64))),
        Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | ICmp | Trunc | ZExt | SExt => true,
        FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FPExt | FPTrunc => true,
        Freeze | ExtractElement | InsertElement | ShuffleVector => true,
        _ => false,
    }
}

fn works_by_lane(call: Inst) -> bool {
    let (Some(callee), lanes) = (call.callee(), call.ty().lanes()) else { return false };
    let scalars: Vec<Type> = call.arguments().map(|argument| argument.ty().scalar()).collect();
    call.ty().is_vector()
        && computed_types(call).all(|ty| !ty.is_vector() || ty.lanes() == lanes)
        && (lanes == 1 || !MIXING_LANES.iter().any(|prefix| callee.name_starts_with(prefix)))
        && callee.has_overload(call.ty().scalar().function_of(&scalars))
}
