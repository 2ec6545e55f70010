//! Barriers and fences, as OpenCL, NVPTX, AMDGPU and LLVM itself spell them.

use gpu_spirv_fixups::spirv::{MemorySemantics as Semantics, Op, Scope};

use crate::dialects::pattern::Pattern::{self, Builtin, Named};
use crate::dialects::{opencl, pattern};
use crate::ir::{Builder, Function, Inst, Session};
use crate::utils::stand_ins;

/// Each bit of OpenCL's `cl_mem_fence_flags`, and the memory that it orders.
const FLAGS: [(u64, Semantics); 3] =
    [(1, Semantics::WORKGROUP_MEMORY), (2, Semantics::UNIFORM_MEMORY), (4, Semantics::IMAGE_MEMORY)];
const ALL_FLAGS: u64 = 7;

#[derive(Clone, Copy)]
struct Barrier {
    /// Whether invocations wait for each other, or only order their own accesses.
    waits: bool,
    /// Whether its first argument says which memory it orders. Otherwise it orders all.
    has_flags: bool,
}

const WAIT: Barrier = Barrier { waits: true, has_flags: false };
const FENCE: Barrier = Barrier { waits: false, has_flags: true };
const BARRIERS: &[(Pattern, Barrier)] = &[
    (Builtin("barrier"), Barrier { has_flags: true, ..WAIT }),
    (Builtin("work_group_barrier"), Barrier { has_flags: true, ..WAIT }),
    (Builtin("wait_group_events"), WAIT),
    (Builtin("mem_fence"), FENCE),
    (Builtin("read_mem_fence"), FENCE),
    (Builtin("write_mem_fence"), FENCE),
    (Builtin("atomic_work_item_fence"), FENCE),
    (Named("llvm.nvvm.barrier.cta.sync.aligned.all"), WAIT),
    (Named("llvm.amdgcn.s.barrier"), WAIT),
];

fn barrier(call: Inst) -> Option<Barrier> {
    pattern::look_up(BARRIERS, call).filter(|_| call.ty().is_void() && opencl::has_no_body(call))
}

pub fn is_builtin(call: Inst) -> bool {
    barrier(call).is_some()
}

/// Returns whether the kernel orders accesses of buffers or images.
pub fn lower(session: &Session, kernel: Function) -> bool {
    let editor = session.edit(kernel);
    let mut orders_device_memory = false;
    for inst in kernel.insts().collect::<Vec<Inst>>() {
        if let Some(barrier) = barrier(inst) {
            let flags = inst.integer_argument(0).filter(|_| barrier.has_flags).unwrap_or(ALL_FLAGS);
            orders_device_memory |= flags > 1;
            build(editor.before(inst), barrier.waits, flags);
            editor.remove(inst);
        } else if inst.is_ordering() {
            // The atomic itself becomes relaxed.
            orders_device_memory = true;
            build(editor.before(inst), false, ALL_FLAGS);
            if inst.opcode() == crate::ir::Opcode::Fence {
                editor.remove(inst);
            } else {
                build(editor.before(inst.next().expect("an atomic ends no block")), false, ALL_FLAGS);
            }
        }
    }
    orders_device_memory
}

fn build(build: Builder, waits: bool, flags: u64) {
    let module = build.module();
    let memory: Semantics = FLAGS.into_iter().filter(|(bit, _)| flags & bit != 0).map(|row| row.1).collect();
    let semantics = if memory.is_empty() { memory } else { memory | Semantics::ACQUIRE_RELEASE };
    let scope = if flags > 1 && !waits { Scope::Device } else { Scope::Workgroup };
    let operands = [Scope::Workgroup as u32, scope as u32, semantics.bits()].map(|number| module.i32(number));
    if waits {
        let call = stand_ins::statement(build, Op::ControlBarrier, &operands, 0);
        build.editor().add_attribute(call, "convergent");
    } else if !memory.is_empty() {
        stand_ins::statement(build, Op::MemoryBarrier, &operands[1..], 0);
    }
}
