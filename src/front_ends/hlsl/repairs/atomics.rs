//! Turns HLSL's `Interlocked` functions into atomics.
//!
//! HLSL has no references, so `gpu-clang`'s header takes the destination by value. Once that is inlined, the value is
//! the load from the destination, whose address the atomic gets.

use gpu_spirv_fixups::spirv::{Op, Scope};

use super::{header, texels};
use crate::dialects::stand_ins::Effect;
use crate::dialects::vulkan;
use crate::ir::{AtomicRMWBinOp, Builder, Inst, Opcode, Result, Session, Value, bail};
use crate::utils::stand_ins::instruction;

const OPERATIONS: [(Op, AtomicRMWBinOp); 9] = [
    (Op::AtomicExchange, AtomicRMWBinOp::Xchg),
    (Op::AtomicIAdd, AtomicRMWBinOp::Add),
    (Op::AtomicSMin, AtomicRMWBinOp::Min),
    (Op::AtomicUMin, AtomicRMWBinOp::UMin),
    (Op::AtomicSMax, AtomicRMWBinOp::Max),
    (Op::AtomicUMax, AtomicRMWBinOp::UMax),
    (Op::AtomicAnd, AtomicRMWBinOp::And),
    (Op::AtomicOr, AtomicRMWBinOp::Or),
    (Op::AtomicXor, AtomicRMWBinOp::Xor),
];

const NO_DESTINATION: &str = "the destination of an atomic must be groupshared or in a writable resource; \
                              name it in the call itself, and not through a local or an inout parameter";

pub fn lower(session: &Session) -> Result {
    let module = session.module();
    for (name, opcode) in
        [("llvm.spv.interlocked.add", Op::AtomicIAdd), ("llvm.spv.interlocked.or", Op::AtomicOr)]
    {
        for call in module.calls_of(name) {
            let editor = session.edit_at(call);
            let old = atomic(editor.before(call), call, opcode, call.operand(0), &[call.operand(1)])?;
            editor.replace(call, old);
        }
    }
    // Its arguments are the opcode, the destination, the value, and for a comparison what the destination should hold.
    for call in module.calls_of(&header::mangled("atomic")) {
        let editor = session.edit_at(call);
        let opcode = call.integer_argument(0).and_then(|number| Op::from_u32(number as u32));
        let (Some(opcode), Some((pointer, reads))) =
            (opcode, destination(editor.before(call), call.operand(1)))
        else {
            bail!(call, "{NO_DESTINATION}");
        };
        let values: Vec<Value> = call.arguments().skip(2).collect();
        editor.replace(call, atomic(editor.before(call), call, opcode, pointer, &values)?);
        reads.into_iter().for_each(|read| editor.remove(read));
    }
    Ok(())
}

/// The address that a value was read from for this one use, and the instructions that read it, from the last on.
fn destination(build: Builder, value: Value) -> Option<(Value, Vec<Inst>)> {
    let only_use = |value: Value| value.as_inst().filter(|_| value.has_one_use());
    let read = only_use(value)?;
    match read.opcode() {
        Opcode::Load => Some((read.operand(0), vec![read])),
        Opcode::ExtractElement => {
            let load = only_use(read.operand(0)).filter(|load| load.opcode() == Opcode::Load)?;
            let lane = build.gep(load.ty(), load.operand(0), &[build.module().i32(0), read.operand(1)]);
            Some((lane, vec![read, load]))
        }
        _ => None,
    }
}

fn atomic(build: Builder, call: Inst, opcode: Op, pointer: Value, values: &[Value]) -> Result<Value> {
    let module = build.module();
    let object = pointer.underlying_object();
    let scope = pointer.ty().address_space().and_then(vulkan::shared_within);
    let Some(scope) = scope else { bail!(call, "{NO_DESTINATION}") };
    if let Some(texel) = object.as_inst().filter(|&inst| texels::is_texel_pointer(inst)) {
        if pointer != object || texels::channels(texel) != 1 {
            bail!(call, "an atomic needs a texel of one integer; declare the image with int or uint");
        }
        let head = [texel.operand(0), texel.operand(1), module.i32(Scope::Device as u32)];
        // There is one relaxed order for each value.
        let operands = [&head[..], &vec![module.i32(0); values.len()], values].concat();
        return Ok(instruction(build, opcode, Effect::Writes, call.ty(), &operands, 0));
    }
    // Only an exchange takes a float, and does not look at it.
    let word = module.int_type(call.ty().bits().unwrap_or(32));
    let value = build.cast(Opcode::BitCast, values[0], word);
    let old = match OPERATIONS.iter().find(|row| row.0 == opcode) {
        Some(&(_, operation)) => build.atomic_update(operation, pointer, value, scope),
        None => build.compare_exchange(pointer, build.cast(Opcode::BitCast, values[1], word), value, scope),
    };
    Ok(build.cast(Opcode::BitCast, old, call.ty()))
}
