//! The edges among disjoint subtrees: a small acyclic graph from which a merge block is chosen.

use smallvec::SmallVec;

use super::{Draft, RegionId};
use crate::graph::Tree;

/// One of the subtrees.
pub struct Sibling {
    pub region: RegionId,
    /// The earlier siblings with an edge to this one, each once.
    pub sources: SmallVec<[usize; 2]>,
    /// Whether it has no edge to any sibling.
    pub is_sink: bool,
    /// Whether it goes after the merge of the construct, and not inside.
    pub after_merge: bool,
}

/// In topological order.
pub struct Siblings(pub Vec<Sibling>);

impl Siblings {
    /// `roots` are blocks and loops, in the tree's preorder.
    pub fn new(draft: &Draft, tree: &Tree<RegionId>, roots: &[RegionId]) -> Self {
        let rank = |&region: &RegionId| draft.regions.first_block(region);
        let mut regions = roots.to_vec();
        regions.sort_unstable_by_key(rank);
        let mut siblings: Vec<Sibling> = Vec::with_capacity(regions.len());
        for &region in &regions {
            let holders = draft.sources[region].iter().filter_map(|&from| tree.find_in(roots, from));
            let mut sources: SmallVec<[usize; 2]> = holders
                .filter_map(|holder| regions.binary_search_by_key(&rank(&holder), rank).ok())
                .collect();
            sources.sort_unstable();
            sources.dedup();
            sources.iter().for_each(|&source| siblings[source].is_sink = false);
            siblings.push(Sibling { region, sources, is_sink: true, after_merge: false });
        }
        Self(siblings)
    }

    pub fn any_after_merge(&self) -> bool {
        self.0.iter().any(|sibling| sibling.after_merge)
    }

    /// No edge leads back into a construct, so whatever a sibling after the merge leads to goes there too.
    pub fn propagate(&mut self) {
        for index in 0..self.0.len() {
            let follows = self.0[index].sources.iter().any(|&source| self.0[source].after_merge);
            self.0[index].after_merge |= follows;
        }
    }

    /// Puts the sibling with the highest score after the merge. Of equals, the last.
    pub fn put_best_after_merge<S: Ord>(&mut self, score: impl Fn(&Sibling) -> S) {
        if let Some(best) = self.0.iter_mut().max_by_key(|sibling| score(sibling)) {
            best.after_merge = true;
        }
    }
}
