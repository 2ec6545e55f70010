//! The default placement: a point is held if it lies on a path between two covered calls, with nothing
//! between them that must run released. No smaller set keeps checks out of loops that need no split.

use index_vec::{IndexVec, define_index_type, index_vec};

use super::Placed;
use super::needs::{Need, RayCalls};
use super::scopes::Scopes;
use crate::dialects::rays::{Policy, Split};
use crate::ir::{BlockId, Cfg, Lists};
use crate::utils::markers::Point;

define_index_type! {
    /// A block's start, one of its calls that has a need, or its end. They are numbered in that order.
    struct Position = u32;
}

pub fn place(cfg: &Cfg, ray_calls: &RayCalls, scopes: &Scopes, policy: Policy) -> Placed {
    // The control flow graph, with a node for each position. Edges that leave a scope are left out.
    let (mut needs, mut starts): (IndexVec<Position, Option<_>>, IndexVec<BlockId, Position>) =
        Default::default();
    for block in cfg.ids() {
        starts.push(needs.push(None));
        needs.extend(ray_calls.needs[block].iter().copied().map(Some).chain([None]));
    }
    let end = |block: BlockId| starts[block] + ray_calls.needs[block].len() + 1;
    let within = cfg.ids().flat_map(|block| {
        (starts[block].index()..end(block).index())
            .map(|position| (Position::new(position), Position::new(position + 1)))
    });
    let between = cfg.ids().flat_map(|from| cfg.successors(from).iter().map(move |&to| (from, to)));
    let edges: Vec<(Position, Position)> = within
        .chain(between.filter(|&(from, to)| !scopes.cut(from, to)).map(|(from, to)| (end(from), starts[to])))
        .collect();
    let next = Lists::new(needs.len(), edges.iter().copied());
    let previous = Lists::new(needs.len(), edges.iter().map(|&(from, to)| (to, from)));

    // Held is what a covered call reaches, and what reaches a covered call, without passing a call that must run
    // released. `barriers=skip` lets a region pass a barrier, and then drops that whole region.
    let need = |position: Position| needs[position].map(|(_, need)| need);
    let is_skipped =
        |position: Position| policy.skips_barriers && need(position) == Some(Need::Released(Split::Barrier));
    let may_hold =
        |position: Position| need(position).is_none_or(|need| need == Need::Held) || is_skipped(position);
    let covered: Vec<Position> =
        needs.indices().filter(|&position| need(position) == Some(Need::Held)).collect();
    let [after, before] = [&next, &previous].map(|edges| flood(needs.len(), &covered, &[edges], may_hold));
    let spanned = |position: Position| after[position] && before[position];
    let barriers: Vec<Position> =
        needs.indices().filter(|&position| is_skipped(position) && spanned(position)).collect();
    let dropped = flood(needs.len(), &barriers, &[&next, &previous], spanned);
    let is_held = |position: Position| spanned(position) && !dropped[position];

    let mut placed = Placed {
        points: Vec::new(),
        dropped_for: barriers.iter().filter_map(|&position| Some(needs[position]?.0)).collect(),
    };
    for block in cfg.ids() {
        // The edges that change the state share one marker, since all lead to the same state.
        let mut sources: Vec<BlockId> = cfg
            .predecessors(block)
            .iter()
            .copied()
            .filter(|&from| is_held(end(from)) != is_held(starts[block]))
            .collect();
        sources.dedup();
        // Forward and back edges stay apart, or their block would become the loop's header.
        let (forward, back) = sources.split_at(sources.partition_point(|&from| from < block));
        for sources in [forward, back].into_iter().filter(|sources| !sources.is_empty()) {
            placed.points.push((Point::Entering(sources.to_vec(), block), is_held(starts[block])));
        }
        // Inside a block, the state changes only right before or right after a covered call.
        for (position, &(call, need)) in
            (starts[block].index() + 1..).map(Position::new).zip(&ray_calls.needs[block])
        {
            if need == Need::Held && is_held(position) {
                if !is_held(position - 1) {
                    placed.points.push((Point::Before(call), true));
                }
                if !is_held(position + 1) {
                    placed.points.push((Point::after(call), false));
                }
            }
        }
    }
    placed
}

/// What `seeds` reach along any of `edges`, through positions that are `open`.
fn flood(
    count: usize,
    seeds: &[Position],
    edges: &[&Lists<Position, Position>],
    open: impl Fn(Position) -> bool,
) -> IndexVec<Position, bool> {
    let mut reached = index_vec![false; count];
    let mut work = seeds.to_vec();
    while let Some(position) = work.pop() {
        if open(position) && !std::mem::replace(&mut reached[position], true) {
            work.extend(edges.iter().flat_map(|edges| &edges[position]));
        }
    }
    reached
}
