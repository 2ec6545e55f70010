//! Which pointers may lead to the same memory, in the whole module and at any time.
//!
//! This is Steensgaard's analysis without its levels: a pointer is in one class with all that it is computed
//! from, passed as, or stored behind. It takes linear time and errs only towards "may".

use rustc_hash::FxHashSet;

use super::calls::followed_callee;
use crate::dialects::intrinsics::{self, Effect};
use crate::ir::{Inst, Kind, Opcode, Type, Value, reachable};

/// All values through which the memory behind `pointers` may be reached, by any number of loads.
pub fn leading_to(pointers: impl IntoIterator<Item = Value>) -> FxHashSet<Value> {
    let mut joined = FxHashSet::default();
    let ties_of = |value: Value| {
        let mut ties = Vec::new();
        // The value's own definition, and each of its uses, may tie it to others.
        for site in value.users().into_iter().chain([value]) {
            match site.as_inst().filter(|&inst| followed_callee(inst).is_some()) {
                Some(call) => ties.extend(across_call(call, value)),
                None if joined.insert(site) => ties.extend(tied_by(site)),
                None => {}
            }
        }
        ties.into_iter().filter(|&tie| may_be_address(tie))
    };
    reachable(pointers, ties_of).collect()
}

/// What one instruction, constant, parameter or function puts into one class. A function stands for its result.
fn tied_by(site: Value) -> Vec<Value> {
    let all = || site.operands().chain([site]).collect();
    let Some(inst) = site.as_inst() else {
        return match (site.kind(), site.as_function(), site.owner()) {
            (_, Some(function), _) => {
                let returns = function.insts().filter(|inst| inst.opcode() == Opcode::Return);
                returns
                    .flat_map(Inst::operands)
                    .chain(function.calls().into_iter().map(Inst::value))
                    .collect()
            }
            (Kind::Argument, _, Some(function)) => {
                let position = function.arguments().position(|parameter| parameter == site);
                function.calls().into_iter().filter_map(|call| call.argument(position?)).collect()
            }
            (Kind::Global, ..) => site.initializer().into_iter().chain([site]).collect(),
            (Kind::Expression | Kind::Aggregate, ..) => all(),
            _ => Vec::new(),
        };
    };
    match inst.opcode() {
        Opcode::Load if !may_be_address(site) => Vec::new(),
        Opcode::Store if !may_be_address(inst.operand(0)) => Vec::new(),
        Opcode::Return => vec![inst.function().value()],
        Opcode::ICmp => Vec::new(),
        _ if inst.is_call() => match intrinsics::effect(inst) {
            Some(Effect::Copy | Effect::Identity) => inst.arguments().chain([site]).collect(),
            _ => Vec::new(),
        },
        _ => all(),
    }
}

/// What `value`, an argument or the result of the call, is called in the callee.
fn across_call(call: Inst, value: Value) -> Vec<Value> {
    let callee = followed_callee(call).expect("the caller has checked");
    let parameters = call.arguments().zip(callee.arguments()).filter(|&(argument, _)| argument == value);
    parameters
        .map(|(_, parameter)| parameter)
        .chain((call.value() == value).then(|| callee.value()))
        .collect()
}

fn may_be_address(value: Value) -> bool {
    let is_integer_address = || {
        value.opcode() == Some(Opcode::PtrToInt)
            || (!value.is_constant()
                && value.users().iter().any(|user| user.opcode() == Some(Opcode::IntToPtr)))
    };
    !matches!(value.kind(), Kind::Literal | Kind::Undefined)
        && (value.ty().holds(Type::is_pointer) || is_integer_address())
}
