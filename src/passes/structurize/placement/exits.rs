//! Decides which of the code on a loop's ways out comes after the loop, and which stays inside.
//!
//! Code that stays, such as the `x` of `if (c) { x; break; }`, needs no selector. It runs once for
//! each iteration that some lane leaves in, so convergent code never stays unless its token says so.

use index_vec::{IndexVec, index_vec};

use super::siblings::Siblings;
use super::{Aim, Draft, Unit, UnitId};
use crate::ir::{BlockId, Opcode, Tree};
use crate::passes::structure::Form;
use crate::passes::structurize::Input;
use crate::passes::structurize::nest::LoopId;

struct Exits<'d, 'a> {
    draft: &'d mut Draft<'a>,
    dominators: Tree<UnitId>,
    /// For each loop, the units outside it whose immediate dominator is inside.
    undecided: IndexVec<LoopId, Vec<UnitId>>,
    convergent: IndexVec<UnitId, bool>,
    /// For each subtree, the position of the highest unit under which one of its edges ends.
    reach: IndexVec<UnitId, u32>,
}

pub fn place(draft: &mut Draft, aim: Aim) {
    let nest = &draft.input.nest;
    if nest.loops.is_empty() {
        return;
    }
    let dominators = draft.tree();
    let mut reach = index_vec![u32::MAX; draft.units.count()];
    for (from, to) in draft.edges() {
        reach[from] = reach[from].min(dominators.parent(to).map_or(0, |parent| dominators.position(parent)));
    }
    dominators.accumulate(&mut reach, u32::min);
    let convergent = draft.convergent(&dominators);
    let mut exits =
        Exits { undecided: index_vec![Vec::new(); nest.loops.len()], draft, dominators, convergent, reach };

    let mut loops = Vec::new();
    for index in 0..exits.dominators.preorder().len() {
        let unit = exits.dominators.preorder()[index];
        match exits.draft.units.get(unit) {
            Unit::Block(block) => exits.put_within(unit, nest.innermost[block]),
            Unit::Loop(id) => {
                exits.put_within(unit, nest.loops[id].parent);
                loops.push(id);
            }
            Unit::Latch(_) | Unit::Exit => {}
        }
    }
    // Outer loops first: what stays in one may still be left to an inner loop to decide.
    loops.into_iter().for_each(|id| exits.decide(id, aim));
}

impl Exits<'_, '_> {
    fn dominator(&self, unit: UnitId) -> Option<BlockId> {
        match self.draft.units.get(self.dominators.parent(unit)?) {
            Unit::Block(block) => Some(block),
            _ => None,
        }
    }

    /// Places a unit directly in the loop `level`, or hands it to the inner loop that holds its dominator.
    fn put_within(&mut self, unit: UnitId, level: Option<LoopId>) {
        let Some(dominator) = self.dominator(unit) else { return };
        if let Some(inner) =
            self.draft.input.nest.around(dominator).take_while(|&id| Some(id) != level).last()
        {
            self.undecided[inner].push(unit);
        }
    }

    fn decide(&mut self, id: LoopId, aim: Aim) {
        let mut roots = std::mem::take(&mut self.undecided[id]);
        roots.sort_unstable_by_key(|&unit| self.dominators.position(unit));
        let mut siblings = Siblings::new(self.draft, &self.dominators, &roots);
        siblings.0.iter_mut().for_each(|sibling| sibling.behind = self.convergent[sibling.unit]);
        self.choose_merge(id, aim, &mut siblings);
        siblings.close();
        let alone = siblings.0.iter().filter(|sibling| sibling.behind).count() == 1;
        for sibling in siblings.0 {
            let later = (sibling.behind && alone).then(|| self.cheaper_merge(sibling.unit)).flatten();
            if let Some(unit) = later.or(sibling.behind.then_some(sibling.unit)) {
                self.draft.parents[unit] = Some(self.draft.units.id(Unit::Loop(id)));
                self.draft.behind[unit] = true;
            }
            self.convergent[sibling.unit] &= later.is_none();
            if later.is_some() || !sibling.behind {
                self.put_within(sibling.unit, Some(id));
            }
        }
    }

    /// A switch cannot branch straight to a loop's merge. If `unit` is a plain block that one leads to,
    /// it can be the case, and its successor the merge.
    fn cheaper_merge(&self, unit: UnitId) -> Option<UnitId> {
        let (Input { cfg, survey, .. }, units) = (self.draft.input, &self.draft.units);
        let (Unit::Block(block), &[next]) = (units.get(unit), self.dominators.children(unit)) else {
            return None;
        };
        // An outer loop may have taken the successor as its own merge.
        let is_unplaced = !self.draft.behind[next];
        let is_case =
            cfg.predecessors(block).iter().any(|&from| cfg.terminator(from).opcode() == Opcode::Switch);
        (is_case && cfg.successors(block).len() == 1 && survey.convergent[block].is_empty() && is_unplaced)
            .then_some(next)
    }

    fn choose_merge(&self, id: LoopId, aim: Aim, siblings: &mut Siblings) {
        let Draft { input, units, .. } = &*self.draft;
        let size = |unit| Draft::size(&self.dominators, unit);
        let escapes = |unit| self.reach[unit] < self.dominators.position(units.id(Unit::Loop(id)));

        // One sibling can be the merge block itself, if every path that goes on passes through it.
        siblings.close();
        let mut forced = siblings.0.iter().filter(|sibling| sibling.behind || escapes(sibling.unit));
        let is_free = forced.next().is_none_or(|first| first.is_sink) && forced.next().is_none();
        if !is_free || aim == Aim::ShallowNest || input.options.form == Form::Strict {
            siblings.put_best_behind(|sibling| size(sibling.unit));
            return;
        }
        let latch = units.only_back_edge(id);
        siblings.put_best_behind(|sibling| {
            let unit = sibling.unit;
            let frees_latch =
                latch.is_some_and(|latch| self.draft.sources[unit].contains(&units.of_block(latch)));
            let is_near = self.dominator(unit).is_some_and(|block| input.nest.innermost[block] == Some(id));
            (sibling.behind, sibling.is_sink, escapes(unit), frees_latch, is_near, size(unit))
        });
    }
}
