//! `gpu-interlock`: one fragment interlock around all of an entry point's rasterizer-ordered accesses.
//!
//! ```text
//! ./gpu-opt -passes=gpu-interlock -S examples/blend.ll
//! ```

mod accesses;
mod verify;

pub use verify::verify;

use super::markers::{self, Markers};
use super::spine;
use crate::ir::{Cfg, Error, Function, Inst, Remark, Result, Session};

const MARKERS: [&str; 2] = ["gpu.interlock.begin", "gpu.interlock.end"];

/// Whether the call is the begin or the end.
fn marker(inst: Inst) -> Option<bool> {
    let name = |expected: &str| {
        inst.callee().is_some_and(|callee| callee.value().with_name(|name| name == expected.as_bytes()))
    };
    (inst.is_call() && inst.argument_count() == 0)
        .then(|| MARKERS.into_iter().position(name))?
        .map(|index| index == 0)
}

fn marker_calls(session: &Session) -> Vec<Inst> {
    MARKERS.iter().filter_map(|name| session.module().function(name)).flat_map(Function::calls).collect()
}

pub fn run(session: &Session) -> Result {
    let (entries, old) = (accesses::by_entry(session)?, marker_calls(session));
    verify::refuse_stray_markers(&entries, &old)?;
    let mut open = Vec::new();
    for entry in &entries {
        let cfg = Cfg::new(entry.function);
        let old: Vec<Inst> =
            old.iter().copied().filter(|call| call.block().function() == entry.function).collect();
        let sites: Vec<_> =
            entry.sites.iter().filter_map(|&site| Some((cfg.id(site.block())?, site))).collect();
        if (old.is_empty() && sites.is_empty())
            || (!old.is_empty() && verify::check(&cfg, entry, &old).is_ok())
        {
            continue;
        }
        if entry.is_called {
            return Err(Error::at(
                entry.function,
                "an entry point that needs the interlock is also called, so it would begin twice",
            ));
        }
        markers::refuse_unsupported(session, &cfg)?;
        open.push((cfg, sites, old));
    }

    let mut plans = Vec::new();
    for (cfg, sites, _) in &open {
        let region = (!sites.is_empty()).then(|| spine::enclose(session, cfg, sites));
        let points = region
            .into_iter()
            .flat_map(|(begin, end)| [Some((begin, true)), end.map(|end| (end, false))])
            .flatten();
        plans.push(Markers::new(session, cfg, MARKERS, Vec::new(), points.collect())?);
    }
    for ((cfg, sites, old), plan) in open.iter().zip(plans) {
        log::debug!("@{}: {} ordered accesses", cfg.function().name(), sites.len());
        if let Some(&(_, first)) = sites.first() {
            session.remark(Remark::Passed, "Interlock", first, || {
                format!("one interlock holds {} ordered accesses or calls that reach one", sites.len())
            });
        }
        plan.insert(session, old, None);
    }
    Ok(())
}
