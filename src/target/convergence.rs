//! Which calls depend on the set of lanes that run them.

use std::cell::OnceCell;

use super::pattern::Pattern::{self, Dxil, Igc, Named, Prefix};
use super::pattern::{self, dxil};
use super::triple;
use crate::ir::{Block, Inst, Module};

/// Final DXIL carries no `convergent` attribute.
const CONVERGENT: &[Pattern] = &[
    // Wave and quad operations.
    Dxil(110..=123),
    Dxil(135..=136),
    Dxil(165..=167),
    dxil(222),
    // Derivatives, and the sampling that needs them.
    Dxil(60..=61),
    dxil(64),
    dxil(81),
    Dxil(83..=86),
    Dxil(174..=175),
    dxil(255),
    // Barriers.
    dxil(80),
    Dxil(244..=246),
];

const BARRIERS: &[Pattern] = &[
    dxil(80),
    Dxil(244..=246),
    Named("llvm.dx.group.memory.barrier.with.group.sync"),
    Named("llvm.spv.group.memory.barrier.with.group.sync"),
    Igc("threadgroupbarrier"),
    Igc("threadgroupbarrier_signal"),
    Igc("threadgroupbarrier_wait"),
    Igc("threadgroupnamedbarriers_signal"),
    Igc("threadgroupnamedbarriers_wait"),
    Igc("wavebarrier"),
    Prefix("_Z7barrier"),
    Prefix("_Z18work_group_barrier"),
    Prefix("_Z17sub_group_barrier"),
    Prefix("_Z22__spirv_ControlBarrier"),
];

/// LLVM's intrinsics for HLSL's derivatives need their quad, but lack the attribute.
const DERIVATIVES: &[Pattern] = &[
    Named("llvm.spv.ddx"),
    Named("llvm.spv.ddy"),
    Named("llvm.spv.fwidth"),
    Named("llvm.dx.ddx"),
    Named("llvm.dx.ddy"),
];

/// clang makes these convergent, though they give the same whichever lanes run them.
const LANE_QUERIES: &[Pattern] = &[
    Named("__hlsl_wave_get_lane_index"),
    Named("llvm.spv.wave.get.lane.count"),
    Named("llvm.dx.wave.get.lane.count"),
    Named("llvm.dx.wave.getlaneindex"),
    Prefix("_Z20__spirv_SpecConstant"),
];

/// The three intrinsics that define a convergence token.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Entry,
    Loop,
    Anchor,
}

pub const ENTRY: &str = "llvm.experimental.convergence.entry";
pub const LOOP: &str = "llvm.experimental.convergence.loop";
pub const ANCHOR: &str = "llvm.experimental.convergence.anchor";

const TOKENS: &[(Pattern, TokenKind)] =
    &[(Named(ENTRY), TokenKind::Entry), (Named(LOOP), TokenKind::Loop), (Named(ANCHOR), TokenKind::Anchor)];

pub fn token_kind(inst: Inst) -> Option<TokenKind> {
    pattern::look_up(TOKENS, inst)
}

/// The first place for new code: after the phis, and after a convergence token that must come first.
pub fn start_of(block: Block) -> Inst {
    let first = block.first_after_phis();
    first.next().filter(|_| token_kind(first).is_some()).unwrap_or(first)
}

pub fn is_barrier(inst: Inst) -> bool {
    pattern::matches(BARRIERS, inst)
}

/// A call of this keeps the optimizer from deleting its loop.
pub const PIN: &str = "llvm.sideeffect";

pub fn is_pin(inst: Inst) -> bool {
    pattern::matches(&[Named(PIN)], inst)
}

pub fn is_derivative(inst: Inst) -> bool {
    pattern::matches(DERIVATIVES, inst)
}

/// Whether the call is itself a wave operation, a barrier or a derivative, and not a helper that may hold one.
pub fn depends_on_lanes(inst: Inst) -> bool {
    let is_operation = inst.callee().is_some_and(|callee| !callee.is_defined()) && token_kind(inst).is_none();
    is_operation
        && ((inst.has_convergent_attribute() && !pattern::matches(LANE_QUERIES, inst)) || is_derivative(inst))
}

pub struct Convergence {
    module: Module,
    is_dxil: OnceCell<bool>,
}

impl Convergence {
    pub fn new(module: Module) -> Self {
        Self { module, is_dxil: OnceCell::new() }
    }

    pub fn is_convergent(&self, inst: Inst) -> bool {
        // Without attributes, any DXIL function may hide a wave operation.
        let hides_one = || {
            inst.callee().is_some_and(|callee| callee.is_defined())
                && *self.is_dxil.get_or_init(|| triple::holds_dxil(self.module))
        };
        inst.is_call()
            && (inst.has_convergent_attribute() || pattern::matches(CONVERGENT, inst) || hides_one())
    }
}
