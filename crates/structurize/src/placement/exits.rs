//! Decides which of the code on a loop's ways out comes after the loop, and which stays inside.
//!
//! Code that stays, such as the `x` of `if (c) { x; break; }`, needs no selector. It runs once for
//! each iteration that some lane leaves in, so convergent code never stays unless its token says so.

use index_vec::{IndexVec, index_vec};

use super::siblings::Siblings;
use super::{Draft, Region, RegionId, Strategy};
use crate::Input;
use crate::Terminator;
use crate::graph::{BlockId, Tree};
use crate::nest::LoopId;

struct Exits<'d, 'a> {
    draft: &'d mut Draft<'a>,
    dominators: Tree<RegionId>,
    /// For each loop, the regions outside it whose immediate dominator is inside.
    undecided: IndexVec<LoopId, Vec<RegionId>>,
    convergent: IndexVec<RegionId, bool>,
    /// For each subtree, how far out its edges lead: the lowest position among the parents of their targets.
    reach: IndexVec<RegionId, u32>,
}

pub fn place(draft: &mut Draft, strategy: Strategy) {
    let nest = &draft.input.nest;
    if nest.loops.is_empty() {
        return;
    }
    let dominators = draft.tree();
    let mut reach = index_vec![u32::MAX; draft.regions.count()];
    for (from, to) in draft.edges() {
        reach[from] = reach[from].min(dominators.parent(to).map_or(0, |parent| dominators.position(parent)));
    }
    dominators.accumulate(&mut reach, u32::min);
    let convergent = draft.convergent(&dominators);
    let mut exits =
        Exits { undecided: index_vec![Vec::new(); nest.loops.len()], draft, dominators, convergent, reach };

    let mut loops = Vec::new();
    for index in 0..exits.dominators.preorder().len() {
        let region = exits.dominators.preorder()[index];
        match exits.draft.regions.get(region) {
            Region::Block(block) => exits.put_within(region, nest.innermost[block]),
            Region::Loop(id) => {
                exits.put_within(region, nest.loops[id].parent);
                loops.push(id);
            }
            Region::Latch(_) | Region::Exit => {}
        }
    }
    // Outer loops first: what stays in one may still be left to an inner loop to decide.
    loops.into_iter().for_each(|id| exits.decide(id, strategy));
}

impl Exits<'_, '_> {
    fn dominator(&self, region: RegionId) -> Option<BlockId> {
        match self.draft.regions.get(self.dominators.parent(region)?) {
            Region::Block(block) => Some(block),
            _ => None,
        }
    }

    /// Places a region directly in the loop `level`, or hands it to the inner loop that holds its dominator.
    fn put_within(&mut self, region: RegionId, level: Option<LoopId>) {
        let Some(dominator) = self.dominator(region) else { return };
        if let Some(inner) =
            self.draft.input.nest.around(dominator).take_while(|&id| Some(id) != level).last()
        {
            self.undecided[inner].push(region);
        }
    }

    /// Moves some of a loop's undecided regions after its merge, and keeps the others inside.
    fn decide(&mut self, id: LoopId, strategy: Strategy) {
        let mut roots = std::mem::take(&mut self.undecided[id]);
        roots.sort_unstable_by_key(|&region| self.dominators.position(region));
        let mut siblings = Siblings::new(self.draft, &self.dominators, &roots);
        siblings.0.iter_mut().for_each(|sibling| sibling.after_merge = self.convergent[sibling.region]);
        self.choose_merge(id, strategy, &mut siblings);
        siblings.propagate();
        let alone = siblings.0.iter().filter(|sibling| sibling.after_merge).count() == 1;
        for sibling in siblings.0 {
            let later = (sibling.after_merge && alone).then(|| self.cheaper_merge(sibling.region)).flatten();
            if let Some(region) = later.or(sibling.after_merge.then_some(sibling.region)) {
                self.draft.parents[region] = Some(self.draft.regions.id(Region::Loop(id)));
                self.draft.after_merge[region] = true;
            }
            self.convergent[sibling.region] &= later.is_none();
            if later.is_some() || !sibling.after_merge {
                self.put_within(sibling.region, Some(id));
            }
        }
    }

    /// A better merge for the loop than `region`. A switch cannot branch straight to a loop's merge, and would
    /// need an added case. If `region` is a plain block that a switch leads to, it can be that case, and its
    /// successor the merge.
    fn cheaper_merge(&self, region: RegionId) -> Option<RegionId> {
        let (input @ Input { graph, .. }, regions) = (self.draft.input, &self.draft.regions);
        let (Region::Block(block), &[next]) = (regions.get(region), self.dominators.children(region)) else {
            return None;
        };
        // An outer loop may have taken the successor as its own merge.
        let is_unplaced = !self.draft.after_merge[next];
        let is_case =
            graph.predecessors(block).iter().any(|&from| input.blocks[from].terminator == Terminator::Switch);
        (is_case && graph.successors(block).len() == 1 && !input.blocks[block].is_convergent() && is_unplaced)
            .then_some(next)
    }

    /// Picks the sibling that follows the loop in any case, so that the merge need not be an added block.
    fn choose_merge(&self, id: LoopId, strategy: Strategy, siblings: &mut Siblings) {
        let Draft { input, regions, .. } = &*self.draft;
        let size = |region| Draft::size(&self.dominators, region);
        let escapes = |region| self.reach[region] < self.dominators.position(regions.id(Region::Loop(id)));

        // One sibling can be the merge block itself, if every path that goes on passes through it.
        siblings.propagate();
        let mut forced = siblings.0.iter().filter(|sibling| sibling.after_merge || escapes(sibling.region));
        let child_may_be_merge = forced.next().is_none_or(|first| first.is_sink) && forced.next().is_none();
        if !child_may_be_merge || strategy == Strategy::ShallowNest || input.options.rules.single_exit {
            siblings.put_best_after_merge(|sibling| size(sibling.region));
            return;
        }
        let latch = regions.only_back_edge(id);
        siblings.put_best_after_merge(|sibling| {
            let region = sibling.region;
            let frees_latch =
                latch.is_some_and(|latch| self.draft.sources[region].contains(&regions.of_block(latch)));
            let is_near = self.dominator(region).is_some_and(|block| input.nest.innermost[block] == Some(id));
            (sibling.after_merge, sibling.is_sink, escapes(region), frees_latch, is_near, size(region))
        });
    }
}
