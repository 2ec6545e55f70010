//! The default placement: a point is held if it lies on a path between two covered calls, with nothing
//! between them that must run released. No smaller set keeps checks out of loops that need no split.

use index_vec::{IndexVec, define_index_type, index_vec};

use super::lives::Scopes;
use super::survey::{Need, Survey};
use super::{Options, Placed};
use crate::ir::{BlockId, Cfg, Lists};
use crate::target::rays::Split;
use crate::utils::markers::Point;

define_index_type! {
    /// A block's start, one of its calls that has a need, or its end. They are numbered in that order.
    struct Stop = u32;
}

pub fn place(cfg: &Cfg, survey: &Survey, scopes: &Scopes, options: Options) -> Placed {
    let (mut needs, mut starts): (IndexVec<Stop, Option<_>>, IndexVec<BlockId, Stop>) = Default::default();
    for block in cfg.ids() {
        starts.push(needs.push(None));
        needs.extend(survey.needs[block].iter().copied().map(Some).chain([None]));
    }
    let end = |block: BlockId| starts[block] + survey.needs[block].len() + 1;
    let within = cfg.ids().flat_map(|block| {
        (starts[block].index()..end(block).index()).map(|stop| (Stop::new(stop), Stop::new(stop + 1)))
    });
    let between = cfg.ids().flat_map(|from| cfg.successors(from).iter().map(move |&to| (from, to)));
    let edges: Vec<(Stop, Stop)> = within
        .chain(between.filter(|&(from, to)| !scopes.cut(from, to)).map(|(from, to)| (end(from), starts[to])))
        .collect();
    let next = Lists::new(needs.len(), edges.iter().copied());
    let previous = Lists::new(needs.len(), edges.iter().map(|&(from, to)| (to, from)));

    let need = |stop: Stop| needs[stop].map(|(_, need)| need);
    let is_skipped =
        |stop: Stop| options.skips_barriers && need(stop) == Some(Need::Released(Split::Barrier));
    let may_hold = |stop: Stop| need(stop).is_none_or(|need| need == Need::Held) || is_skipped(stop);
    let covered: Vec<Stop> = needs.indices().filter(|&stop| need(stop) == Some(Need::Held)).collect();
    let [after, before] = [&next, &previous].map(|edges| flood(needs.len(), &covered, &[edges], may_hold));
    let spanned = |stop: Stop| after[stop] && before[stop];
    let barriers: Vec<Stop> = needs.indices().filter(|&stop| is_skipped(stop) && spanned(stop)).collect();
    let dropped = flood(needs.len(), &barriers, &[&next, &previous], spanned);
    let is_held = |stop: Stop| spanned(stop) && !dropped[stop];

    let mut placed = Placed {
        points: Vec::new(),
        dropped_for: barriers.iter().filter_map(|&stop| Some(needs[stop]?.0)).collect(),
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
        for (stop, &(call, need)) in (starts[block].index() + 1..).map(Stop::new).zip(&survey.needs[block]) {
            if need == Need::Held && is_held(stop) {
                placed.points.extend((!is_held(stop - 1)).then_some((Point::Before(call), true)));
                placed.points.extend((!is_held(stop + 1)).then(|| (Point::after(call), false)));
            }
        }
    }
    placed
}

/// What `seeds` reach along any of `edges`, through stops that are `open`.
fn flood(
    count: usize,
    seeds: &[Stop],
    edges: &[&Lists<Stop, Stop>],
    open: impl Fn(Stop) -> bool,
) -> IndexVec<Stop, bool> {
    let (mut reached, mut work) = (index_vec![false; count], seeds.to_vec());
    while let Some(stop) = work.pop() {
        if open(stop) && !std::mem::replace(&mut reached[stop], true) {
            work.extend(edges.iter().flat_map(|edges| &edges[stop]));
        }
    }
    reached
}
