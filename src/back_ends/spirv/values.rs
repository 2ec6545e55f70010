//! Takes out of the IR what the back end mishandles, or would ask the device for an extension to keep.

use gpu_spirv_fixups::spirv::GlslStd450Op;

use crate::dialects::handles::is_handle;
use crate::dialects::{convergence, vulkan};
use crate::ir::{Function, Inst, Kind, Opcode, Session, Type, Value};
use crate::utils::{stand_ins, tokens};

pub fn remove_empty_constructors(session: &Session) {
    let is_empty = |list: &Value| list.inner_type().is_some_and(|list| list.member_count() == 0);
    session.remove_globals(|global| global.name() == "llvm.global_ctors" && is_empty(global));
}

pub fn zero_undefined_members(session: &Session) {
    for variable in session.module().globals() {
        let Some(old) =
            variable.initializer().filter(|it| it.kind() == Kind::Aggregate && !it.ty().holds(is_handle))
        else {
            continue;
        };
        let is_plain = |ty: Type| ty.is_aggregate() && !ty.holds(vulkan::is_padding);
        session.set_initializer(
            variable,
            map_undefined(old, &|ty| if is_plain(ty) { ty.zero() } else { ty.undef() }),
        );
    }
}

/// The back end puts handles into stack slots, and under `optnone` skips the pass that takes them out again.
pub fn remove_optnone(session: &Session) {
    let functions = session.module().functions().filter(|function| function.has_attribute("optnone"));
    functions.for_each(|function| session.remove_attribute(function, "optnone"));
}

/// Each operation is inside its loop's construct, so the tokens have done their work.
pub fn remove_tokens(session: &Session, function: Function) {
    if function.insts().any(|inst| convergence::token_kind(inst).is_some()) {
        tokens::remove_all(&session.edit(function));
    }
}

/// A division is defined for negative numbers.
pub fn expand_remainder(session: &Session, remainder: Inst) {
    let [dividend, divisor] = [0, 1].map(|operand| remainder.operand(operand));
    session.replace(remainder, |build| {
        let rounded = build.binary(Opcode::Mul, build.binary(Opcode::SDiv, dividend, divisor), divisor);
        build.binary(Opcode::Sub, dividend, rounded)
    });
}

/// Turns each conversion of a bool to a float into a choice between two constants.
pub fn select_floats(session: &Session) {
    let casts =
        [Opcode::UIToFP, Opcode::SIToFP].into_iter().flat_map(|opcode| session.module().insts_of(opcode));
    for cast in casts.filter(|cast| cast.operand(0).ty().scalar().is_bool()) {
        let one = cast.ty().splat_float(if cast.opcode() == Opcode::SIToFP { -1.0 } else { 1.0 });
        session.replace(cast, |build| build.select(cast.operand(0), one, cast.ty().zero(), c""));
    }
}

/// The back end makes a `FaceForward` of `dot(a, b) < 0 ? c : -c`, whatever the type of `c`, and crashes if that is a constant. It sees no product in a sum with 0.
pub fn hide_product(session: &Session, select: Inst) {
    let test = select.operand(0).as_inst_of(Opcode::FCmp);
    let Some(test) = test.filter(|_| select.ty().scalar().is_float()) else { return };
    for (index, product) in test.operands().enumerate().filter_map(|(index, it)| Some((index, it.as_inst()?)))
    {
        let is_product = product.opcode() == Opcode::FMul || product.calls("llvm.spv.fdot");
        if is_product && test.operand(1 - index).is_constant() {
            let editor = session.edit_at(select);
            let sum = editor.before(test).binary(Opcode::FAdd, product.value(), product.ty().zero());
            editor.set_operand(test, index, sum);
        }
    }
}

pub fn drop_flags(session: &Session) {
    let insts = session.module().insts_where(|inst| inst.opcode() != Opcode::GetElementPtr);
    insts.into_iter().for_each(|inst| session.drop_assumptions(inst));
}

/// SPIR-V has no poison without the extension, so an undefined value needs no `freeze`.
pub fn avoid_poison_and_fma(session: &Session) {
    let module = session.module();
    for call in ["llvm.fma.", "llvm.fmuladd."].into_iter().flat_map(|name| module.calls_of(name)) {
        let operands: Vec<Value> = call.arguments().collect();
        session.replace(call, |build| stand_ins::extended(build, GlslStd450Op::Fma, &operands));
    }
    for freeze in module.insts_of(Opcode::Freeze) {
        session.replace(freeze, |_| freeze.operand(0));
    }
    for inst in module.insts() {
        for (index, old) in inst.operands().enumerate().filter(|(_, operand)| !is_handle(operand.ty())) {
            let new = without_poison(old);
            if new != old {
                session.edit_at(inst).set_operand(inst, index, new);
            }
        }
    }
    for variable in module.globals() {
        if let Some(initializer) = variable.initializer().filter(|it| !it.ty().holds(is_handle)) {
            session.set_initializer(variable, without_poison(initializer));
        }
    }
}

fn without_poison(value: Value) -> Value {
    map_undefined(value, &Type::undef)
}

/// Replaces each `undef` and `poison` in a constant. It recurses once for each level of the type.
fn map_undefined(value: Value, map: &dyn Fn(Type) -> Value) -> Value {
    match value.kind() {
        Kind::Undefined => map(value.ty()),
        Kind::Aggregate => {
            value.ty().aggregate(&value.operands().map(|it| map_undefined(it, map)).collect::<Vec<Value>>())
        }
        _ => value,
    }
}
