//! Which calls depend on the set of lanes that run them.

use super::pattern::Pattern::{self, Builtin, BuiltinFamily, Dxil, Igc, IgcFamily, Named, Prefix};
use super::pattern::{self, dxil};
use crate::ir::{Block, Inst};

// Final DXIL carries no `convergent` attribute, and no dialect gives it to derivatives. So these three tables
// count with or without it.

/// What exchanges values between lanes, or must be run by a whole wave or group.
const COLLECTIVES: &[Pattern] = &[
    // Wave and quad operations.
    Dxil(110..=123),
    Dxil(135..=136),
    Dxil(165..=167),
    dxil(222),
    Dxil(312..=313),
    // SetMeshOutputCounts, the records of work graphs, and MaybeReorderThread.
    dxil(168),
    dxil(238),
    Dxil(240..=241),
    dxil(243),
    dxil(268),
    // Linear algebra on the matrices of a wave or a group.
    Dxil(322..=332),
    Dxil(334..=335),
    Dxil(338..=339),
    Prefix("llvm.dx.wave."),
    Prefix("llvm.dx.quad."),
    Prefix("llvm.spv.wave."),
    Prefix("llvm.spv.quad."),
    IgcFamily("Wave"),
    IgcFamily("Quad"),
    IgcFamily("simdShuffle"),
    IgcFamily("simdBlock"),
    IgcFamily("simdMedia"),
    IgcFamily("simdGetMessagePhase"),
    IgcFamily("simdSetMessagePhase"),
    IgcFamily("broadcastMessagePhase"),
    IgcFamily("sub.group."),
    IgcFamily("sub_group_"),
    IgcFamily("MediaBlock"),
    IgcFamily("LSC2DBlock"),
    IgcFamily("vmeSend"),
    IgcFamily("va"),
    Igc("LSCLoadBlock"),
    Igc("LSCStoreBlock"),
    Igc("LSCSimdBlockPrefetch"),
    Igc("dpas"),
    Igc("intatomicrawsinglelane"),
    Igc("IsHelperInvocation"),
    BuiltinFamily("sub_group_"),
    BuiltinFamily("work_group_"),
    BuiltinFamily("intel_sub_group_"),
    BuiltinFamily("async_work_group_"),
    BuiltinFamily("__spirv_Group"),
    BuiltinFamily("__spirv_Subgroup"),
    Prefix("__builtin_IB_sub_group_"),
    Prefix("__builtin_IB_simd_"),
    Prefix("__builtin_IB_media_block_"),
    Prefix("__builtin_IB_vme_send_"),
];

/// What waits for the other lanes of a group.
const BARRIERS: &[Pattern] = &[
    dxil(80),
    // DispatchMesh implies one.
    dxil(173),
    Dxil(244..=246),
    Named("llvm.dx.group.memory.barrier.with.group.sync"),
    Named("llvm.dx.device.memory.barrier.with.group.sync"),
    Named("llvm.dx.all.memory.barrier.with.group.sync"),
    Named("llvm.spv.group.memory.barrier.with.group.sync"),
    Named("llvm.spv.device.memory.barrier.with.group.sync"),
    Named("llvm.spv.all.memory.barrier.with.group.sync"),
    // The plain, split and named barriers. IGC writes a dot for each underscore of their definitions, and reads both.
    IgcFamily("threadgroup"),
    Igc("wavebarrier"),
    Igc("WorkGroupAny"),
    Builtin("barrier"),
    Builtin("work_group_barrier"),
    Builtin("sub_group_barrier"),
    Builtin("wait_group_events"),
    BuiltinFamily("intel_work_group_barrier_"),
    BuiltinFamily("__spirv_ControlBarrier"),
    Prefix("__builtin_IB_thread_group_barrier"),
    Prefix("__builtin_IB_sub_group_barrier"),
];

/// What needs the other lanes of its quad: derivatives, and sampling that takes its level of detail from them.
const DERIVATIVES: &[Pattern] = &[
    Dxil(60..=61),
    dxil(64),
    dxil(81),
    Dxil(83..=86),
    Dxil(174..=175),
    dxil(255),
    Named("llvm.dx.ddx"),
    Named("llvm.dx.ddy"),
    Named("llvm.dx.fwidth"),
    Named("llvm.dx.resource.sample"),
    Named("llvm.dx.resource.samplebias"),
    Named("llvm.dx.resource.samplecmp"),
    Named("llvm.dx.resource.calculate.lod"),
    Named("llvm.spv.ddx"),
    Named("llvm.spv.ddy"),
    Named("llvm.spv.fwidth"),
    Named("llvm.spv.resource.sample"),
    Named("llvm.spv.resource.samplebias"),
    Named("llvm.spv.resource.samplecmp"),
    Named("llvm.spv.resource.calculate.lod"),
    IgcFamily("Gradient"),
    IgcFamily("sampleB"),
    IgcFamily("sampleC"),
    IgcFamily("samplePOB"),
    IgcFamily("gather4I"),
    IgcFamily("gather4B"),
    IgcFamily("gather4POPackedI"),
    Igc("gather4POPackedBptr"),
    Igc("sampleptr"),
    Igc("sampleMlodptr"),
    Igc("samplePOptr"),
    Igc("samplePOCptr"),
    Igc("sampleKillPix"),
    Igc("lodptr"),
    BuiltinFamily("__spirv_DPd"),
    BuiltinFamily("__spirv_Fwidth"),
    BuiltinFamily("__spirv_ImageQueryLod"),
    BuiltinFamily("__spirv_ImageSampleImplicitLod"),
    BuiltinFamily("__spirv_ImageSampleDrefImplicitLod"),
    BuiltinFamily("__spirv_ImageSampleProjImplicitLod"),
    BuiltinFamily("__spirv_ImageSampleProjDrefImplicitLod"),
    BuiltinFamily("__spirv_ImageSparseSampleImplicitLod"),
    BuiltinFamily("__spirv_ImageSparseSampleDrefImplicitLod"),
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

/// Whether a dialect makes the call convergent, whatever its attributes say.
pub fn is_listed(inst: Inst) -> bool {
    [COLLECTIVES, BARRIERS, DERIVATIVES].iter().any(|table| pattern::matches(table, inst))
        || pattern::is_unknown_dxil(inst)
}

/// Whether the call is itself a wave operation, a barrier or a derivative, and not a helper that may hold one.
pub fn depends_on_lanes(inst: Inst) -> bool {
    let is_operation = inst.callee().is_some_and(|callee| !callee.is_defined()) && token_kind(inst).is_none();
    is_operation
        && (inst.has_convergent_attribute() || is_listed(inst))
        && !pattern::matches(LANE_QUERIES, inst)
}
