//! Whether the markers that the input already has meet its needs, so that they can stay.

use rustc_hash::FxHashMap;

use super::needs::{Need, RayCalls};
use crate::analysis::paths::{self, Known};
use crate::dialects::rays::{self, Policy};
use crate::ir::{Cfg, Inst};

pub fn are_right(cfg: &Cfg, ray_calls: &RayCalls, policy: Policy) -> bool {
    meet_needs(cfg, ray_calls, policy) && (!policy.is_convergent || are_convergent(cfg, &ray_calls.markers))
}

/// Whether the markers alternate on every path, and each call runs in the state that it needs.
fn meet_needs(cfg: &Cfg, ray_calls: &RayCalls, policy: Policy) -> bool {
    // A covered call that runs released is no fault if an earlier run may have dropped its pair.
    let is_optional = may_have_dropped_a_pair(cfg, ray_calls, policy);
    let must_be_held: FxHashMap<Inst, bool> = (cfg.ids().flat_map(|block| &ray_calls.needs[block]))
        .map(|&(call, need)| (call, need == Need::Held))
        .filter(|&(_, is_covered)| !(is_covered && is_optional))
        .collect();
    let step = |is_held: bool, inst: Inst, known: &Known| match rays::marker(inst) {
        Some((is_check, predicate)) => {
            let predicate = predicate.filter(|predicate| !policy.is_convergent || predicate.is_constant());
            match predicate.and_then(|predicate| known.get(predicate)) {
                Some(0) => Ok(is_held),
                Some(_) if is_check != is_held => Ok(is_check),
                _ => Err("a marker is out of turn"),
            }
        }
        // Returns have no entry, and run released.
        None if is_held == (must_be_held.get(&inst) == Some(&true)) => Ok(is_held),
        None => Err("a need is not met"),
    };
    paths::check(cfg, |inst| rays::marker(inst).is_some() || must_be_held.contains_key(&inst), step).is_ok()
}

/// Whether a call for which the policy drops a pair lies where a pair could be.
fn may_have_dropped_a_pair(cfg: &Cfg, ray_calls: &RayCalls, policy: Policy) -> bool {
    let is_covered = |call: &(Inst, Need)| call.1 == Need::Held;
    let leads_to_covered =
        cfg.reaching(cfg.ids().filter(|&block| ray_calls.needs[block].iter().any(is_covered)));
    cfg.ids().any(|block| {
        let needs = &ray_calls.needs[block];
        let first = needs.iter().position(is_covered);
        let last = needs.iter().rposition(is_covered);
        // With `no-divergent`, a pair may reach well past its last covered call.
        let may_end_held = (policy.is_convergent && cfg.len() > 1)
            || cfg.successors(block).iter().any(|&to| leads_to_covered[to]);
        needs.iter().enumerate().any(|(index, &(_, need))| {
            matches!(need, Need::Released(split) if policy.drops_pair_for(split))
                && (block != Cfg::ENTRY || first.is_some_and(|first| first < index))
                && (may_end_held || last.is_some_and(|last| index < last))
        })
    })
}

/// For `no-divergent`: whether the lanes that check together also release together, and the optimizer must keep it so.
fn are_convergent(cfg: &Cfg, markers: &[Inst]) -> bool {
    let may_be_merged =
        |marker: &Inst| marker.block() != markers[0].block() && !marker.has_attribute("nomerge");
    let opens = |marker: Inst| {
        rays::marker(marker)
            .filter(|(_, predicate)| predicate.is_some_and(|on| !on.is_zero()))
            .map(|(is_check, _)| is_check)
    };
    !markers.iter().any(may_be_merged) && matches!(paths::unpaired(cfg, opens), Ok(None))
}
