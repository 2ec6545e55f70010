//! `verify<gpu-types>`: only the integers, vectors and operations that LLVM's SPIR-V back end gets right.

use rustc_hash::FxHashSet;

use crate::ir::{Cfg, Error, FloatPredicate, Function, Inst, IntPredicate, Opcode, Result, Type};
use crate::target::vulkan;

pub fn verify(function: Function) -> Result {
    problem(function).map_or(Ok(()), |(inst, problem)| Err(Error::at(inst, problem)))
}

pub fn problem(function: Function) -> Option<(Inst, String)> {
    let mut seen = FxHashSet::default();
    Cfg::new(function).insts().find_map(|(_, inst)| {
        let values = || inst.operands().chain([inst.value()]);
        let variables =
            values().filter(|value| value.is_variable() || value.opcode() == Some(Opcode::Alloca));
        let mut types =
            values().map(|value| value.ty()).chain(variables.filter_map(|variable| variable.inner_type()));
        let lacking =
            types.find(|&ty| seen.insert(ty) && ty.holds(is_lacking)).map(|ty| format!("SPIR-V has no {ty}"));
        Some((inst, lacking.or_else(|| operation_problem(inst))?))
    })
}

fn is_lacking(ty: Type) -> bool {
    let has_lanes = vulkan::has_vector_length(ty.lanes()) && ty.scalar().bits().is_some();
    ty.integer_width().is_some_and(|bits| !vulkan::has_width(bits)) || (ty.is_vector() && !has_lanes)
}

fn operation_problem(inst: Inst) -> Option<String> {
    use Opcode::*;
    let first = inst.operands().next()?.ty();
    let has_bool_vector = [first, inst.ty()].iter().any(|ty| ty.is_vector() && ty.is_bool());
    let is_wrong = match inst.opcode() {
        Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | SIToFP | Switch => first.is_bool(),
        ICmp => first.is_bool() && !matches!(inst.predicate(), Some(IntPredicate::EQ | IntPredicate::NE)),
        FCmp => matches!(inst.float_predicate(), Some(FloatPredicate::ORD | FloatPredicate::UNO)),
        BitCast => has_bool_vector,
        Phi | Select if inst.ty().is_aggregate() => {
            return Some(format!("LLVM's SPIR-V back end has no {} of {}", inst.mnemonic(), inst.ty()));
        }
        Call => {
            let callee = inst.callee().filter(|_| !vulkan::has_intrinsic(inst))?;
            return Some(format!("LLVM's SPIR-V back end lacks {}, or gets it wrong", callee.name()));
        }
        _ => false,
    };
    is_wrong.then(|| format!("LLVM's SPIR-V back end gets this {} of {first} wrong", inst.mnemonic()))
}
