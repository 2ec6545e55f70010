//! `gpu-ray-regions`: a check before ray queries need the hardware's ray stack, and a release after.
//!
//! ```text
//! ./gpu-opt -passes=gpu-ray-regions -S examples/shadow.ll
//! ```
//!
//! | File | Job |
//! |---|---|
//! | [`needs`] | finds the calls that must run held, and those that must run released |
//! | [`untraced`] | warns of a Proceed on a query that was never traced |
//! | [`existing`] | says whether the input's own markers can stay |
//! | [`scopes`] | finds the loops that get pairs of their own, for `hoist=inner` |
//! | [`spans`] | the default placement |
//! | [`equivalent`] | the placement for `no-divergent` |
//!
//! `docs/internals/regions.md` works through an example. Both placements give each point of the function
//! one state, held or released, and put a marker wherever it changes.
//! So markers alternate by construction, and every predicate is a constant.

mod equivalent;
mod existing;
mod needs;
mod scopes;
mod spans;
mod untraced;

use crate::dialects::rays::{self, DXIL_MARKERS, IGC_MARKERS, Policy};
use crate::dialects::{dxil, igc};
use crate::ir::{Cfg, Function, Inst, Remark, Result, Session, bail};
use crate::utils::markers::{self, Markers, Point};
use needs::RayCalls;
use scopes::Scopes;

/// A pass on functions keeps nothing between them, so it searches IGC's list again for each.
const MAX_LISTED: usize = 10_000;

pub fn run(session: &Session, function: Function, policy: Policy) -> Result {
    let Some(first) =
        function.insts().find(|&inst| rays::operation(inst).is_some() || rays::marker(inst).is_some())
    else {
        return Ok(());
    };
    if policy.skips_simd32 && igc::function_count(session.module()) > MAX_LISTED {
        let message =
            format!("no-simd32 searches IGC's metadata for at most {MAX_LISTED} functions; split the module");
        bail!(function, "{message}");
    }
    if let Some(why) = policy.exemption(function) {
        session.remark(Remark::Missed, "Skipped", first, || {
            format!("{} is skipped: {why}", session.name_of(function))
        });
        return Ok(());
    }
    let cfg = Cfg::new(function);
    let ray_calls = RayCalls::new(session, &cfg, policy)?;
    untraced::warn(session, &cfg, &ray_calls);
    if !ray_calls.markers.is_empty() && existing::are_right(&cfg, &ray_calls, policy) {
        return Ok(());
    }
    markers::refuse_unsupported(session, &cfg)?;
    let scopes = Scopes::new(session, &cfg, &ray_calls, policy)?;
    let placed = if !policy.is_convergent {
        spans::place(&cfg, &ray_calls, &scopes, policy)
    } else {
        equivalent::place(session, &cfg, &ray_calls, &scopes, policy)?
    };

    let checks = placed.points.iter().filter(|point| point.1).count();
    let summary = format!("checks: {checks}, releases: {}", placed.points.len() - checks);
    let is_dxil = ray_calls.operations.first().is_some_and(|operation| dxil::is_operation(operation.1));
    let markers = Markers::new(
        session,
        &cfg,
        if is_dxil { DXIL_MARKERS } else { IGC_MARKERS },
        vec![session.module().bool(true)],
        placed.points,
    )?;
    log::debug!("@{}: {summary}", function.name());
    if checks > 0 {
        session.remark(Remark::Passed, "Placed", function, || summary);
    }
    for call in placed.dropped_for {
        session.remark(Remark::Missed, "Dropped", call, || {
            "the pair that would hold this call is dropped".to_owned()
        });
    }
    markers.insert(session, &ray_calls.markers, (policy.is_convergent).then_some("nomerge"));
    Ok(())
}

/// Where a placement puts its markers.
#[derive(Default)]
struct Placed {
    /// Each says whether it is a check.
    points: Vec<(Point, bool)>,
    /// For each pair that is dropped, a call that it may not hold.
    dropped_for: Vec<Inst>,
}
