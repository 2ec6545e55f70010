//! Keeps long chains from nesting: an `else if` ladder, or a thousand early exits in a row.
//!
//! In a chain, each region is the largest child of the one before, and no other child of that one runs after
//! it. So any link can instead become a child of the chain's first region. Lanes then leave all the selections
//! so far, and a guard lets in those that go on along the chain.
//!
//! A path from the root crosses at most log2(blocks) chains, as in a heavy path decomposition. So chains add
//! at most that many times `Limits::chain_length` to the depth.

use index_vec::{IndexVec, index_vec};

use super::{Draft, Region, RegionId};

pub fn cut(draft: &mut Draft) {
    let (tree, chain_length) = (draft.tree(), draft.input.options.limits.chain_length.max(1));
    let mut feeds_sibling: IndexVec<RegionId, bool> = index_vec![false; draft.regions.count()];
    for (from, to) in draft.edges().filter(|&(_, to)| draft.regions.first_block(to).is_some()) {
        if let Some(sibling) = tree.parent(to).and_then(|parent| tree.find_in(tree.children(parent), from)) {
            feeds_sibling[sibling] = true;
        }
    }
    // For each link of a chain, the chain's first region and the distance from it.
    let mut links: IndexVec<RegionId, Option<(RegionId, usize)>> = index_vec![None; draft.regions.count()];
    for &region in tree.preorder() {
        let (first, distance) = links[region].unwrap_or((region, 0));
        if distance > 0 && distance % chain_length == 0 {
            draft.parents[region] = Some(first);
            draft.after_merge[region] = matches!(draft.regions.get(first), Region::Loop(_));
        }
        let is_loop = matches!(draft.regions.get(region), Region::Loop(_));
        let children = tree.children(region).iter().copied();
        let candidates = children.filter(|&child| {
            draft.regions.first_block(child).is_some() && draft.after_merge[child] == is_loop
        });
        if let Some(next) =
            candidates.max_by_key(|&child| Draft::size(&tree, child)).filter(|&next| !feeds_sibling[next])
        {
            links[next] = Some((first, distance + 1));
        }
    }
}
