//! Decides which children of a switch are its cases, and which come behind its merge.
//!
//! A case is a target of the switch that falls into at most one other, and that at most one falls into.
//! Only lanes with equal selectors are sure to run a case together, so convergent code is a case only
//! if one label is the only way into it. In `form=strict` all code is: `llc` mishandles shared labels.

use index_vec::{IndexVec, index_vec};

use super::siblings::Siblings;
use super::{Draft, Unit, UnitId};
use crate::ir::{BlockId, Opcode, Tree};
use crate::passes::structure::Form;

struct Cases<'d, 'a> {
    draft: &'d Draft<'a>,
    tree: Tree<UnitId>,
    convergent: IndexVec<UnitId, bool>,
    /// For each subtree, how many of its edges pass its parent's merge: all that leave the parent's
    /// subtree, except a `break` or `continue`.
    escapes: IndexVec<UnitId, i32>,
}

pub fn place(draft: &mut Draft) {
    let cfg = draft.input.cfg;
    let switches: Vec<BlockId> =
        cfg.ids().filter(|&block| cfg.terminator(block).opcode() == Opcode::Switch).collect();
    if switches.is_empty() {
        return;
    }
    let tree = draft.tree();
    let cases =
        Cases { convergent: draft.convergent(&tree), escapes: count_escapes(draft, &tree), draft, tree };
    let decided = switches.into_iter().flat_map(|switch| cases.decide(switch).0);
    for unit in decided.filter(|sibling| sibling.behind).map(|sibling| sibling.unit).collect::<Vec<_>>() {
        draft.behind[unit] = true;
    }
}

fn count_escapes(draft: &Draft, tree: &Tree<UnitId>) -> IndexVec<UnitId, i32> {
    let mut counts = index_vec![0; draft.units.count()];
    for (from, to) in draft.edges().filter(|&(_, to)| !matches!(draft.units.get(to), Unit::Latch(_))) {
        // It counts from the outermost loop that it breaks out of, up to the sibling of its destination.
        let from = draft.loops_left(from, to).last().map_or(from, |id| draft.units.id(Unit::Loop(id)));
        if let Some(sibling) = tree.parent(to).and_then(|parent| tree.find_in(tree.children(parent), from)) {
            counts[from] += 1;
            counts[sibling] -= 1;
        }
    }
    tree.accumulate(&mut counts, |a, b| a + b);
    counts
}

impl Cases<'_, '_> {
    fn decide(&self, switch: BlockId) -> Siblings {
        let Draft { input, units, sources, enclosing, .. } = self.draft;
        let (unit, strict) = (units.of_block(switch), input.options.form == Form::Strict);
        let children = self.tree.children(unit);
        let children = children.strip_suffix(&[units.id(Unit::Exit)]).unwrap_or(children);
        let default = units.destination(switch, input.cfg.successors(switch)[0]);

        let mut siblings = Siblings::new(self.draft, &self.tree, children);
        for sibling in &mut siblings.0 {
            let child = sibling.unit;
            let is_dispatch =
                matches!(units.get(child), Unit::Loop(id) if input.nest.loops[id].header().is_none());
            let has_one_selector = sources[child].len() == 1 && child != default;
            sibling.behind = !sources[child].contains(&unit)
                || is_dispatch
                || sibling.sources.len() > 1
                || (strict && sources[child].len() > 1)
                || (self.convergent[child] && !has_one_selector);
        }
        if strict {
            siblings.close();
            return siblings;
        }

        // A child can be the merge block itself, if every path that goes on passes through it.
        let passes_merge = |&target: &BlockId| {
            let to = units.destination(switch, target);
            self.tree.parent(to) != Some(unit)
                && enclosing[to] == enclosing[unit]
                && !matches!(units.get(to), Unit::Latch(_))
        };
        let may_be_free = !input.cfg.successors(switch).iter().any(passes_merge);
        let escaping = siblings.0.iter().filter(|sibling| self.escapes[sibling.unit] > 0).count();
        if may_be_free && escaping == 1 && !siblings.any_behind() {
            siblings
                .0
                .iter_mut()
                .for_each(|sibling| sibling.behind = sibling.is_sink && self.escapes[sibling.unit] > 0);
        }
        keep_one_fallthrough_each(&mut siblings);
        if may_be_free && escaping == 0 && !siblings.any_behind() {
            siblings.put_best_behind(|sibling| {
                // Any number of edges may break to a merge, but only one may fall into a case for free.
                let from_cases = sources[sibling.unit].iter().filter(|&&from| from != unit).count();
                (sibling.is_sink, from_cases, Draft::size(&self.tree, sibling.unit), sibling.unit == default)
            });
        }
        siblings
    }
}

fn keep_one_fallthrough_each(siblings: &mut Siblings) {
    siblings.close();
    let mut falls = vec![false; siblings.0.len()];
    // Those that lead on choose first: a sink behind the merge takes no others with it.
    for sinks in [false, true] {
        for sibling in siblings.0.iter_mut().filter(|sibling| !sibling.behind && sibling.is_sink == sinks) {
            sibling.behind =
                sibling.sources.iter().any(|&source| std::mem::replace(&mut falls[source], true));
        }
    }
    siblings.close();
}
