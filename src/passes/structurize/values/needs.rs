//! Finds the uses that their definition no longer dominates, and what each goal must bring in for them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Failure, Planner};
use crate::ir::{BlockId, Error, Inst, Opcode, Use, Value};
use crate::passes::structurize::plan::Plan;
use crate::target::intrinsics::{self, Effect};

#[derive(Default)]
pub struct Needs {
    /// Each use to patch, with its value and the block that reads it.
    pub uses: Vec<(Use, Value, BlockId)>,
    /// Values that arrive at a block as cargo.
    pub carried: FxHashMap<BlockId, Vec<Value>>,
    /// Instructions that a block computes again.
    pub copied: FxHashMap<BlockId, Vec<Inst>>,
    /// Restricted phis with one distinct operand, such as LCSSA makes. Their uses count as that operand's.
    pub aliases: Vec<(Inst, Value)>,
    alias_of: FxHashMap<Value, Value>,
    /// Slots that no longer dominate one of their lifetime markers, which may name nothing but the slot itself.
    pub unmarked: Vec<Value>,
}

impl Needs {
    pub fn find(planner: &Planner) -> Result<Self, Failure> {
        let mut needs = Self::default();
        needs.find_aliases(planner);
        let markers;
        (markers, needs.uses) =
            stranded_uses(planner).into_iter().partition(|&(usage, ..)| marks_lifetime(usage));
        needs.unmarked = markers.into_iter().map(|(_, slot, _)| slot).collect();
        needs.unmarked.dedup();
        needs.uses.retain(|(usage, value, _)| {
            ![*value, usage.user.value()].iter().any(|v| needs.alias_of.contains_key(v))
        });
        for &(phi, value) in &needs.aliases {
            let uses = live_uses(planner, phi)
                .filter(|(usage, _)| !needs.alias_of.contains_key(&usage.user.value()));
            needs.uses.extend(uses.map(|(usage, block)| (usage, value, block)));
        }

        let Planner { input, dominance, restrictions, .. } = planner;
        let mut work: Vec<(Value, BlockId)> =
            needs.uses.iter().map(|&(_, value, block)| (value, block)).collect();
        let mut seen = FxHashSet::default();
        while let Some((value, user)) = work.pop() {
            let Some(entry) = dominance.entry_for(value, user).filter(|&entry| seen.insert((value, entry)))
            else {
                continue;
            };
            let inst = value.as_inst().expect("only instructions fail to dominate");
            if restrictions.wants_copy(inst) {
                refuse_unless_copyable(planner, inst, entry)?;
                needs.copied.entry(entry).or_default().push(inst);
                work.extend(inst.operands().map(|operand| (needs.unalias(operand), entry)));
            } else if !planner.only_restricted {
                let predecessors = input.cfg.predecessors(entry);
                planner.spend(predecessors.len())?;
                needs.carried.entry(entry).or_default().push(value);
                let entering = predecessors.iter().filter(|&&from| !input.dominators.contains(entry, from));
                work.extend(entering.map(|&from| (value, from)));
            }
        }
        Ok(needs)
    }

    pub fn unalias(&self, value: Value) -> Value {
        self.alias_of.get(&value).copied().unwrap_or(value)
    }

    fn find_aliases(&mut self, planner: &Planner) {
        let cfg = planner.input.cfg;
        for block in cfg.ids().filter(|&block| planner.plan.follows_added_block(Plan::node_of(block))) {
            for phi in cfg.block(block).phis().filter(|phi| planner.restrictions.of(phi.ty()).is_some()) {
                let live =
                    phi.incoming().filter(|&(value, from)| cfg.id(from).is_some() && value != phi.value());
                let operands: Vec<Value> = live.map(|(value, _)| self.unalias(value)).collect();
                if operands.iter().all(|&operand| operand == operands[0]) {
                    self.alias_of.insert(phi.value(), operands[0]);
                    self.aliases.push((phi, operands[0]));
                }
            }
        }
    }
}

/// The uses that their definition no longer dominates, with the value and the block that reads it.
pub fn stranded_uses(planner: &Planner) -> Vec<(Use, Value, BlockId)> {
    let mut stranded = Vec::new();
    for definer in planner.dominance.weakened() {
        let insts = planner.input.cfg.block(definer).insts();
        for inst in insts.filter(|inst| planner.dominance.definer(inst.value()).is_some()) {
            let lost = live_uses(planner, inst).filter(|&(_, user)| !planner.dominance.holds(definer, user));
            let start = stranded.len();
            stranded.extend(lost.map(|(usage, user)| (usage, inst.value(), user)));
            // The order of a use list differs between text and bitcode.
            stranded[start..].sort_by_key(|&(_, _, user)| user);
        }
    }
    stranded
}

pub fn marks_lifetime(usage: Use) -> bool {
    usage.value().opcode() == Some(Opcode::Alloca) && intrinsics::effect(usage.user) == Some(Effect::Lifetime)
}

fn live_uses(planner: &Planner, inst: Inst) -> impl Iterator<Item = (Use, BlockId)> {
    let cfg = planner.input.cfg;
    let uses = inst.value().uses().into_iter().filter(|usage| cfg.id(usage.user.block()).is_some());
    uses.filter_map(|usage| Some((usage, cfg.id(usage.block())?)))
}

fn refuse_unless_copyable(planner: &Planner, inst: Inst, entry: BlockId) -> Result<(), Failure> {
    if planner.restrictions.can_copy(inst) {
        return Ok(());
    }
    let (session, kind) = (planner.input.session, planner.restrictions.of(inst.ty()).unwrap_or("value"));
    let (name, block) = (session.name_of(inst), session.name_of(planner.input.cfg.block(entry)));
    let message = format!(
        "{kind} {name} would need a phi to reach {block}, and its {} cannot be repeated",
        inst.mnemonic()
    );
    Err(Failure::Refused(Error::at(inst, message)))
}
