//! `only=cycles`: finds the smallest region with one entry and one exit that holds all irreducible cycles.
//!
//! A back end that structurizes by itself, as AMDGPU's does, makes good code of reducible control flow, and of
//! irreducible cycles much more and slower code. So only those are worth our blocks and phis.

use index_vec::IndexVec;

use crate::ir::{Block, BlockId, Cfg, Session, Tree};

/// Cuts the region out of an irreducible function without dead blocks. The edges that leave it are led through
/// one new block, which is the last of the region.
pub fn isolate(session: &Session, cfg: &Cfg) -> Cfg {
    let dominators = session.dominators(cfg);
    let post_dominators = session.post_dominators(cfg);
    let Region { entry, exit, is_inside } = Region::find(cfg, &dominators, &post_dominators);
    let is_member = |&block: &BlockId| block == entry || is_inside[block];
    let inside = cfg.ids().filter(|&block| is_inside[block]);
    let mut blocks: Vec<Block> = std::iter::once(entry).chain(inside).map(|id| cfg.block(id)).collect();
    if let Some(exit) = exit {
        let mut leaving: Vec<Block> =
            cfg.predecessors(exit).iter().copied().filter(is_member).map(|id| cfg.block(id)).collect();
        leaving.dedup();
        blocks.push(session.edit(cfg.function()).split_predecessors(cfg.block(exit), &leaving, c".region"));
    }
    Cfg::of_region(blocks, exit.is_some())
}

/// Edges enter the inner blocks only from `entry`, and leave them only for `exit`.
struct Region {
    entry: BlockId,
    /// `None` if the region goes on to the function's end.
    exit: Option<BlockId>,
    is_inside: IndexVec<BlockId, bool>,
}

impl Region {
    /// Grows the region from the cycles until no edge crosses its border. The entry only climbs the dominator tree
    /// and the exit the post-dominator tree, so this takes linear time.
    fn find(cfg: &Cfg, dominators: &Tree<BlockId>, post_dominators: &Tree<BlockId>) -> Self {
        let mut work: Vec<BlockId> = cfg.irreducible_targets(dominators).collect();
        let mut entry = work[0];
        let mut exit = Some(work[0]);
        let mut is_inside = cfg.table(false);
        let is_above = |tree: &Tree<BlockId>, outer, inner| outer != inner && tree.contains(outer, inner);
        while let Some(block) = work.pop() {
            if std::mem::replace(&mut is_inside[block], true) {
                continue;
            }
            while let Some(old) = exit.filter(|&exit| !is_above(post_dominators, exit, block)) {
                work.push(old);
                exit = post_dominators.parent(old);
            }
            let is_not_exit = |&&to: &&BlockId| Some(to) != exit;
            while !is_above(dominators, entry, block) {
                work.push(entry);
                entry = dominators.parent(entry).expect("the function's entry dominates all others");
                work.extend(cfg.successors(entry).iter().filter(is_not_exit));
            }
            work.extend(cfg.successors(block).iter().filter(is_not_exit));
            work.extend(cfg.predecessors(block).iter().filter(|&&from| from != entry));
        }
        Self { entry, exit, is_inside }
    }
}
