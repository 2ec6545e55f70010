//! `gpu-interlock`: one fragment interlock around all of an entry point's rasterizer-ordered accesses.
//!
//! ```text
//! ./gpu-opt -passes=gpu-interlock -S examples/blend.ll
//! ```
//!
//! [`accesses`] finds what must be inside, and [`cut_points`] the smallest region around that.
//! `docs/internals/regions.md` works through an example.

mod accesses;
mod existing;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialects::ordered::INTERLOCK_MARKERS as MARKERS;
use crate::ir::{Cfg, Function, Inst, Remark, Result, Session, bail};
use crate::utils::cut_points;
use crate::utils::markers::{self, Markers};
use accesses::Entry;

fn markers_by_function(session: &Session) -> FxHashMap<Function, Vec<Inst>> {
    let mut all: FxHashMap<Function, Vec<Inst>> = FxHashMap::default();
    for call in MARKERS.iter().filter_map(|name| session.module().function(name)).flat_map(Function::calls) {
        all.entry(call.function()).or_default().push(call);
    }
    all
}

pub fn run(session: &Session) -> Result {
    let roots = accesses::by_root(session)?;
    let mut old = markers_by_function(session);
    // Only a pixel shader may hold markers, so the other roots lose theirs.
    let needless: Vec<Inst> = roots.others.iter().filter_map(|root| old.remove(root)).flatten().collect();
    let shaders: FxHashSet<Function> = roots.pixel_shaders.iter().map(|entry| entry.function).collect();
    let is_in_helper = |function: &Function| old.contains_key(function) && !shaders.contains(function);
    if let Some(helper) = session.module().functions().find(is_in_helper) {
        bail!(old[&helper][0], "an interlock marker is outside the entry points of pixel shaders");
    }
    let mut open = Vec::new();
    let is_concerned = |entry: &&Entry| !entry.sites.is_empty() || old.contains_key(&entry.function);
    for entry in roots.pixel_shaders.iter().filter(is_concerned) {
        let cfg = Cfg::new(entry.function);
        let old = old.get(&entry.function).map_or(&[][..], Vec::as_slice);
        let sites: Vec<_> =
            entry.sites.iter().filter_map(|&site| Some((cfg.id(site.block())?, site))).collect();
        if (old.is_empty() && sites.is_empty()) || existing::encloses(&cfg, old, &entry.sites) {
            continue;
        }
        if entry.is_called {
            bail!(
                entry.function,
                "an entry point that needs the interlock is also called, so it would begin twice"
            );
        }
        markers::refuse_unsupported(session, &cfg)?;
        open.push((cfg, sites, old));
    }

    let mut plans = Vec::new();
    for (cfg, sites, _) in &open {
        let region = (!sites.is_empty()).then(|| cut_points::enclose(session, cfg, sites));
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
    needless.into_iter().for_each(|call| session.remove(call));
    for &site in roots.exports.iter().filter_map(|export| export.sites.first()) {
        let message = "only a pixel shader can hold the interlock that this ordered access needs; \
                       link the library into one, and run gpu-interlock on that";
        session.warn(site, message);
    }
    Ok(())
}
