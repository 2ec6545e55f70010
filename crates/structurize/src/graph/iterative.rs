//! Dominators by the iterative algorithm of Cooper, Harvey and Kennedy, for the checks of what a caller hands in.

use index_vec::{Idx, IndexVec, index_vec};

use super::{Lists, Tree, reverse_postorder};

/// The root is the first of `count` nodes, and the tree holds those that it reaches.
pub fn dominators<I: Idx>(count: usize, successors: &Lists<I, I>) -> Tree<I> {
    let root = I::from_usize(0);
    let order = reverse_postorder(count, root, |block| successors[block].iter().copied());
    let mut rank: IndexVec<I, usize> = index_vec![0; count];
    order.iter().enumerate().for_each(|(index, &block)| rank[block] = index);
    // Latest first: the common dominator then only climbs, however many predecessors there are.
    let reversed = order.iter().rev().flat_map(|&from| successors[from].iter().map(move |&to| (to, from)));
    let predecessors = Lists::new(count, reversed);

    let mut parents: IndexVec<I, Option<I>> = index_vec![None; count];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &order[1..] {
            let known =
                predecessors[block].iter().copied().filter(|&from| from == root || parents[from].is_some());
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    let later = if rank[a] > rank[b] { &mut a } else { &mut b };
                    *later = parents[*later].expect("only the entry lacks a dominator");
                }
                a
            });
            changed |= std::mem::replace(&mut parents[block], common) != common;
        }
    }
    let mut reachable = order;
    reachable.sort_unstable();
    Tree::ordered(parents, &reachable)
}
