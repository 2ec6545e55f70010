//! The edges among disjoint subtrees: a small acyclic graph from which a merge block is chosen.

use smallvec::SmallVec;

use super::{Draft, UnitId};
use crate::ir::Tree;

pub struct Sibling {
    pub unit: UnitId,
    /// The earlier siblings with an edge to this one, each once.
    pub sources: SmallVec<[usize; 2]>,
    /// Whether it has no edge to any sibling.
    pub is_sink: bool,
    pub behind: bool,
}

/// In topological order.
pub struct Siblings(pub Vec<Sibling>);

impl Siblings {
    /// `roots` are blocks and loops, in the tree's preorder.
    pub fn new(draft: &Draft, tree: &Tree<UnitId>, roots: &[UnitId]) -> Self {
        let rank = |&unit: &UnitId| draft.units.first_block(unit);
        let mut units = roots.to_vec();
        units.sort_unstable_by_key(rank);
        let mut siblings: Vec<Sibling> = Vec::with_capacity(units.len());
        for &unit in &units {
            let holders = draft.sources[unit].iter().filter_map(|&from| tree.find_in(roots, from));
            let mut sources: SmallVec<[usize; 2]> =
                holders.filter_map(|holder| units.binary_search_by_key(&rank(&holder), rank).ok()).collect();
            sources.sort_unstable();
            sources.dedup();
            sources.iter().for_each(|&source| siblings[source].is_sink = false);
            siblings.push(Sibling { unit, sources, is_sink: true, behind: false });
        }
        Self(siblings)
    }

    pub fn any_behind(&self) -> bool {
        self.0.iter().any(|sibling| sibling.behind)
    }

    /// No edge leads back into a construct, so all that follows a sibling behind the merge is behind it too.
    pub fn close(&mut self) {
        for index in 0..self.0.len() {
            let follows = self.0[index].sources.iter().any(|&source| self.0[source].behind);
            self.0[index].behind |= follows;
        }
    }

    /// Puts the sibling with the highest score behind the merge. Of equals, the last.
    pub fn put_best_behind<S: Ord>(&mut self, score: impl Fn(&Sibling) -> S) {
        if let Some(best) = self.0.iter_mut().max_by_key(|sibling| score(sibling)) {
            best.behind = true;
        }
    }
}
