//! Moves all cargo but the selector to stack slots. The price is linear in the size of the function.

use rustc_hash::FxHashMap;

use super::Planner;
use super::needs::{marks_lifetime, stranded_uses};
use crate::ir::{BlockId, Inst, Type, Value};
use crate::passes::structurize::plan::Plan;
use crate::target::convergence::start_of;

pub fn spill(planner: &Planner) {
    let cfg = planner.input.cfg;
    let editor = planner.input.session.edit(cfg.function());
    let new_slot = |ty: Type| editor.before(start_of(cfg.function().entry())).alloca(ty, c"carried");

    for block in cfg.ids().filter(|&block| planner.plan.follows_added_block(Plan::node_of(block))) {
        let block = cfg.block(block);
        let phis: Vec<Inst> =
            block.phis().filter(|phi| planner.restrictions.of(phi.ty()).is_none()).collect();
        // All loads come before all stores, also in a block that branches to itself.
        let start = start_of(block);
        let loads: Vec<(Value, Value)> = phis
            .iter()
            .map(|phi| new_slot(phi.ty()))
            .zip(&phis)
            .map(|(slot, phi)| (slot, editor.before(start).load(phi.ty(), slot)))
            .collect();
        for (phi, (slot, load)) in phis.into_iter().zip(loads) {
            for (value, from) in phi.incoming() {
                editor.before(from.terminator()).store(value, slot);
            }
            editor.take_name(load, phi);
            editor.replace(phi, load);
        }
    }

    let mut slots: FxHashMap<Value, Value> = FxHashMap::default();
    let mut loads: FxHashMap<(Value, BlockId), Value> = FxHashMap::default();
    for (usage, value, user) in
        stranded_uses(planner).into_iter().filter(|&(usage, ..)| !marks_lifetime(usage))
    {
        let Some(inst) = value.as_inst().filter(|&inst| !planner.restrictions.wants_copy(inst)) else {
            continue;
        };
        let slot = *slots.entry(value).or_insert_with(|| {
            let slot = new_slot(value.ty());
            editor.before(inst.block().terminator()).store(value, slot);
            slot
        });
        let load = loads
            .entry((value, user))
            .or_insert_with(|| editor.before(start_of(cfg.block(user))).load(value.ty(), slot));
        editor.set_operand(usage.user, usage.operand, *load);
    }
}
