//! `gpu-normalize-handles`: no resource handle in a stack slot, a phi or a select.
//!
//! ```text
//! ./gpu-opt -passes=gpu-normalize-handles -S examples/handles.ll
//! ```
//!
//! | Phase | Does |
//! |---|---|
//! | [`slots`] | finds the slots that hold only handles, and their loads and stores |
//! | [`ssa`] | builds the [web](crate::utils::handles) of those, and of the phis and selects of handles |
//! | [`plan`] | decides what each use gets, and which meetings of handles cannot be undone |
//! | [`apply`], [`indices`] | edit the IR |

mod apply;
mod constants;
mod indices;
mod plan;
mod slots;
mod ssa;

use crate::ir::{Cfg, Function, Remark, Result, Session, bail};
use plan::Plan;
use slots::HandleSites;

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
    let web = ssa::build_web(&cfg, &dominators, &sites);
    let plan = Plan::new(session, &cfg, &dominators, &sites, &web);
    if conflicts != Conflicts::Leave {
        for (place, message) in plan.conflicts(session) {
            if conflicts == Conflicts::Refuse {
                bail!(place, "{message}");
            }
            session.warn(place, &message);
        }
    } else if plan.outcomes.iter().any(|outcome| matches!(outcome, plan::Outcome::Stays)) {
        session.note_incomplete();
    }
    let summary = apply::apply(session, &plan);
    if let Some(summary) = summary {
        log::debug!("@{}: {summary}", function.name());
        session.remark(Remark::Passed, "Normalized", function, || summary);
    }
    Ok(())
}
