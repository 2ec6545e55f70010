//! DXIL: calls of `dx.op.*`, whose first argument says what they do.

use Opcode::*;

use super::schema::Creation::{Derived, Indexed, Library};
use super::schema::Dialect;
use super::schema::Operation::{Access, Allocate, Proceed, Trace, Traverse};
use crate::dialects::pattern::DXIL_PREFIX;
use crate::dialects::pattern::Pattern::{self, Dxil, Prefix};

pub const CREATE: Pattern = op(CreateHandle);
pub const CREATE_FOR_LIBRARY: Pattern = op(CreateHandleForLib);
pub const ANNOTATE: Pattern = op(AnnotateHandle);
pub const CREATE_FROM_BINDING: Pattern = op(CreateHandleFromBinding);
pub const FMA: Pattern = op(Fma);
pub const MSAD: Pattern = op(Msad);
pub const VIEW_ID: Pattern = op(ViewID);

/// The operations that need the flag for waves.
pub const WAVE_OPERATIONS: &[Pattern] = &[
    ops(WaveIsFirstLane, QuadOp),
    ops(WaveAllBitCount, WavePrefixBitCount),
    ops(WaveMatch, WaveMultiPrefixBitCount),
    op(QuadVote),
];

/// The operands that must be constants, beside the opcode and those of 8 bits.
pub const IMMEDIATES: &[(Pattern, &[usize])] = &[
    (ops(LoadInput, StoreOutput), &[1]),
    (CREATE, &[2]),
    (op(AtomicBinOp), &[2]),
    (op(Barrier), &[1]),
    (op(RawBufferLoad), &[5]),
    (op(RawBufferStore), &[9]),
    (op(AllocateRayQuery), &[1]),
];

pub(super) const TABLE: Dialect = Dialect {
    collectives: &[
        // Wave and quad operations.
        ops(WaveIsFirstLane, QuadOp),
        op(WaveAllBitCount),
        op(WavePrefixBitCount),
        op(WaveMatch),
        op(WaveMultiPrefixOp),
        op(WaveMultiPrefixBitCount),
        op(QuadVote),
        // What a whole group must run together, or what changes a wave's members.
        op(SetMeshOutputCounts),
        op(AllocateNodeOutputRecords),
        op(IncrementOutputCount),
        op(OutputComplete),
        op(FinishedCrossGroupSharing),
        op(MaybeReorderThread),
    ],
    barriers: &[
        op(Barrier),
        op(BarrierByMemoryType),
        op(BarrierByMemoryHandle),
        op(BarrierByNodeRecordHandle),
        // It implies one.
        op(DispatchMesh),
    ],
    derivatives: &[
        op(Sample),
        op(SampleBias),
        op(SampleCmp),
        op(SampleCmpBias),
        op(CalculateLOD),
        op(DerivCoarseX),
        op(DerivCoarseY),
        op(DerivFineX),
        op(DerivFineY),
        op(WriteSamplerFeedback),
        op(WriteSamplerFeedbackBias),
    ],
    handle_creations: &[
        (CREATE, Indexed { index: 3, flag: 4 }),
        (CREATE_FOR_LIBRARY, Library { resource: 1 }),
        (ANNOTATE, Derived { inner: 1 }),
        (CREATE_FROM_BINDING, Indexed { index: 2, flag: 3 }),
        (op(CreateHandleFromHeap), Indexed { index: 1, flag: 3 }),
    ],
    // Only what can reach a UAV is listed, since no other resource can be rasterizer-ordered.
    touches_contents: &[
        (op(TextureLoad), true),
        (op(TextureStore), true),
        (op(TextureStoreSample), true),
        (op(BufferLoad), true),
        (op(BufferStore), true),
        (op(BufferUpdateCounter), true),
        (op(AtomicBinOp), true),
        (op(AtomicCompareExchange), true),
        (op(RawBufferLoad), true),
        (op(RawBufferStore), true),
        (op(RawBufferVectorLoad), true),
        (op(RawBufferVectorStore), true),
        (Prefix(DXIL_PREFIX), false),
    ],
    ray_operations: &[
        (op(AllocateRayQuery), Allocate),
        (op(AllocateRayQuery2), Allocate),
        (op(RayQueryTraceRayInline), Trace),
        (op(RayQueryProceed), Proceed),
        (ops(RayQueryAbort, RayQueryCommittedObjectRayDirection), Access),
        (op(RayQueryCandidateInstanceContributionToHitGroupIndex), Access),
        (op(RayQueryCommittedInstanceContributionToHitGroupIndex), Access),
        (op(HitObjectFromRayQuery), Access),
        (op(HitObjectFromRayQueryWithAttrs), Access),
        (op(PreviewRayQueryCandidateClusterID), Access),
        (op(PreviewRayQueryCommittedClusterID), Access),
        (op(PreviewRayQueryCandidateTriangleObjectPosition), Access),
        (op(PreviewRayQueryCommittedTriangleObjectPosition), Access),
        // Opcodes that we do not know, by their class.
        (Prefix("dx.op.rayQuery_State"), Access),
        (Prefix("dx.op.rayQuery_"), Traverse),
    ],
    hidden_control_flow: &[
        op(Discard),
        op(IgnoreHit),
        op(AcceptHitAndEndSearch),
        op(TraceRay),
        op(ReportHit),
        op(CallShader),
        op(HitObjectTraceRay),
        op(HitObjectInvoke),
        op(MaybeReorderThread),
    ],
    fully_listed: &[Prefix(DXIL_PREFIX)],
    ..Dialect::EMPTY
};

/// The opcodes that the table was checked against: those of DXC 1.9.2607, without the reserved ones. The
/// experimental ones, from 2³¹ on, are left out because DXC reuses their numbers.
pub const KNOWN_OPCODES: &[Pattern] = &[
    ops(TempRegLoad, TextureStoreSample),
    ops(AllocateNodeOutputRecords, AllocateRayQuery2),
    ops(HitObjectTraceRay, HitObjectAttributes),
    ops(RawBufferVectorLoad, RawBufferVectorStore),
    ops(VectorReduceAnd, FDot),
];

const fn op(opcode: Opcode) -> Pattern {
    ops(opcode, opcode)
}

/// These two opcodes, and all between.
const fn ops(first: Opcode, last: Opcode) -> Pattern {
    Dxil(first as u64..=last as u64)
}

/// The values of DXC's `DXIL::OpCode` that this file names. `Preview` marks an experimental one.
#[derive(Clone, Copy)]
#[repr(u32)]
enum Opcode {
    TempRegLoad = 0,
    LoadInput = 4,
    StoreOutput = 5,
    Fma = 47,
    Msad = 50,
    CreateHandle = 57,
    Sample = 60,
    SampleBias = 61,
    SampleCmp = 64,
    TextureLoad = 66,
    TextureStore = 67,
    BufferLoad = 68,
    BufferStore = 69,
    BufferUpdateCounter = 70,
    AtomicBinOp = 78,
    AtomicCompareExchange = 79,
    Barrier = 80,
    CalculateLOD = 81,
    Discard = 82,
    DerivCoarseX = 83,
    DerivCoarseY = 84,
    DerivFineX = 85,
    DerivFineY = 86,
    WaveIsFirstLane = 110,
    QuadOp = 123,
    WaveAllBitCount = 135,
    WavePrefixBitCount = 136,
    ViewID = 138,
    RawBufferLoad = 139,
    RawBufferStore = 140,
    IgnoreHit = 155,
    AcceptHitAndEndSearch = 156,
    TraceRay = 157,
    ReportHit = 158,
    CallShader = 159,
    CreateHandleForLib = 160,
    WaveMatch = 165,
    WaveMultiPrefixOp = 166,
    WaveMultiPrefixBitCount = 167,
    SetMeshOutputCounts = 168,
    DispatchMesh = 173,
    WriteSamplerFeedback = 174,
    WriteSamplerFeedbackBias = 175,
    AllocateRayQuery = 178,
    RayQueryTraceRayInline = 179,
    RayQueryProceed = 180,
    RayQueryAbort = 181,
    RayQueryCommittedObjectRayDirection = 212,
    RayQueryCandidateInstanceContributionToHitGroupIndex = 214,
    RayQueryCommittedInstanceContributionToHitGroupIndex = 215,
    AnnotateHandle = 216,
    CreateHandleFromBinding = 217,
    CreateHandleFromHeap = 218,
    QuadVote = 222,
    TextureStoreSample = 225,
    AllocateNodeOutputRecords = 238,
    IncrementOutputCount = 240,
    OutputComplete = 241,
    FinishedCrossGroupSharing = 243,
    BarrierByMemoryType = 244,
    BarrierByMemoryHandle = 245,
    BarrierByNodeRecordHandle = 246,
    SampleCmpBias = 255,
    AllocateRayQuery2 = 258,
    HitObjectTraceRay = 262,
    HitObjectFromRayQuery = 263,
    HitObjectFromRayQueryWithAttrs = 264,
    HitObjectInvoke = 267,
    MaybeReorderThread = 268,
    HitObjectAttributes = 289,
    RawBufferVectorLoad = 303,
    RawBufferVectorStore = 304,
    VectorReduceAnd = 309,
    FDot = 311,
    PreviewRayQueryCandidateClusterID = 0x8000_0004,
    PreviewRayQueryCommittedClusterID = 0x8000_0005,
    PreviewRayQueryCandidateTriangleObjectPosition = 0x8000_0008,
    PreviewRayQueryCommittedTriangleObjectPosition = 0x8000_0009,
}
