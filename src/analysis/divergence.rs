//! Which blocks of a Vulkan shader only some invocations of a workgroup may run.
//!
//! LLVM's uniformity analysis takes its sources of divergence from the target, and SPIR-V names none.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use crate::dialects::vulkan;
use crate::ir::{BlockId, Cfg, Inst, Opcode, Session, Value};

pub struct Divergence {
    pub blocks: IndexVec<BlockId, bool>,
    /// The instructions whose results may differ among invocations.
    pub insts: FxHashSet<Inst>,
}

/// The analysis errs towards divergence: all that is computed under a divergent branch counts as divergent itself.
pub fn find(session: &Session, cfg: &Cfg) -> Divergence {
    let post_dominators = session.post_dominators(cfg);
    let arguments = cfg.function().arguments().flat_map(Value::user_insts);
    let mut work: Vec<Inst> = cfg.reachable().filter(|&inst| is_source(inst)).chain(arguments).collect();
    work.reverse();
    let mut seen = FxHashSet::default();
    let mut is_divergent = cfg.table(false);
    let mut visited_from = cfg.table(None);
    while let Some(inst) = work.pop() {
        let Some(block) = cfg.id(inst.block()).filter(|_| seen.insert(inst)) else { continue };
        work.extend(inst.users());
        // A branch under a divergent one reconverges no later than that does.
        if !inst.is_terminator() || cfg.successors(block).len() < 2 || is_divergent[block] {
            continue;
        }
        let join = post_dominators.parent(block);
        work.extend(join.into_iter().flat_map(|join| cfg.block(join).phis()));
        let mut region = cfg.successors(block).to_vec();
        while let Some(inner) = region.pop() {
            if Some(inner) != join && visited_from[inner].replace(block) != Some(block) {
                region.extend(cfg.successors(inner));
                if !std::mem::replace(&mut is_divergent[inner], true) {
                    work.extend(cfg.block(inner).insts());
                }
            }
        }
    }
    Divergence { blocks: is_divergent, insts: seen }
}

/// Whether the instruction can differ among invocations even where its operands do not.
fn is_source(inst: Inst) -> bool {
    match inst.opcode() {
        Opcode::Load => {
            !matches!(inst.operand(0).ty().address_space(), Some(vulkan::UNIFORM | vulkan::PUSH_CONSTANT))
        }
        Opcode::AtomicRMW | Opcode::AtomicCmpXchg => true,
        _ => inst.is_call() && !vulkan::is_uniform_call(inst),
    }
}
