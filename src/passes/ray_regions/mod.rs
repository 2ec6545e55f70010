//! `gpu-ray-regions`: a check before ray queries need the hardware's ray stack, and a release after.
//!
//! ```text
//! ./gpu-opt -passes=gpu-ray-regions -S examples/shadow.ll
//! ```
//!
//! Both placements give each point of the function one state, held or released, and put a marker
//! wherever it changes. So markers alternate by construction, and every predicate is a constant.

mod equivalent;
mod lives;
mod spans;
mod survey;
mod untraced;
mod verify;

pub use verify::verify;

use crate::ir::{Cfg, Function, Inst, Remark, Result, Session};
use crate::target::kernels;
use crate::target::rays::{self, DXIL_MARKERS, IGC_MARKERS};
use crate::utils::markers::{self, Markers, Point};
use lives::Scopes;
use survey::Survey;

#[derive(Clone, Copy)]
pub struct Options {
    /// Whether a query's whole life is covered, and not just its Proceeds and traces.
    pub covers_lifetime: bool,
    /// Whether pairs go inside the loops that hold a query's whole life.
    pub stays_in_loops: bool,
    /// Whether some lanes may check or release without the others.
    pub divergent: bool,
    /// Whether a pair that holds a barrier is dropped, and not split.
    pub skips_barriers: bool,
    /// Whether kernels that require 32 lanes are handled.
    pub simd32: bool,
}

const OFF_ATTRIBUTE: (&str, &str) = ("gpu-ray-regions", "off");

/// Why the function is to be left alone.
fn exemption(function: Function, options: Options) -> Option<&'static str> {
    if function.attribute(OFF_ATTRIBUTE.0).is_some_and(|value| value == OFF_ATTRIBUTE.1) {
        return Some("its attribute turns the pass off");
    }
    (!options.simd32 && kernels::required_lanes(function) == Some(32)).then_some("it requires 32 lanes")
}

pub fn run(session: &Session, function: Function, options: Options) -> Result {
    let Some(first) =
        function.insts().find(|&inst| rays::operation(inst).is_some() || rays::marker(inst).is_some())
    else {
        return Ok(());
    };
    if let Some(why) = exemption(function, options) {
        session.remark(Remark::Missed, "Skipped", first, || {
            format!("{} is skipped: {why}", session.name_of(function))
        });
        return Ok(());
    }
    let cfg = Cfg::new(function);
    let survey = Survey::new(session, &cfg, options)?;
    untraced::warn(session, &cfg, &survey);
    if !survey.markers.is_empty() && verify::check(&cfg, options, &survey.other_users).is_ok() {
        return Ok(());
    }
    markers::refuse_unsupported(session, &cfg)?;
    let scopes = Scopes::new(session, &cfg, &survey, options)?;
    let placed = if options.divergent {
        spans::place(&cfg, &survey, &scopes, options)
    } else {
        equivalent::place(session, &cfg, &survey, &scopes, options)
    };

    let checks = placed.points.iter().filter(|point| point.1).count();
    let summary = format!("checks: {checks}, releases: {}", placed.points.len() - checks);
    let is_dxil = survey.operations.first().is_some_and(|operation| rays::is_dxil(operation.1));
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
    markers.insert(session, &survey.markers, (!options.divergent).then_some("nomerge"));
    Ok(())
}

#[derive(Default)]
struct Placed {
    /// Each says whether it is a check.
    points: Vec<(Point, bool)>,
    /// For each pair that is dropped, a call that it may not hold.
    dropped_for: Vec<Inst>,
}
