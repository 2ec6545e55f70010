//! `verify<gpu-types>`: only the integers, vectors and operations that the target has, and its back end gets right.

use rustc_hash::FxHashSet;

use crate::dialects::triple::Target;
use crate::dialects::types::{TypeRules, computed_types, is_narrow_access};
use crate::dialects::vulkan;
use crate::ir::{Cfg, Error, FloatPredicate, Function, Inst, IntPredicate, Opcode, Result, Type, Value};

pub fn verify(rules: TypeRules, function: Function) -> Result {
    match problem(rules, function, vulkan::is_block) {
        Some((inst, problem)) => Err(Error::at(inst, problem)),
        None => Ok(()),
    }
}

/// The first instruction that the target lacks. A variable that `is_exempt` may have any type.
pub fn problem(rules: TypeRules, function: Function, is_exempt: fn(Value) -> bool) -> Option<(Inst, String)> {
    let mut seen = FxHashSet::default();
    Cfg::new(function).reachable().find_map(|inst| {
        let values = || inst.operands().chain([inst.value()]);
        let variables =
            values().filter(|value| value.is_variable() || value.opcode() == Some(Opcode::Alloca));
        let is_plain_memory = |ty: Type| matches!(ty.integer_width(), Some(8 | 16 | 64));
        let mut held = variables.filter(|&variable| !is_exempt(variable)).filter_map(Value::inner_type);
        let in_memory =
            held.find(|&ty| seen.insert(ty) && ty.holds(|ty| is_lacking(rules, ty) && !is_plain_memory(ty)));
        let computed = computed_types(inst)
            .find(|ty| ty.holds(|ty| is_lacking(rules, ty)) && !is_narrow_access(rules, inst));
        let lacking = computed.or(in_memory).map(|ty| format!("the target has no {ty}"));
        Some((inst, lacking.or_else(|| operation_problem(rules, inst))?))
    })
}

fn is_lacking(rules: TypeRules, ty: Type) -> bool {
    rules.lacks(ty) || (rules.target == Target::Vulkan && ty.is_vector() && ty.scalar().bits().is_none())
}

fn operation_problem(rules: TypeRules, inst: Inst) -> Option<String> {
    use Opcode::*;
    let first = inst.operands().next()?.ty();
    let has_bool_vector = [first, inst.ty()].iter().any(|ty| ty.is_vector() && ty.is_bool());
    let is_wrong = match inst.opcode() {
        Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | SIToFP | Switch => first.is_bool(),
        ICmp => first.is_bool() && !matches!(inst.predicate(), Some(IntPredicate::EQ | IntPredicate::NE)),
        BitCast => has_bool_vector,
        _ if rules.target != Target::Vulkan => false,
        FCmp => matches!(inst.float_predicate(), Some(FloatPredicate::ORD | FloatPredicate::UNO)),
        Phi | Select if inst.ty().is_aggregate() => {
            return Some(format!("LLVM's SPIR-V back end has no {} of {}", inst.mnemonic(), inst.ty()));
        }
        Call => {
            let callee = inst.callee().filter(|_| !vulkan::has_intrinsic(inst))?;
            return Some(format!("LLVM's SPIR-V back end lacks {}, or gets it wrong", callee.name()));
        }
        _ => false,
    };
    is_wrong.then(|| format!("the back end gets this {} of {first} wrong", inst.mnemonic()))
}
