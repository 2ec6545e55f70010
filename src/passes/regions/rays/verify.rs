//! `verify<gpu-ray-regions>`: on every path the markers alternate, and each call runs in its state.

use rustc_hash::FxHashSet;

use super::{Options, exemption};
use crate::ir::{BlockId, Cfg, Error, Function, Inst, Opcode, Result};
use crate::passes::regions::paths;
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
    })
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
