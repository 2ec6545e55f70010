//! `verify<gpu-ray-regions>`: on every path the markers alternate, and each call runs in its state.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Options, exemption};
use crate::analysis::paths;
use crate::ir::{BlockId, Cfg, Error, Function, Inst, Opcode, Result};
use crate::target::rays::{self, Split};

pub fn verify(function: Function, options: Options) -> Result {
    let is_concerned =
        function.insts().any(|inst| rays::operation(inst).is_some() || rays::marker(inst).is_some());
    if is_concerned && exemption(function, options).is_none() {
        check(&Cfg::new(function), options, &FxHashSet::default())
    } else {
        Ok(())
    }
}

/// `also_covered` names calls that must run held besides those of the dialects.
pub fn check(cfg: &Cfg, options: Options, also_covered: &FxHashSet<Inst>) -> Result {
    let needs_cover = |inst: Inst| {
        also_covered.contains(&inst)
            || rays::operation(inst)
                .is_some_and(|operation| options.covers_lifetime || operation.needs_stack())
    };
    let may_lack_pairs =
        (options.skips_barriers || !options.divergent) && has_cause_to_drop(cfg, options, needs_cover);
    let is_covered = |inst: Inst| !may_lack_pairs && needs_cover(inst);
    if !options.divergent {
        let markers: Vec<(BlockId, Inst)> =
            cfg.insts().filter(|call| rays::marker(call.1).is_some()).collect();
        if let Some(&(_, loose)) =
            markers.iter().find(|marker| marker.0 != markers[0].0 && !marker.1.has_attribute("nomerge"))
        {
            return Err(Error::at(loose, "a marker lacks nomerge"));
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
        if !options.divergent && !predicate.is_constant() {
            return Err("a predicate is not constant");
        }
        match (known.get(predicate).ok_or("a predicate's value cannot be told")?, is_check, is_held) {
            (0, ..) => Ok(is_held),
            (_, true, true) => Err("a check may run held"),
            (_, false, false) => Err("a release may run without a check"),
            _ => Ok(is_check),
        }
    })?;
    if options.divergent { Ok(()) } else { check_pairs(cfg) }
}

/// Markers that alternate are passed by the same lanes if each check has one release, and each release one check.
/// A release and a check that belong together in the same way only interrupt the pair around them.
fn check_pairs(cfg: &Cfg) -> Result {
    let is_active = |inst: Inst| {
        rays::marker(inst).and_then(|marker| marker.1).is_some_and(|predicate| !predicate.is_zero())
    };
    let mut markers: FxHashSet<Inst> =
        cfg.insts().map(|(_, inst)| inst).filter(|&inst| is_active(inst)).collect();
    for (marker, partner) in partners(cfg, &markers, false)? {
        if partner.is_some() {
            markers.remove(&marker);
        }
    }
    let partners = partners(cfg, &markers, true)?;
    match cfg.insts().find(|(_, inst)| partners.get(inst) == Some(&None)) {
        Some((_, marker)) => Err(Error::at(marker, "the lanes that check together may not release together")),
        None => Ok(()),
    }
}

/// Pairs each check with the release after it, or if not `from_checks`, each release with the check after it.
/// A marker has `None` if its partner is not the same on all paths, or has others too.
fn partners(
    cfg: &Cfg,
    markers: &FxHashSet<Inst>,
    from_checks: bool,
) -> Result<FxHashMap<Inst, Option<Inst>>> {
    let found: RefCell<FxHashMap<Inst, Option<Inst>>> = RefCell::default();
    let meet = |marker: Inst, other: Option<Inst>| {
        let mut found = found.borrow_mut();
        let partner = found.entry(marker).or_insert(other);
        *partner = partner.filter(|_| *partner == other);
    };
    paths::follow(
        cfg,
        |inst| markers.contains(&inst),
        |open: Option<Inst>, inst, _| {
            let is_first = rays::marker(inst).map(|marker| marker.0 == from_checks);
            if is_first == Some(true) {
                return Ok(Some(inst));
            }
            open.into_iter().for_each(|first| meet(first, is_first.map(|_| inst)));
            is_first.into_iter().for_each(|_| meet(inst, open));
            Ok(None)
        },
    )?;
    let found = found.into_inner();
    Ok(found
        .iter()
        .map(|(&marker, partner)| (marker, partner.filter(|partner| found[partner] == Some(marker))))
        .collect())
}

/// Whether a pair might have held a call for which the options drop it.
fn has_cause_to_drop(cfg: &Cfg, options: Options, needs_cover: impl Fn(Inst) -> bool) -> bool {
    let drops = |split| {
        (split == Split::Barrier && options.skips_barriers)
            || (split == Split::HiddenControlFlow && !options.divergent)
    };
    let reaches_covered = cfg.reaching(cfg.insts().filter(|call| needs_cover(call.1)).map(|call| call.0));
    cfg.ids().any(|block| {
        let insts: Vec<Inst> = cfg.block(block).insts().collect();
        let covered = |inst: &Inst| needs_cover(*inst);
        // Nothing is held at the start, and a pair that may diverge ends at its last covered call.
        let start =
            if block == Cfg::ENTRY { insts.iter().position(covered).unwrap_or(insts.len()) } else { 0 };
        let goes_on = cfg.successors(block).iter().any(|&to| reaches_covered[to])
            || (!options.divergent && cfg.len() > 1);
        let end = if goes_on { insts.len() } else { insts.iter().rposition(covered).unwrap_or(0) };
        insts.iter().take(end).skip(start).filter_map(|&inst| rays::split(inst)).any(drops)
    })
}
