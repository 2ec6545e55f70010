//! Ray queries in IGC and DXIL, and the calls that may not run while one is checked out.

use Operation::*;

use super::convergence::is_barrier;
use super::pattern::Pattern::{self, Dxil, Igc, IgcFamily, Named, Prefix};
use super::pattern::{self, DXIL_PREFIX, IGC_PREFIX, dxil};
use crate::ir::{Inst, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Allocate,
    /// Aims a query. It needs the hardware's ray stack.
    Trace,
    /// So does this.
    Proceed,
    /// Another operation that needs it, or may.
    Traverse,
    /// Anything else that takes a query.
    Access,
}

impl Operation {
    pub fn needs_stack(self) -> bool {
        matches!(self, Trace | Proceed | Traverse)
    }
}

/// The first row that fits counts.
const OPERATIONS: &[(Pattern, Operation)] = &[
    (Igc("AllocateRayQuery"), Allocate),
    (Igc("TraceRayInlineHL"), Trace),
    (Igc("TraceRaySyncProceedHL"), Proceed),
    // What IGC lowers a Proceed to.
    (Igc("TraceRaySyncProceed"), Traverse),
    (Igc("ShadowMemoryToSyncStack"), Traverse),
    (Igc("SyncStackToShadowMemory"), Traverse),
    (IgcFamily("TraceRayInline"), Access),
    (Igc("ConvertRayQueryHandleToRTStackPointer"), Access),
    (dxil(178), Allocate),
    (dxil(258), Allocate),
    (dxil(179), Trace),
    (dxil(180), Proceed),
    (Dxil(181..=212), Access),
    (Dxil(214..=215), Access),
    (Dxil(263..=264), Access),
    // Cluster ids and the positions of a triangle, in DXIL 1.10 and in its previews.
    (Dxil(315..=316), Access),
    (Dxil(319..=320), Access),
    (Dxil(0x8000_0004..=0x8000_0005), Access),
    (Dxil(0x8000_0008..=0x8000_0009), Access),
    // Opcodes that we do not know, by their class.
    (Prefix("dx.op.rayQuery_State"), Access),
    (Prefix("dx.op.rayQuery_"), Traverse),
];

/// Why a call must run released.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Split {
    Barrier,
    /// It may end the invocation, or run another shader.
    HiddenControlFlow,
    /// It runs code that may do either.
    Call,
}

const HIDDEN_CONTROL_FLOW: &[Pattern] = &[
    Igc("discard"),
    Igc("ReportHitHL"),
    Igc("AcceptHitAndEndSearchHL"),
    Igc("IgnoreHitHL"),
    Igc("TraceRayAsyncHL"),
    Igc("CallShaderHL"),
    Igc("SyncDispatchRaysSplitPoint"),
    Igc("TraceRayAsync"),
    Igc("BindlessThreadDispatch"),
    Igc("thread.exit"),
    Igc("thread_exit"),
    dxil(82),
    Dxil(155..=159),
    dxil(262),
    Dxil(267..=268),
    Named("llvm.dx.discard"),
    Named("llvm.spv.discard"),
];

/// Families whose barriers and hidden control flow are all in our tables.
const KNOWN: &[Pattern] = &[
    Prefix(IGC_PREFIX),
    Prefix(DXIL_PREFIX),
    Prefix("llvm.dx."),
    Prefix("llvm.spv."),
    Prefix("llvm.experimental.convergence."),
    Prefix("gpu."),
];

/// The names of check and release.
pub const IGC_MARKERS: [&str; 2] = ["llvm.genx.GenISA.RayQueryCheck", "llvm.genx.GenISA.RayQueryRelease"];
pub const DXIL_MARKERS: [&str; 2] = ["gpu.rayquery.check", "gpu.rayquery.release"];

/// Whether each is the check.
const MARKERS: &[(Pattern, bool)] = &[
    (Named(IGC_MARKERS[0]), true),
    (Named(IGC_MARKERS[1]), false),
    (Named(DXIL_MARKERS[0]), true),
    (Named(DXIL_MARKERS[1]), false),
];

pub fn operation(inst: Inst) -> Option<Operation> {
    pattern::look_up(OPERATIONS, inst)
}

pub fn is_dxil(call: Inst) -> bool {
    pattern::matches(&[Prefix(DXIL_PREFIX)], call)
}

/// The argument that holds an operation's query.
pub fn query_argument(operation: Inst) -> Option<usize> {
    Some(usize::from(is_dxil(operation))).filter(|&index| index < operation.argument_count())
}

/// Whether the call is a check or a release, with its predicate if it has just that.
pub fn marker(inst: Inst) -> Option<(bool, Option<Value>)> {
    let predicate = || {
        inst.argument(0).filter(|first| first.ty().integer_width() == Some(1) && inst.argument_count() == 1)
    };
    pattern::look_up(MARKERS, inst).map(|is_check| (is_check, predicate().filter(|_| inst.ty().is_void())))
}

pub fn split(inst: Inst) -> Option<Split> {
    if !inst.is_call() {
        None
    } else if is_barrier(inst) {
        Some(Split::Barrier)
    } else if pattern::matches(HIDDEN_CONTROL_FLOW, inst) {
        Some(Split::HiddenControlFlow)
    } else {
        let is_unknown = || {
            (inst.has_convergent_attribute() && !pattern::matches(KNOWN, inst))
                || (pattern::is_unknown_dxil(inst) && operation(inst).is_none())
        };
        (inst.callee().is_none_or(|callee| callee.is_defined()) || is_unknown()).then_some(Split::Call)
    }
}
