//! The functions that say which invocation runs, as OpenCL, NVPTX and AMDGPU spell them.

use Query::*;
use gpu_spirv_fixups::WORK_DIMENSIONS;
use gpu_spirv_fixups::spirv::Op;

use crate::dialects::kernels::required_size;
use crate::dialects::opencl::is_integer;
use crate::dialects::pattern;
use crate::dialects::pattern::Pattern::{self, Builtin, Prefix};
use crate::dialects::stand_ins::Effect;
use crate::ir::{Builder, Inst, Opcode, Value};
use crate::utils::stand_ins;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    GroupCount,
    GlobalOffset,
}

/// A builtin takes the dimension as its argument, and an intrinsic's name ends in it.
const QUERIES: &[(Pattern, Query)] = &[
    (Builtin("get_global_id"), GlobalId),
    (Builtin("get_local_id"), LocalId),
    (Builtin("get_group_id"), GroupId),
    (Builtin("get_global_size"), GlobalSize),
    (Builtin("get_local_size"), LocalSize),
    (Builtin("get_enqueued_local_size"), LocalSize),
    (Builtin("get_num_groups"), GroupCount),
    (Builtin("get_global_offset"), GlobalOffset),
    (Prefix("llvm.nvvm.read.ptx.sreg.tid."), LocalId),
    (Prefix("llvm.nvvm.read.ptx.sreg.ctaid."), GroupId),
    (Prefix("llvm.nvvm.read.ptx.sreg.ntid."), LocalSize),
    (Prefix("llvm.nvvm.read.ptx.sreg.nctaid."), GroupCount),
    (Prefix("llvm.amdgcn.workitem.id."), LocalId),
    (Prefix("llvm.amdgcn.workgroup.id."), GroupId),
];

pub fn lower(build: Builder, call: Inst) -> Option<Value> {
    if !is_integer(call.ty()) {
        return None;
    }
    let is = |name| pattern::matches(&[Builtin(name)], call) && call.argument_count() == 0;
    let number = if is("get_work_dim") {
        specialization_constant(build, WORK_DIMENSIONS)
    } else if is("get_local_linear_id") {
        linear_id(build, LocalId, LocalSize)
    } else if is("get_global_linear_id") {
        linear_id(build, GlobalId, GlobalSize)
    } else {
        let query = pattern::look_up(QUERIES, call)?;
        match call.argument(0) {
            Some(dimension) if is_integer(dimension.ty()) => of_any_dimension(build, query, dimension),
            Some(_) => return None,
            None => {
                let name = call.callee()?.name();
                answer(build, query, [".x", ".y", ".z"].iter().position(|end| name.ends_with(end))? as u32)
            }
        }
    };
    Some(build.resize(number, call.ty(), false))
}

/// Past the third dimension, each size is 1 and each index 0.
fn of_any_dimension(build: Builder, query: Query, dimension: Value) -> Value {
    let beyond = build.module().i32(matches!(query, GlobalSize | LocalSize | GroupCount).into());
    match dimension.as_integer() {
        Some(known @ 0..3) => answer(build, query, known as u32),
        Some(_) => beyond,
        None => (0..3).fold(beyond, |otherwise, candidate| {
            let is_it = build.equals(dimension, dimension.ty().constant(candidate.into()));
            build.select(is_it, answer(build, query, candidate), otherwise, c"")
        }),
    }
}

fn answer(build: Builder, query: Query, dimension: u32) -> Value {
    let module = build.module();
    let built_in = |name: &str| build.intrinsic(name, &[module.i32(dimension)]);
    match query {
        GlobalId => built_in("llvm.spv.thread.id"),
        LocalId => built_in("llvm.spv.thread.id.in.group"),
        GroupId => built_in("llvm.spv.group.id"),
        GroupCount => built_in("llvm.spv.num.workgroups"),
        GlobalOffset => module.i32(0),
        GlobalSize => {
            let [count, size] = [GroupCount, LocalSize].map(|query| answer(build, query, dimension));
            build.binary(Opcode::Mul, count, size)
        }
        LocalSize => match required_size(build.editor().function()) {
            Some(size) => module.i32(size[dimension as usize]),
            None => specialization_constant(build, dimension),
        },
    }
}

pub fn linear_id(build: Builder, id: Query, size: Query) -> Value {
    [1, 0].into_iter().fold(answer(build, id, 2), |outer, dimension| {
        let start = build.binary(Opcode::Mul, outer, answer(build, size, dimension));
        build.binary(Opcode::Add, start, answer(build, id, dimension))
    })
}

pub fn invocations_in_group(build: Builder) -> Value {
    let [x, y, z] = [0, 1, 2].map(|dimension| answer(build, LocalSize, dimension));
    build.binary(Opcode::Mul, build.binary(Opcode::Mul, x, y), z)
}

fn specialization_constant(build: Builder, id: u32) -> Value {
    let id = build.module().i32(id);
    stand_ins::instruction(build, Op::SpecConstant, Effect::Pure, id.ty(), &[id], 1)
}
