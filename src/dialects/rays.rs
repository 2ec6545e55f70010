//! Ray queries in IGC and DXIL, and the calls that may not run while one is checked out.

use super::convergence::is_barrier;
use super::pattern::Pattern::{self, Named, Prefix};
use super::tables::rows;
pub use super::tables::schema::Operation;
use super::{dxil, kernels, pattern};
use crate::ir::{Function, Inst, Value};

const OFF_ATTRIBUTE: (&str, &str) = ("gpu-ray-regions", "off");

/// What the hardware asks of the regions. `gpu-ray-regions` and its checker take it from their parameters.
#[derive(Clone, Copy, Default)]
pub struct Policy {
    /// Whether a query's whole life is covered, and not just its Proceeds and traces.
    pub covers_lifetime: bool,
    /// Whether pairs go inside the loops that hold a query's whole life.
    pub stays_in_loops: bool,
    /// Whether all lanes must check and release together.
    pub is_convergent: bool,
    /// Whether a pair that holds a barrier is dropped, and not split.
    pub skips_barriers: bool,
    /// Whether kernels that require 32 lanes are left alone.
    pub skips_simd32: bool,
}

impl Policy {
    /// Why the function gets no regions, if so.
    pub fn exemption(self, function: Function) -> Option<&'static str> {
        if function.attribute(OFF_ATTRIBUTE.0).is_some_and(|value| value == OFF_ATTRIBUTE.1) {
            return Some("its attribute turns the pass off");
        }
        (self.skips_simd32 && kernels::required_lanes(function) == Some(32)).then_some("it requires 32 lanes")
    }

    /// Whether an operation must run between a check and a release.
    pub fn covers(self, operation: Operation) -> bool {
        self.covers_lifetime || operation.needs_stack()
    }

    /// Whether a pair that would hold such a call is dropped, and not interrupted around it.
    pub fn drops_pair_for(self, split: Split) -> bool {
        match split {
            Split::Barrier => self.skips_barriers,
            Split::HiddenControlFlow => self.is_convergent,
            Split::Call => false,
        }
    }
}

/// Why a call must run released.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Split {
    Barrier,
    /// The call may end the invocation, or run another shader.
    HiddenControlFlow,
    /// The call runs code that may hold a barrier or hidden control flow.
    Call,
}

/// Convergent calls of no dialect that may run held: the definitions of tokens, and our own markers.
const HARMLESS: &[Pattern] = &[Prefix("llvm.experimental.convergence."), Prefix("gpu.")];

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
    pattern::look_up(rows(|dialect| dialect.ray_operations), inst)
}

/// The argument that holds an operation's query.
pub fn query_argument(operation: Inst) -> Option<usize> {
    Some(usize::from(dxil::is_operation(operation))).filter(|&index| index < operation.argument_count())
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
    } else if pattern::matches(rows(|dialect| dialect.hidden_control_flow), inst) {
        Some(Split::HiddenControlFlow)
    } else {
        let is_unknown = || {
            (inst.has_convergent_attribute()
                && !pattern::matches(rows(|dialect| dialect.fully_listed).chain(HARMLESS), inst))
                || (dxil::is_unknown(inst) && operation(inst).is_none())
        };
        (inst.callee().is_none_or(|callee| callee.is_defined()) || is_unknown()).then_some(Split::Call)
    }
}
