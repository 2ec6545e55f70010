//! Finds the closest two cut points around some calls.
//!
//! A *cut point* is a point that every path from the entry to a return passes exactly once. They come in
//! the same order on each such path, and so cut the function into a chain of segments.

use super::markers::Point;
use crate::ir::{BlockId, Cfg, Inst, Opcode, Session};

pub fn returning_blocks(cfg: &Cfg) -> Vec<BlockId> {
    cfg.ids().filter(|&block| cfg.terminator(block).opcode() == Opcode::Return).collect()
}

/// The smallest region around `calls`, which are in program order. It has no end if nothing returns.
pub fn enclose(session: &Session, cfg: &Cfg, calls: &[(BlockId, Inst)]) -> (Point, Option<Point>) {
    let dominators = session.dominators(cfg);
    let cycles = session.outermost_cycles(cfg);
    let returns = returning_blocks(cfg);
    let first_in = |block: BlockId| {
        calls.iter().find(|call| call.0 == block).map_or(cfg.terminator(block), |call| call.1)
    };
    // If nothing returns, the paths that matter end at the calls.
    let ends: Vec<BlockId> =
        if returns.is_empty() { calls.iter().map(|call| call.0).collect() } else { returns.clone() };
    let last = dominators.common_ancestor(ends.iter().copied()).expect("there is a call");

    // A block that dominates all returns is a cut point if it is on no cycle. If it is the only entry of a
    // cycle, the edges into it from outside are one.
    let mut entries = cfg.table(0);
    for (block, cycle) in cfg.ids().filter_map(|block| Some((block, cycles[block]?))) {
        entries[cycle] +=
            usize::from(cfg.predecessors(block).iter().any(|&from| cycles[from] != Some(cycle)));
    }
    let way_in = |block: BlockId| {
        let mut sources: Vec<BlockId> =
            cfg.predecessors(block).iter().copied().filter(|&from| cycles[from] != cycles[block]).collect();
        sources.dedup();
        sources
    };
    let is_cut =
        |&block: &BlockId| cycles[block].is_none_or(|cycle| entries[cycle] == 1 && !way_in(block).is_empty());
    let mut cuts: Vec<BlockId> = dominators.ancestors(last).filter(is_cut).collect();
    cuts.reverse();
    let segment = |block: BlockId| cuts.partition_point(|&cut| dominators.contains(cut, block)) - 1;

    // A call from which no return can be reached is represented by the branch at which its path leaves those that return.
    let can_return = cfg.reaching(ends);
    let leads_to_call = cfg.reaching(calls.iter().map(|call| call.0));
    let forks = cfg.ids().filter(|&block| {
        can_return[block] && cfg.successors(block).iter().any(|&to| !can_return[to] && leads_to_call[to])
    });
    let on_the_way = calls.iter().copied().filter(|call| can_return[call.0]);
    let enclosed: Vec<(BlockId, Inst)> =
        on_the_way.chain(forks.map(|block| (block, cfg.terminator(block)))).collect();
    let (low, high) = enclosed
        .iter()
        .map(|inst| segment(inst.0))
        .fold((usize::MAX, 0), |(low, high), at| (low.min(at), high.max(at)));

    let entering = |block: BlockId| {
        if cycles[block].is_some() { Point::Entering(way_in(block), block) } else { Point::start(cfg, block) }
    };
    let begin =
        if cycles[cuts[low]].is_some() { entering(cuts[low]) } else { Point::Before(first_in(cuts[low])) };
    let in_last: Vec<_> = enclosed.iter().filter(|inst| segment(inst.0) == high).collect();
    let ends_in_block = cycles[cuts[high]].is_none()
        && in_last.iter().all(|inst| inst.0 == cuts[high] && !inst.1.is_terminator());
    let end = match cuts.get(high + 1) {
        _ if returns.is_empty() => return (begin, None),
        _ if ends_in_block => Point::after(in_last[in_last.len() - 1].1),
        Some(&next) => entering(next),
        None => Point::Returning(returns),
    };
    (begin, Some(end))
}
