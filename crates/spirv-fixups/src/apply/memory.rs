//! Corrects how the module speaks of memory, and of the order of arithmetic.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, MemorySemantics as Semantics, Op, Word};

use super::editor::{Editor, is_atomic};

const ORDERS: Semantics = Semantics::ACQUIRE
    .union(Semantics::RELEASE)
    .union(Semantics::ACQUIRE_RELEASE)
    .union(Semantics::SEQUENTIALLY_CONSISTENT);

/// LLVM 22 gives a group barrier the semantics `SequentiallyConsistent`, which Vulkan forbids (VUID 10866), and no class
/// of memory. HLSL's barrier orders `groupshared` memory. And LLVM names a class of memory for a relaxed atomic, which
/// Vulkan forbids too (VUID 10871).
pub fn correct_semantics(spirv: &mut Editor) {
    let mut functions = std::mem::take(&mut spirv.module.functions);
    for inst in functions.iter_mut().flat_map(|function| function.all_inst_iter_mut()) {
        let opcode = inst.class.opcode;
        for operand in &mut inst.operands {
            let Operand::IdMemorySemantics(constant) = operand else { continue };
            let Some(old) = spirv.number(*constant).map(Semantics::from_bits_retain) else { continue };
            if opcode == Op::ControlBarrier && old == Semantics::SEQUENTIALLY_CONSISTENT {
                *constant = spirv.constant((Semantics::ACQUIRE_RELEASE | Semantics::WORKGROUP_MEMORY).bits());
            } else if is_atomic(opcode) && !old.intersects(ORDERS) {
                *constant = spirv.constant(0);
            }
        }
    }
    spirv.module.functions = functions;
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
