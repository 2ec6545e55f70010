//! Takes out of the IR what the back end mishandles, or would ask the device for an extension to keep.

use gpu_spirv_fixups::GLSL_OPCODES;
use gpu_spirv_fixups::spirv::GlslStd450Op;

use crate::dialects::handles::is_handle;
use crate::dialects::stand_ins::Effect;
use crate::dialects::{convergence, vulkan};
use crate::ir::{Function, Kind, Opcode, Result, Session, Type, Value};
use crate::utils::{stand_ins, tokens};

pub fn remove_empty_constructors(session: &Session) -> Result {
    let list = session.module().global("llvm.global_ctors");
    let empty = list.filter(|list| list.inner_type().is_some_and(|list| list.member_count() == 0));
    if let Some(list) = empty {
        session.remove_global(list);
    }
    Ok(())
}

pub fn zero_undefined_members(session: &Session) -> Result {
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
    Ok(())
}

/// The back end puts handles into stack slots, and under `optnone` skips the pass that takes them out again.
pub fn remove_optnone(session: &Session) -> Result {
    let functions = session.module().functions().filter(|function| function.has_attribute("optnone"));
    functions.for_each(|function| session.remove_attribute(function, "optnone"));
    Ok(())
}

/// In `form=strict` each operation is inside its loop's cycle, so the tokens have done their work.
pub fn remove_tokens(session: &Session) -> Result {
    let has_tokens =
        |function: &Function| function.insts().any(|inst| convergence::token_kind(inst).is_some());
    session
        .module()
        .functions()
        .filter(has_tokens)
        .for_each(|function| tokens::remove_all(&session.edit(function)));
    Ok(())
}

/// A division is defined for negative numbers.
pub fn expand_remainders(session: &Session) -> Result {
    for remainder in session.module().insts_of(Opcode::SRem) {
        let editor = session.edit_at(remainder);
        let build = editor.before(remainder);
        let dividend = remainder.operand(0);
        let divisor = remainder.operand(1);
        let rounded = build.binary(Opcode::Mul, build.binary(Opcode::SDiv, dividend, divisor), divisor);
        editor.replace(remainder, build.binary(Opcode::Sub, dividend, rounded));
    }
    Ok(())
}

/// The back end makes a `FaceForward` of `dot(a, b) < 0 ? c : -c`, whatever the type of `c`, and crashes if that is a constant. It sees no product in a sum with 0.
pub fn hide_products(session: &Session) -> Result {
    for select in session
        .module()
        .insts()
        .into_iter()
        .filter(|inst| inst.opcode() == Opcode::Select && inst.ty().scalar().is_float())
    {
        let Some(test) = select.operand(0).as_inst().filter(|test| test.opcode() == Opcode::FCmp) else {
            continue;
        };
        for (index, product) in
            test.operands().enumerate().filter_map(|(index, it)| Some((index, it.as_inst()?)))
        {
            let is_product = product.opcode() == Opcode::FMul
                || product.callee().is_some_and(|it| it.name_starts_with("llvm.spv.fdot"));
            if is_product && test.operand(1 - index).is_constant() {
                let editor = session.edit_at(select);
                editor.set_operand(
                    test,
                    index,
                    editor.before(test).binary(Opcode::FAdd, product.value(), product.ty().zero()),
                );
            }
        }
    }
    Ok(())
}

pub fn drop_flags(session: &Session) -> Result {
    let insts = session.module().insts().into_iter().filter(|inst| inst.opcode() != Opcode::GetElementPtr);
    insts.for_each(|inst| session.drop_assumptions(inst));
    Ok(())
}

/// SPIR-V has no poison without the extension, so an undefined value needs no `freeze`.
pub fn avoid_poison_and_fma(session: &Session) -> Result {
    let module = session.module();
    for call in ["llvm.fma.", "llvm.fmuladd."].into_iter().flat_map(|name| module.calls_of(name)) {
        let editor = session.edit_at(call);
        let head = [GLSL_OPCODES + GlslStd450Op::Fma as u32, 0].map(|number| module.i32(number));
        let arguments: Vec<Value> = head.into_iter().chain(call.arguments()).collect();
        editor.replace(
            call,
            stand_ins::call(editor.before(call), Effect::Pure, call.ty(), &arguments, None).value(),
        );
    }
    for function in module.definitions() {
        let editor = session.edit(function);
        for freeze in function.insts().filter(|inst| inst.opcode() == Opcode::Freeze).collect::<Vec<_>>() {
            editor.replace(freeze, freeze.operand(0));
        }
        for inst in function.insts() {
            for (index, operand) in
                inst.operands().enumerate().filter(|(_, operand)| !is_handle(operand.ty()))
            {
                editor.set_operand(inst, index, without_poison(operand));
            }
        }
    }
    for variable in module.globals() {
        if let Some(initializer) = variable.initializer().filter(|it| !it.ty().holds(is_handle)) {
            session.set_initializer(variable, without_poison(initializer));
        }
    }
    Ok(())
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
