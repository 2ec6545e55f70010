//! Keeps long chains from nesting: an `else if` ladder, or a thousand early exits in a row.
//!
//! In a chain, each unit is the largest child of the one before, and nothing else under that one runs
//! after it. So any link can instead follow the whole chain's first unit, behind a guard.

use index_vec::{IndexVec, index_vec};

use super::{Draft, Unit, UnitId};

/// A path crosses at most log2(blocks) chains, so this keeps their share of the depth within the limit.
const LINKS_BETWEEN_CUTS: usize = 32;

pub fn cut(draft: &mut Draft) {
    let tree = draft.tree();
    let mut feeds_sibling: IndexVec<UnitId, bool> = index_vec![false; draft.units.count()];
    for (from, to) in draft.edges().filter(|&(_, to)| draft.units.first_block(to).is_some()) {
        if let Some(sibling) = tree.parent(to).and_then(|parent| tree.find_in(tree.children(parent), from)) {
            feeds_sibling[sibling] = true;
        }
    }
    // For each link of a chain, the chain's first unit and the distance from it.
    let mut links: IndexVec<UnitId, Option<(UnitId, usize)>> = index_vec![None; draft.units.count()];
    for &unit in tree.preorder() {
        let (first, distance) = links[unit].unwrap_or((unit, 0));
        if distance > 0 && distance % LINKS_BETWEEN_CUTS == 0 {
            draft.parents[unit] = Some(first);
            draft.behind[unit] = matches!(draft.units.get(first), Unit::Loop(_));
        }
        let is_loop = matches!(draft.units.get(unit), Unit::Loop(_));
        let children = tree.children(unit).iter().copied();
        let candidates = children
            .filter(|&child| draft.units.first_block(child).is_some() && draft.behind[child] == is_loop);
        if let Some(next) =
            candidates.max_by_key(|&child| Draft::size(&tree, child)).filter(|&next| !feeds_sibling[next])
        {
            links[next] = Some((first, distance + 1));
        }
    }
}
