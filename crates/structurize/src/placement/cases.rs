//! Decides which children of a switch are its cases, and which come after its merge.
//!
//! A case is a target of the switch that falls into at most one other, and that at most one falls into.
//! Only lanes with equal switch values are sure to run a case together, so convergent code is a case only if
//! one label is the only way into it. Under `single_exit` that condition holds for all code.

use index_vec::{IndexVec, index_vec};

use super::siblings::Siblings;
use super::{Draft, Region, RegionId};
use crate::Terminator;
use crate::graph::{BlockId, Tree};

struct Cases<'d, 'a> {
    draft: &'d Draft<'a>,
    tree: Tree<RegionId>,
    convergent: IndexVec<RegionId, bool>,
    /// For each subtree, how many of its edges would have to go through its parent's merge. Those are the edges
    /// that leave the parent's subtree, except for breaks and continues.
    escapes: IndexVec<RegionId, i32>,
}

pub fn place(draft: &mut Draft) {
    let input = draft.input;
    let switches: Vec<BlockId> =
        input.graph.ids().filter(|&block| input.blocks[block].terminator == Terminator::Switch).collect();
    if switches.is_empty() {
        return;
    }
    let tree = draft.tree();
    let cases =
        Cases { convergent: draft.convergent(&tree), escapes: count_escapes(draft, &tree), draft, tree };
    let decided = switches.into_iter().flat_map(|switch| cases.decide(switch).0);
    for region in
        decided.filter(|sibling| sibling.after_merge).map(|sibling| sibling.region).collect::<Vec<_>>()
    {
        draft.after_merge[region] = true;
    }
}

fn count_escapes(draft: &Draft, tree: &Tree<RegionId>) -> IndexVec<RegionId, i32> {
    let mut counts = index_vec![0; draft.regions.count()];
    for (from, to) in draft.edges().filter(|&(_, to)| !matches!(draft.regions.get(to), Region::Latch(_))) {
        // The edge counts for each subtree from its source up to, but not including, the sibling of its target.
        // A break is free until its loop ends, so there the outermost loop that it leaves is the source.
        let from = draft.loops_left(from, to).last().map_or(from, |id| draft.regions.id(Region::Loop(id)));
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
        let Draft { input, regions, sources, enclosing, .. } = self.draft;
        let (region, single_exit) = (regions.of_block(switch), input.options.rules.single_exit);
        let children = self.tree.children(region);
        let children = children.strip_suffix(&[regions.id(Region::Exit)]).unwrap_or(children);
        let default = regions.edge_target(switch, input.graph.successors(switch)[0]);

        let mut siblings = Siblings::new(self.draft, &self.tree, children);
        for sibling in &mut siblings.0 {
            let child = sibling.region;
            let is_dispatch =
                matches!(regions.get(child), Region::Loop(id) if input.nest.loops[id].header().is_none());
            let has_one_value = sources[child].len() == 1 && child != default;
            sibling.after_merge = !sources[child].contains(&region)
                || is_dispatch
                || sibling.sources.len() > 1
                || (single_exit && sources[child].len() > 1)
                || (self.convergent[child] && !has_one_value);
        }
        if single_exit {
            siblings.propagate();
            return siblings;
        }

        // A child can be the merge block itself, if every path that goes on passes through it.
        let passes_merge = |&target: &BlockId| {
            let to = regions.edge_target(switch, target);
            self.tree.parent(to) != Some(region)
                && enclosing[to] == enclosing[region]
                && !matches!(regions.get(to), Region::Latch(_))
        };
        let child_may_be_merge = !input.graph.successors(switch).iter().any(passes_merge);
        let escaping = siblings.0.iter().filter(|sibling| self.escapes[sibling.region] > 0).count();
        if child_may_be_merge && escaping == 1 && !siblings.any_after_merge() {
            siblings.0.iter_mut().for_each(|sibling| {
                sibling.after_merge = sibling.is_sink && self.escapes[sibling.region] > 0
            });
        }
        keep_one_fallthrough_each(&mut siblings);
        if child_may_be_merge && escaping == 0 && !siblings.any_after_merge() {
            siblings.put_best_after_merge(|sibling| {
                // Prefer the child that most cases lead to: any number may break to a merge, but only one may
                // fall into a case.
                let from_cases = sources[sibling.region].iter().filter(|&&from| from != region).count();
                (
                    sibling.is_sink,
                    from_cases,
                    Draft::size(&self.tree, sibling.region),
                    sibling.region == default,
                )
            });
        }
        siblings
    }
}

/// Moves cases after the merge until each of the others falls into at most one.
fn keep_one_fallthrough_each(siblings: &mut Siblings) {
    siblings.propagate();
    let mut falls = vec![false; siblings.0.len()];
    // Cases that fall into another are kept first, since moving one would also move all that follow it.
    for sinks in [false, true] {
        for sibling in
            siblings.0.iter_mut().filter(|sibling| !sibling.after_merge && sibling.is_sink == sinks)
        {
            sibling.after_merge =
                sibling.sources.iter().any(|&source| std::mem::replace(&mut falls[source], true));
        }
    }
    siblings.propagate();
}
