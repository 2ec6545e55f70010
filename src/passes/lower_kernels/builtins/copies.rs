//! The builtins that loop over memory.

use super::work_items::{self, Query};
use crate::dialects::opencl::{Builtin, is_integer};
use crate::dialects::vulkan::WORKGROUP;
use crate::ir::{Builder, IntPredicate, Opcode, Type, Value};
use crate::utils::control_flow;
use crate::utils::formula::Number;

/// `async_work_group_copy` and its strided form copy at once, each invocation its share. Waiting is then a barrier.
pub fn asynchronous(build: Builder, builtin: &Builtin) -> Option<Value> {
    let call = builtin.call;
    let any = |_| true;
    let is_strided = match &*builtin.name {
        "prefetch" if call.ty().is_void() => return Some(call.value()),
        "async_work_group_copy" if builtin.takes(&[Type::is_pointer, Type::is_pointer, is_integer, any]) => {
            false
        }
        "async_work_group_strided_copy"
            if builtin.takes(&[Type::is_pointer, Type::is_pointer, is_integer, is_integer, any]) =>
        {
            true
        }
        _ => return None,
    };
    let event = call.arguments().last().filter(|event| event.ty() == call.ty())?;
    let element = pointee(build, &call.callee()?.demangled_parameters())?;
    let word = |value: Value| Number { build, value }.resize(32, false);
    let count = word(call.operand(2));
    let stride = if is_strided { word(call.operand(3)) } else { count.constant(1) };
    let own = word(work_items::linear_id(build, Query::LocalId, Query::LocalSize));
    let step = word(work_items::invocations_in_group(build));
    let rounds = (count + step - own - 1).apply(Opcode::UDiv, step);

    let editor = build.editor();
    control_flow::repeat(editor, call, rounds.value, |at, round| {
        let build = editor.before(at);
        let index = Number { build, value: round } * step + own;
        // Only the side in global memory has the stride.
        let [to, from] = [call.operand(0), call.operand(1)].map(|base| {
            let index = if base.ty().address_space() == Some(WORKGROUP) { index } else { index * stride };
            build.gep(element, base, &[index.value])
        });
        build.store(build.load(element, from), to);
    });
    Some(event)
}

/// A type with the size of what the first parameter points to, as in `(float vector[3] AS3*, ...)`.
fn pointee(build: Builder, parameters: &str) -> Option<Type> {
    let module = build.module();
    let first = parameters.split(',').next()?;
    let scalars = [
        ("char", module.int_type(8)),
        ("short", module.int_type(16)),
        ("half", module.int_type(16)),
        ("long", module.int_type(64)),
        ("int", module.int_type(32)),
        ("float", module.float_of_width(32)),
        ("double", module.float_of_width(64)),
    ];
    let (_, scalar) = scalars.into_iter().find(|(name, _)| first.contains(name))?;
    let Some((_, rest)) = first.split_once("vector[") else { return Some(scalar) };
    Some(scalar.vector_of(rest.split(']').next()?.parse::<u32>().ok()?.next_power_of_two()))
}

/// C's `memcmp`, and the `bcmp` that LLVM makes of it.
pub fn compare(build: Builder, builtin: &Builtin) -> Option<Value> {
    let call = builtin.call;
    let has_signature =
        builtin.takes(&[Type::is_pointer, Type::is_pointer, is_integer]) && is_integer(call.ty());
    if !matches!(&*builtin.name, "memcmp" | "bcmp") || !has_signature {
        return None;
    }
    let editor = build.editor();
    let module = build.module();
    let byte = module.int_type(8);
    let count = build.resize(call.operand(2), module.int_type(32), false);
    let [order] = control_flow::fold(editor, call, count, [call.ty().zero()], |at, index, [order]| {
        let build = editor.before(at);
        let [left, right] = [0, 1].map(|side| {
            let value = build.load(byte, build.gep(byte, call.operand(side), &[index]));
            Number { build, value: build.resize(value, call.ty(), false) }
        });
        let order = left.with(order);
        [order.is(IntPredicate::EQ, 0).select(left - right, order).value]
    });
    Some(order)
}

/// C's `strlen`, which LLVM also makes of a loop.
pub fn measure(build: Builder, builtin: &Builtin) -> Option<Value> {
    let call = builtin.call;
    if builtin.name != "strlen" || !builtin.takes(&[Type::is_pointer]) || !is_integer(call.ty()) {
        return None;
    }
    let editor = build.editor();
    let before = call.block();
    let done = editor.split_block(call, "measured");
    let step = editor.append_block("measure");
    editor.set_successor(before.terminator(), 0, step);
    let length = editor.add_phi(step, call.ty(), 2, c"length");
    let build = editor.at_end(step).like(call);
    let byte = call.ty().integer(8);
    let letter =
        Number { build, value: build.load(byte, build.gep(byte, call.operand(0), &[length.value()])) };
    let next = letter.with(length.value()) + 1;
    build.branch_if(letter.is(IntPredicate::EQ, 0).value, done, step);
    editor.set_incoming(length, [(call.ty().zero(), before), (next.value, step)]);
    Some(length.value())
}
