//! Corrects how the module speaks of memory, and of the order of arithmetic.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, MemorySemantics as Semantics, Op, Scope, Word};

use super::editor::{Editor, is_atomic};

const ORDERS: Semantics = Semantics::ACQUIRE
    .union(Semantics::RELEASE)
    .union(Semantics::ACQUIRE_RELEASE)
    .union(Semantics::SEQUENTIALLY_CONSISTENT);

/// Every class of memory that Vulkan has.
const ALL_MEMORY: Semantics =
    Semantics::UNIFORM_MEMORY.union(Semantics::WORKGROUP_MEMORY).union(Semantics::IMAGE_MEMORY);

/// Vulkan forbids the scope `CrossDevice`, the order `SequentiallyConsistent` (VUID 10866), an order without a class of
/// memory, and a class without an order (VUID 10871). LLVM emits them all.
pub fn correct_semantics(spirv: &mut Editor) {
    let mut functions = std::mem::take(&mut spirv.module.functions);
    for inst in functions.iter_mut().flat_map(|function| function.all_inst_iter_mut()) {
        let opcode = inst.class.opcode;
        for operand in &mut inst.operands {
            match operand {
                Operand::IdScope(scope) if spirv.number(*scope) == Some(Scope::CrossDevice as u32) => {
                    *scope = spirv.constant(Scope::Device as u32);
                }
                Operand::IdMemorySemantics(semantics) => {
                    if let Some(old) = spirv.number(*semantics).map(Semantics::from_bits_retain) {
                        *semantics = spirv.constant(allowed(opcode, old).bits());
                    }
                }
                _ => {}
            }
        }
    }
    spirv.module.functions = functions;
}

fn allowed(opcode: Op, old: Semantics) -> Semantics {
    let order = if old.contains(Semantics::SEQUENTIALLY_CONSISTENT) {
        Semantics::ACQUIRE_RELEASE
    } else {
        old & ORDERS
    };
    match opcode {
        // LLVM 22 spells HLSL's barrier so, which orders `groupshared` memory.
        Op::ControlBarrier if old == Semantics::SEQUENTIALLY_CONSISTENT => {
            order | Semantics::WORKGROUP_MEMORY
        }
        _ if order.is_empty() => Semantics::empty(),
        _ if is_atomic(opcode) || !old.intersects(ALL_MEMORY) => order | ALL_MEMORY,
        _ => order | (old & ALL_MEMORY),
    }
}

pub fn forbid_contraction(spirv: &mut Editor) {
    use Op::*;
    let arithmetic = spirv.code().filter(|inst| {
        matches!(
            inst.class.opcode,
            FAdd | FSub | FMul | FDiv | FRem | FMod | FNegate | Dot | VectorTimesScalar
        )
    });
    for result in arithmetic.filter_map(|inst| inst.result_id).collect::<Vec<Word>>() {
        spirv.decorate(result, Decoration::NoContraction, &[]);
    }
}
