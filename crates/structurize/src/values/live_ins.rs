//! Finds the values that each block must receive or compute again, because their definition no longer
//! dominates a use in or under that block.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Planner, Result, Ssa, ValueError};
use crate::graph::BlockId;
use crate::plan::Plan;

pub struct LiveIns<S: Ssa> {
    /// Each use to patch, with its value and the block that reads it.
    pub uses: Vec<(S::Use, S::Value, BlockId)>,
    /// The values that each block receives as parameters.
    pub received: FxHashMap<BlockId, Vec<S::Value>>,
    /// The values that each block computes again.
    pub copied: FxHashMap<BlockId, Vec<S::Value>>,
    /// Phis of a forbidden type with one distinct operand, such as loop-closed SSA form has. Their uses count as
    /// uses of that operand.
    pub aliases: Vec<(S::Value, S::Value)>,
    alias_of: FxHashMap<S::Value, S::Value>,
    /// Values that no longer dominate one of their markers.
    pub unmarked: Vec<S::Value>,
}

impl<S: Ssa> LiveIns<S> {
    pub fn find(planner: &Planner<S>) -> Result<Self, S> {
        let ssa = planner.ssa;
        let (markers, uses): (Vec<_>, Vec<_>) =
            planner.dominance.broken_uses(ssa).into_iter().partition(|&(usage, ..)| ssa.is_marker(usage));
        let mut live_ins = Self {
            uses,
            received: FxHashMap::default(),
            copied: FxHashMap::default(),
            aliases: Vec::new(),
            alias_of: FxHashMap::default(),
            unmarked: markers.into_iter().map(|(_, value, _)| value).collect(),
        };
        live_ins.unmarked.dedup();
        live_ins.find_aliases(planner);
        live_ins.patch_uses_of_aliases(ssa);
        live_ins.walk_back_from_uses(planner)?;
        Ok(live_ins)
    }

    /// The value that an alias stands for. Any other value stands for itself.
    pub fn unalias(&self, value: S::Value) -> S::Value {
        self.alias_of.get(&value).copied().unwrap_or(value)
    }

    fn find_aliases(&mut self, planner: &Planner<S>) {
        let Planner { input, plan, ssa, .. } = planner;
        for block in input.graph.ids().filter(|&block| plan.follows_added_block(Plan::node_of(block))) {
            for phi in ssa.phis(block).filter(|&phi| ssa.forbids_phi(ssa.type_of(phi))) {
                let others = ssa.incoming(phi).filter(|&(value, _)| value != phi);
                let operands: Vec<S::Value> = others.map(|(value, _)| self.unalias(value)).collect();
                if operands.iter().all(|&operand| operand == operands[0]) {
                    self.alias_of.insert(phi, operands[0]);
                    self.aliases.push((phi, operands[0]));
                }
            }
        }
    }

    /// An alias is removed, so all its uses need a patch, and its own operands need none.
    fn patch_uses_of_aliases(&mut self, ssa: &S) {
        let is_by_alias = |usage| ssa.user(usage).is_some_and(|user| self.alias_of.contains_key(&user));
        self.uses.retain(|&(usage, value, _)| !self.alias_of.contains_key(&value) && !is_by_alias(usage));
        for &(phi, _) in &self.aliases {
            let uses = ssa.uses(phi).filter(|&(usage, _)| !is_by_alias(usage));
            self.uses.extend(uses.map(|(usage, block)| (usage, phi, block)));
        }
    }

    /// A block that receives a value needs it in each predecessor, and one that copies it needs its operands.
    fn walk_back_from_uses(&mut self, planner: &Planner<S>) -> Result<(), S> {
        let Planner { input, ssa, .. } = planner;
        let mut work: Vec<(S::Value, BlockId)> =
            self.uses.iter().map(|&(_, value, block)| (self.unalias(value), block)).collect();
        let mut seen = FxHashSet::default();
        while let Some((value, user)) = work.pop() {
            let Some(entry) = planner.entry_for(value, user).filter(|&entry| seen.insert((value, entry)))
            else {
                continue;
            };
            if ssa.wants_copy(value) {
                if !ssa.can_copy(value) {
                    return Err(ValueError::CannotCopy { value, block: planner.input.graph.original(entry) });
                }
                self.copied.entry(entry).or_default().push(value);
                work.extend(ssa.operands(value).map(|operand| (self.unalias(operand), entry)));
            } else if !planner.only_forbidden {
                let predecessors = input.graph.predecessors(entry);
                planner.spend(predecessors.len())?;
                self.received.entry(entry).or_default().push(value);
                let entering = predecessors.iter().filter(|&&from| !input.dominators.contains(entry, from));
                work.extend(entering.map(|&from| (value, from)));
            }
        }
        Ok(())
    }
}
