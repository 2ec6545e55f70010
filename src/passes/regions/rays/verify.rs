//! `verify<gpu-ray-regions>`: on every path the markers alternate, and each call runs in its state.

use super::{Options, exemption};
use crate::dialect::rays::{self, Operation, Split};
use crate::ir::{Cfg, Function, Inst, Opcode, Result};
use crate::passes::regions::paths;

pub fn verify(function: Function, options: Options) -> Result {
    let is_concerned =
        function.insts().any(|inst| rays::operation(inst).is_some() || rays::marker(inst).is_some());
    if is_concerned && exemption(function, options).is_none() {
        check(&Cfg::new(function), options)
    } else {
        Ok(())
    }
}

pub fn check(cfg: &Cfg, options: Options) -> Result {
    // These options drop pairs, so a function that gives them cause may run covered calls released.
    let drops = |split| {
        (split == Split::Barrier && options.skips_barriers)
            || (split == Split::HiddenControlFlow && !options.divergent)
    };
    let may_lack_pairs = (options.skips_barriers || !options.divergent)
        && cfg.function().insts().filter_map(rays::split).any(drops);
    let is_covered = |inst: Inst| {
        !may_lack_pairs
            && rays::operation(inst)
                .is_some_and(|operation| options.covers_lifetime || operation == Operation::Traverse)
    };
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
