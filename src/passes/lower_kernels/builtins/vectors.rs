//! The builtins that load, store and pick lanes.

use crate::dialects::opencl::{Builtin, VectorAccess, is_numeric};
use crate::ir::{Builder, Inst, IntPredicate, Opcode, Value};
use crate::utils::conversions;
use crate::utils::formula::Number;

/// `vloadN`, `vstoreN` and their forms for halves. The pointer is aligned only like one lane.
pub fn access(build: Builder, builtin: &Builtin) -> Option<Value> {
    let call = builtin.call;
    let access = VectorAccess::of(builtin)?;
    let value_type = access.value_type(call);
    let lane = if access.converts { value_type.integer(16) } else { value_type.scalar() };
    let [offset, base] = [0, 1].map(|after| call.operand(access.offset_argument() + after));
    let start = build.gep(lane.array_of(access.stride.into()), base, &[offset]);
    let pointers = (0..access.lanes).map(|index| build.gep(lane, start, &[build.module().i32(index)]));
    if access.is_store {
        let value = Number { build, value: call.operand(0) };
        let stored = if access.converts { conversions::narrow(value, 16, access.rounding) } else { value };
        let stores = stored.lanes().zip(pointers).map(|(lane, pointer)| build.store(lane.value, pointer));
        return stores.collect::<Vec<_>>().pop().map(Inst::value);
    }
    let lanes: Vec<Value> = pointers.map(|pointer| build.load(lane, pointer)).collect();
    let value = if value_type.is_vector() { build.vector(&lanes) } else { lanes[0] };
    Some(if access.converts { conversions::from_half(Number { build, value }).value } else { value })
}

/// `shuffle`, `shuffle2`, `select` and `bitselect`, which only move bits.
pub fn choose(build: Builder, builtin: &Builtin) -> Option<Value> {
    let ty = builtin.call.ty();
    let arguments: Vec<Number> = builtin.call.arguments().map(|value| Number { build, value }).collect();
    let (&mask, sources) = arguments.split_last()?;
    let has_lanes = |source: &Number| source.ty().scalar() == ty.scalar();
    if !is_numeric(ty)
        || !is_numeric(mask.ty())
        || mask.ty().lanes() != ty.lanes()
        || !sources.iter().all(has_lanes)
    {
        return None;
    }
    let result = match (&*builtin.name, sources) {
        ("shuffle", [_]) | ("shuffle2", [_, _]) => {
            let lanes: Vec<Number> = sources.iter().flat_map(|source| source.lanes()).collect();
            let picked: Vec<Value> = mask.lanes().map(|index| pick_lane(&lanes, index).value).collect();
            build.vector(&picked)
        }
        // Of a vector's lanes, only the highest bit counts.
        ("select", &[no, yes]) if ty.is_vector() => mask.is(IntPredicate::SLT, 0).select(yes, no).value,
        ("select", &[no, yes]) => mask.is(IntPredicate::NE, 0).select(yes, no).value,
        ("bitselect", &[no, yes]) => {
            let bits = (no.to_bits() & !mask.to_bits()) | (yes.to_bits() & mask.to_bits());
            bits.cast(Opcode::BitCast, ty).value
        }
        _ => return None,
    };
    Some(result)
}

/// The least and the greatest of floats. libclc's would order the two zeros, which OpenCL does not ask and Vulkan does not do.
pub fn bound(build: Builder, builtin: &Builtin) -> Option<Value> {
    let ty = builtin.call.ty();
    let arguments: Vec<Value> = builtin.call.arguments().collect();
    if !ty.scalar().is_float() || arguments.iter().any(|it| ![ty, ty.scalar()].contains(&it.ty())) {
        return None;
    }
    let apply = |intrinsic: &str, operands: [Value; 2]| {
        build.intrinsic(intrinsic, &operands.map(|it| if it.ty() == ty { it } else { build.splat(it, ty) }))
    };
    Some(match (&*builtin.name, &arguments[..]) {
        ("fmin" | "min", &[a, b]) => apply("llvm.minnum", [a, b]),
        ("fmax" | "max", &[a, b]) => apply("llvm.maxnum", [a, b]),
        ("clamp", &[a, least, most]) => apply("llvm.minnum", [apply("llvm.maxnum", [a, least]), most]),
        _ => return None,
    })
}

/// Each bit of the index halves the lanes. Bits beyond those do not count.
fn pick_lane<'e>(lanes: &[Number<'e>], index: Number<'e>) -> Number<'e> {
    if let [only] = lanes {
        return *only;
    }
    let (low, high) = lanes.split_at(lanes.len() / 2);
    (index & low.len() as u32).is(IntPredicate::NE, 0).select(pick_lane(high, index), pick_lane(low, index))
}
