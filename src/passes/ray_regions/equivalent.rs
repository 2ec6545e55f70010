//! The placement for `no-divergent`: one pair for each scope, at points that the same lanes pass
//! equally often. A call inside that must run released gets a release before it and a check after.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use super::Placed;
use super::needs::{Need, RayCalls};
use super::scopes::Scopes;
use crate::dialects::rays::Policy;
use crate::ir::{BlockId, Cfg, Inst, Result, Session, Tree};
use crate::utils::cut_points;
use crate::utils::markers::Point;

struct Region {
    check: Point,
    release: Option<Point>,
    /// The calls with a need that lie between.
    inside: Vec<(BlockId, Inst, Need)>,
}

struct RegionFinder<'a> {
    cfg: &'a Cfg,
    ray_calls: &'a RayCalls,
    dominators: Tree<BlockId>,
    post_dominators: Tree<BlockId>,
    /// Each block's innermost cycle, or where only the function is a scope, its outermost.
    cycles: IndexVec<BlockId, Option<BlockId>>,
}

pub fn place(
    session: &Session,
    cfg: &Cfg,
    ray_calls: &RayCalls,
    scopes: &Scopes,
    policy: Policy,
) -> Result<Placed> {
    let cycles =
        if policy.stays_in_loops { session.cycle_headers(cfg)? } else { session.outermost_cycles(cfg) };
    let finder = RegionFinder {
        cfg,
        ray_calls,
        dominators: session.dominators(cfg),
        post_dominators: session.post_dominators(cfg),
        cycles,
    };
    // By the scope's header, and for the function by its entry.
    let mut groups: IndexVec<BlockId, Vec<(BlockId, Inst)>> = cfg.table(Vec::new());
    for block in cfg.ids() {
        let covered = ray_calls.needs[block].iter().filter(|need| need.1 == Need::Held);
        groups[scopes.of[block].unwrap_or(Cfg::ENTRY)].extend(covered.map(|need| (block, need.0)));
    }
    let mut regions = Vec::new();
    for scope in cfg.ids().rev() {
        let mut calls = std::mem::take(&mut groups[scope]);
        if calls.is_empty() {
            continue;
        }
        match finder.control_equivalent(&calls, (scope != Cfg::ENTRY).then_some(scope)) {
            Some(region) => regions.push(region),
            None if scope != Cfg::ENTRY => {
                groups[scopes.around[scope].unwrap_or(Cfg::ENTRY)].append(&mut calls)
            }
            None => regions.push(finder.between_cut_points(session, &calls)),
        }
    }

    // Outer regions first: they may hold the inner ones.
    let mut placed = Placed::default();
    let mut taken = FxHashSet::default();
    for region in regions.into_iter().rev() {
        if region.inside.iter().any(|call| taken.contains(&call.1)) {
            continue;
        }
        let forbids = |need: Need| matches!(need, Need::Released(split) if policy.drops_pair_for(split));
        if let Some(call) = region.inside.iter().find(|call| forbids(call.2)) {
            placed.dropped_for.push(call.1);
            continue;
        }
        taken.extend(region.inside.iter().map(|call| call.1));
        placed.points.push((region.check, true));
        let runs = region.inside.chunk_by(|a, b| a.0 == b.0 && (a.2 == Need::Held) == (b.2 == Need::Held));
        for run in runs.filter(|run| run[0].2 != Need::Held) {
            placed
                .points
                .extend([(Point::Before(run[0].1), false), (Point::after(run[run.len() - 1].1), true)]);
        }
        placed.points.extend(region.release.map(|release| (release, false)));
    }
    Ok(placed)
}

impl RegionFinder<'_> {
    /// The closest two blocks around `calls` that always run equally often: the first dominates the second, the
    /// second post-dominates the first, and neither is in an inner loop of the scope.
    fn control_equivalent(&self, calls: &[(BlockId, Inst)], scope: Option<BlockId>) -> Option<Region> {
        let in_scope = |&block: &BlockId| self.cycles[block] == scope;
        let mut top = self.dominators.common_ancestor(calls.iter().map(|call| call.0))?;
        let mut bottom = self.post_dominators.common_ancestor(calls.iter().map(|call| call.0))?;
        // Both only ever climb, so this ends.
        loop {
            top = self
                .dominators
                .ancestors(top)
                .filter(in_scope)
                .find(|&block| self.dominators.contains(block, bottom))?;
            let lower = self
                .post_dominators
                .ancestors(bottom)
                .filter(in_scope)
                .find(|&block| self.post_dominators.contains(block, top))?;
            if std::mem::replace(&mut bottom, lower) == lower {
                break;
            }
        }
        let covered = |block: BlockId| {
            self.ray_calls.needs[block].iter().filter(|need| need.1 == Need::Held).map(|need| need.0)
        };
        let check = Point::Before(covered(top).next().unwrap_or(self.cfg.terminator(top)));
        let release =
            covered(bottom).next_back().map_or_else(|| Point::start(self.cfg, bottom), Point::after);
        let region = self.between(check, Some(release), scope)?;
        let inside: FxHashSet<Inst> = region.inside.iter().map(|call| call.1).collect();
        calls.iter().all(|call| inside.contains(&call.1)).then_some(region)
    }

    /// The fallback for a function in which several returns, or `unreachable`, leave the calls no post-dominator.
    fn between_cut_points(&self, session: &Session, calls: &[(BlockId, Inst)]) -> Region {
        let enclose = |calls: &[(BlockId, Inst)]| {
            let (check, release) = cut_points::enclose(session, self.cfg, calls);
            self.between(check, release, None).expect("cut points are on no cycle")
        };
        let region = enclose(calls);
        let can_return = self.cfg.reaching(cut_points::returning_blocks(self.cfg));
        if region.inside.iter().all(|call| can_return[call.0]) {
            return region;
        }
        // Code that never returns may be entered both from inside the region and from outside, and would then run
        // in either state. So the region grows until it holds every way into such code.
        let mut all: Vec<(BlockId, Inst)> = calls.iter().copied().filter(|call| can_return[call.0]).collect();
        for block in self.cfg.ids().filter(|&block| !can_return[block]) {
            let needs =
                self.ray_calls.needs[block].iter().filter(|need| block != Cfg::ENTRY || need.1 == Need::Held);
            all.extend(needs.map(|need| (block, need.0)));
        }
        enclose(&all)
    }

    /// Walks from the check to the release. Fails if a path gets to the scope's next iteration first.
    fn between(&self, check: Point, release: Option<Point>, scope: Option<BlockId>) -> Option<Region> {
        let (first, start) = match check {
            Point::Before(inst) => (self.cfg.id(inst.block())?, Some(inst)),
            Point::Entering(_, block) => (block, None),
            Point::Returning(_) => return None,
        };
        let (end, end_block) = match release {
            Some(Point::Before(inst)) => (Some(inst), None),
            Some(Point::Entering(_, block)) => (None, Some(block)),
            _ => (None, None),
        };
        let mut inside = Vec::new();
        let mut work = vec![first];
        let mut seen = FxHashSet::from_iter([first]);
        while let Some(block) = work.pop() {
            let insts = self
                .cfg
                .block(block)
                .insts()
                .skip_while(|&inst| block == first && start.is_some_and(|start| start != inst));
            let insts: FxHashSet<Inst> = insts
                .take_while(|&inst| Some(inst) != end)
                .filter(|inst| inst.is_call() || inst.is_terminator())
                .collect();
            inside.extend(
                self.ray_calls.needs[block]
                    .iter()
                    .filter(|need| insts.contains(&need.0))
                    .map(|&(call, need)| (block, call, need)),
            );
            for &to in
                self.cfg.successors(block).iter().filter(|_| insts.contains(&self.cfg.terminator(block)))
            {
                if Some(to) == scope {
                    return None;
                }
                if Some(to) != end_block && seen.insert(to) {
                    work.push(to);
                }
            }
        }
        Some(Region { check, release, inside })
    }
}
