//! `verify<gpu-ray-regions>`: on every path the markers alternate, and each call runs in its state.

use crate::analysis::paths;
use crate::dialects::rays::{self, Policy, Split};
use crate::ir::{BlockId, Cfg, Error, Function, Inst, Opcode, Result, bail};

pub fn verify(function: Function, policy: Policy) -> Result {
    let is_concerned =
        function.insts().any(|inst| rays::operation(inst).is_some() || rays::marker(inst).is_some());
    if is_concerned && policy.exemption(function).is_none() {
        check(&Cfg::new(function), policy)
    } else {
        Ok(())
    }
}

fn check(cfg: &Cfg, policy: Policy) -> Result {
    let needs_cover = |inst: Inst| rays::operation(inst).is_some_and(|operation| policy.covers(operation));
    let may_lack_pairs =
        (policy.skips_barriers || policy.is_convergent) && has_cause_to_drop(cfg, policy, needs_cover);
    let is_covered = |inst: Inst| !may_lack_pairs && needs_cover(inst);
    if policy.is_convergent {
        let markers: Vec<(BlockId, Inst)> =
            cfg.insts().filter(|call| rays::marker(call.1).is_some()).collect();
        if let Some(&(_, loose)) =
            markers.iter().find(|marker| marker.0 != markers[0].0 && !marker.1.has_attribute("nomerge"))
        {
            bail!(loose, "a marker lacks nomerge");
        }
    }
    let is_event = |inst: Inst| {
        inst.is_call()
            && (is_covered(inst)
                || rays::marker(inst).is_some()
                || (rays::operation(inst).is_none() && rays::split(inst).is_some()))
    };

    paths::check(cfg, is_event, |is_held: bool, inst, known| {
        let Some((is_check, predicate)) = rays::marker(inst) else {
            return match (is_held, is_covered(inst)) {
                (false, true) => Err("a ray query may run released"),
                (true, false) if inst.opcode() == Opcode::Return => Err("a return may run held"),
                (true, false) => Err(match rays::split(inst) {
                    Some(Split::Barrier) => "a barrier may run held",
                    Some(Split::HiddenControlFlow) => "hidden control flow may run held",
                    _ => "a call may run held",
                }),
                _ => Ok(is_held),
            };
        };
        let predicate = predicate.ok_or("a check or release must take one i1 and return nothing")?;
        if policy.is_convergent && !predicate.is_constant() {
            return Err("a predicate is not constant");
        }
        match (known.get(predicate).ok_or("a predicate's value cannot be told")?, is_check, is_held) {
            (0, ..) => Ok(is_held),
            (_, true, true) => Err("a check may run held"),
            (_, false, false) => Err("a release may run without a check"),
            _ => Ok(is_check),
        }
    })?;
    if policy.is_convergent { check_pairs(cfg) } else { Ok(()) }
}

fn check_pairs(cfg: &Cfg) -> Result {
    let is_check = |inst: Inst| match rays::marker(inst)? {
        (is_check, Some(predicate)) if !predicate.is_zero() => Some(is_check),
        _ => None,
    };
    match paths::unpaired(cfg, is_check)? {
        Some(marker) => Err(Error::at(marker, "the lanes that check together may not release together")),
        None => Ok(()),
    }
}

/// Whether a pair might have held a call for which the policy drops it.
fn has_cause_to_drop(cfg: &Cfg, policy: Policy, needs_cover: impl Fn(Inst) -> bool) -> bool {
    let reaches_covered = cfg.reaching(cfg.insts().filter(|call| needs_cover(call.1)).map(|call| call.0));
    cfg.ids().any(|block| {
        let insts: Vec<Inst> = cfg.block(block).insts().collect();
        let covered = |inst: &Inst| needs_cover(*inst);
        // Nothing is held at the start, and a pair that may diverge ends at its last covered call.
        let start =
            if block == Cfg::ENTRY { insts.iter().position(covered).unwrap_or(insts.len()) } else { 0 };
        let goes_on = cfg.successors(block).iter().any(|&to| reaches_covered[to])
            || (policy.is_convergent && cfg.len() > 1);
        let end = if goes_on { insts.len() } else { insts.iter().rposition(covered).unwrap_or(0) };
        insts
            .iter()
            .take(end)
            .skip(start)
            .filter_map(|&inst| rays::split(inst))
            .any(|split| policy.drops_pair_for(split))
    })
}
