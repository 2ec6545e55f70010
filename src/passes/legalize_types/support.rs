//! Which instructions with illegal types the later phases cannot rewrite.

use super::{has_odd_width, is_illegal, is_memory_access, operations, types_of};
use crate::ir::{Inst, Kind, Opcode, Type};

/// Beyond these, the output would grow out of all proportion.
const MAX_BITS: u32 = 1024;
const MAX_LANES: u64 = 4096;

/// Intrinsics whose vector form is more than their scalar form in each lane.
const MIXING_LANES: [&str; 5] = [
    "llvm.spv.normalize.",
    "llvm.spv.reflect.",
    "llvm.spv.refract.",
    "llvm.spv.faceforward.",
    "llvm.spv.cross.",
];

pub fn problem(inst: Inst) -> Option<String> {
    let ty = types_of(inst).find(|&ty| is_illegal(ty) || holds_illegal(ty))?;
    let what = inst.callee().map_or_else(|| inst.mnemonic(), |callee| format!("call of {}", callee.name()));
    (!can_rewrite(inst)).then(|| format!("SPIR-V has no {ty}, and this {what} cannot do without"))
}

fn holds_illegal(ty: Type) -> bool {
    ty.is_aggregate() && ty.holds(is_illegal)
}

fn can_rewrite(inst: Inst) -> bool {
    use Opcode::*;
    let is_number = |ty: Type| {
        ty.scalar().bits().is_some_and(|bits| bits <= MAX_BITS) && (1..=MAX_LANES).contains(&ty.lanes())
    };
    let is_plain = |value: crate::ir::Value| match value.kind() {
        Kind::Argument | Kind::Expression => false,
        _ => value.constant_parts().all(|part| part.kind() != Kind::Expression),
    };
    let has_plain_operands = inst.operands().filter(|operand| is_illegal(operand.ty())).all(is_plain);
    if !has_plain_operands || !types_of(inst).filter(|&ty| is_illegal(ty)).all(is_number) || inst.is_atomic()
    {
        return false;
    }
    let is_wide = types_of(inst).any(|ty| ty.scalar().bits().is_some_and(|bits| bits > 64));
    let is_little_endian = || inst.block().function().module().is_little_endian();
    match inst.opcode() {
        Call if operations::is_expanded(inst) => operations::can_expand(inst),
        Call => !types_of(inst).any(has_odd_width) && works_by_lane(inst),
        ExtractValue => inst.operand(0).as_inst().is_some_and(operations::is_expanded),
        _ if types_of(inst).any(holds_illegal) => false,
        _ if is_memory_access(inst) || inst.opcode() == BitCast => is_little_endian(),
        GetElementPtr => !types_of(inst).any(Type::is_vector),
        UDiv | SDiv | URem | SRem | UIToFP | SIToFP | FPToUI | FPToSI | Switch => !is_wide,
        Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | ICmp | Trunc | ZExt | SExt => true,
        FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FPExt | FPTrunc => true,
        Phi | Select | Freeze | ExtractElement | InsertElement | ShuffleVector => true,
        _ => false,
    }
}

fn works_by_lane(call: Inst) -> bool {
    let (Some(callee), lanes) = (call.callee(), call.ty().lanes()) else { return false };
    let scalars: Vec<Type> = call.arguments().map(|argument| argument.ty().scalar()).collect();
    call.ty().is_vector()
        && types_of(call).all(|ty| !ty.is_vector() || ty.lanes() == lanes)
        && (lanes == 1 || !MIXING_LANES.iter().any(|prefix| callee.name_starts_with(prefix)))
        && callee.has_overload(call.ty().scalar().function_of(&scalars))
}
