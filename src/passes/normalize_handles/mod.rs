//! `gpu-normalize-handles`: no resource handle in a stack slot, a phi or a select.
//!
//! ```text
//! ./gpu-opt -passes=gpu-normalize-handles -S examples/handles.ll
//! ```
//!
//! | Phase | Does |
//! |---|---|
//! | [`slots`] | finds the slots that hold only handles, and their loads and stores |
//! | [`web`] | puts them in SSA form on the side, together with the phis and selects of handles |
//! | [`plan`] | decides what each use gets, and which meetings of handles cannot be undone |
//! | [`apply`], [`indices`] | edit the IR |

mod apply;
mod indices;
mod plan;
mod slots;
mod web;

use crate::ir::{Cfg, Error, Function, Remark, Result, Session};
use plan::Plan;
use slots::HandleSites;
use web::Web;

/// What to do where handles of different resources meet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conflicts {
    Refuse,
    Warn,
    /// Say nothing, since `gpu-dispatch-resources` comes next.
    Leave,
}

pub fn run(session: &Session, function: Function, conflicts: Conflicts) -> Result {
    let sites = HandleSites::new(session, function);
    if sites.slots.is_empty() && sites.merges.is_empty() {
        return Ok(());
    }
    let cfg = Cfg::new(function);
    let dominators = session.dominators(&cfg);
    let web = Web::new(&cfg, &dominators, &sites);
    let plan = Plan::new(session, &cfg, &dominators, &sites, &web);
    for (place, message) in
        (conflicts != Conflicts::Leave).then(|| plan.conflicts(session)).into_iter().flatten()
    {
        if conflicts == Conflicts::Refuse {
            return Err(Error::at(place, message));
        }
        session.warn(place, &message);
    }
    let summary = apply::apply(session, &plan);
    if let Some(summary) = summary {
        log::debug!("@{}: {summary}", function.name());
        session.remark(Remark::Passed, "Normalized", function, || summary);
    }
    Ok(())
}
