//! Two rules of convergence tokens that the planner does not know: a block must lie in one loop as a whole, and
//! the regions of tokens must nest.

use gpu_structurize::plan::{NodeId, Plan};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::Input;
use crate::ir::{BlockId, Cfg, Error, Inst, Result, Session};
use crate::target::convergence::{TokenKind, token_kind};

/// The calls that belong to another loop than the call before them in their block, in program order.
///
/// ```text
/// exit:  call @sum() [ "convergencectrl"(%loop) ]    ; once for each iteration's lanes
///        call @sum() [ "convergencectrl"(%entry) ]   ; once for all: the loop ends before this
/// ```
pub fn split_points(session: &Session, cfg: &Cfg) -> Result<Vec<Inst>> {
    let declared =
        |kind: &str| session.module().function(&format!("llvm.experimental.convergence.{kind}")).is_some();
    let has_anchors = declared("anchor");
    if !has_anchors && !declared("loop") {
        return Ok(Vec::new());
    }
    let natural = session.natural_loops(cfg, &session.dominators(cfg))?;
    // Only an anchor can define a token in an irreducible cycle.
    let cycles = if has_anchors {
        session.cycle_headers(cfg)
    } else {
        cfg.ids().map(|id| natural.innermost(id)).collect()
    };

    let mut homes: FxHashMap<Inst, Option<BlockId>> = FxHashMap::default();
    let mut points = Vec::new();
    for block in cfg.ids() {
        let mut previous = None;
        for call in cfg.block(block).insts() {
            let kind = token_kind(call);
            let inherited = call.convergence_token().and_then(|token| homes.get(&token).copied());
            let home = match (kind, inherited) {
                (None, None) => continue,
                (Some(TokenKind::Loop), _) if natural.is_header(block) => cycles[block],
                (_, Some(home)) => home,
                (Some(_), None) => cycles[block],
            };
            if kind.is_some() {
                homes.insert(call, home);
            }
            if previous.replace(home).is_some_and(|before| before != home) {
                points.push(call);
            }
        }
    }
    Ok(points)
}

/// LLVM wants token regions to nest on every path, also on those through guards that no lane takes.
/// Loops guarantee that for their own tokens, but an anchor's region can come to overlap another.
pub fn check_nesting(input: &Input, plan: &Plan) -> Result {
    if input.facts.token_uses.is_empty() {
        return Ok(());
    }
    // The live tokens form a stack. Each knows the one below it and its own height.
    let mut below: FxHashMap<Inst, (Option<Inst>, usize)> = FxHashMap::default();
    let mut tops: IndexVec<NodeId, Option<Inst>> = index_vec![None; plan.nodes.len()];
    for &node in &plan.order {
        let arriving = plan.entering(node).map(|edge| tops[edge.from]);
        let mut top = arriving.reduce(|a, b| shared_top(&below, a, b)).flatten();
        for &call in plan.block_of(node).map_or(&[][..], |block| &input.facts.convergent[block]) {
            if let Some(token) = call.convergence_token().filter(|token| below.contains_key(token)) {
                if shared_top(&below, top, Some(token)) != Some(token) {
                    let name = input.session.name_of(token);
                    return Err(Error::at(call, format!("the region of token {name} would overlap another")));
                }
                top = Some(token);
            }
            if token_kind(call).is_some() {
                below.insert(call, (top, top.map_or(1, |top| below[&top].1 + 1)));
                top = Some(call);
            }
        }
        tops[node] = top;
    }
    Ok(())
}

fn shared_top(
    below: &FxHashMap<Inst, (Option<Inst>, usize)>,
    a: Option<Inst>,
    b: Option<Inst>,
) -> Option<Inst> {
    let (mut a, mut b) = (a?, b?);
    while a != b {
        let higher = if below[&a].1 > below[&b].1 { &mut a } else { &mut b };
        *higher = below[higher].0?;
    }
    Some(a)
}
