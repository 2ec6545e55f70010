//! Two rules of convergence tokens that the planner does not know: a block must lie in one loop as a whole, and
//! the regions of tokens must nest.

use gpu_structurize::plan::{NodeId, Plan};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::Input;
use crate::dialects::convergence::{ANCHOR, LOOP, TokenKind, token_kind};
use crate::ir::{BlockId, Cfg, Inst, Result, Session, bail};

/// The calls that belong to another loop than the call before them in their block, in program order.
///
/// ```text
/// exit:  call @sum() [ "convergencectrl"(%loop) ]    ; once for each iteration's lanes
///        call @sum() [ "convergencectrl"(%entry) ]   ; once for all: the loop ends before this
/// ```
pub fn split_points(session: &Session, cfg: &Cfg) -> Result<Vec<Inst>> {
    let is_declared = |name| session.module().function(name).is_some();
    let has_anchors =
        is_declared(ANCHOR) && cfg.insts().any(|(_, inst)| token_kind(inst) == Some(TokenKind::Anchor));
    if !has_anchors && !is_declared(LOOP) {
        return Ok(Vec::new());
    }
    let natural = session.natural_loops(cfg, &session.dominators(cfg))?;
    // Only an anchor can define a token in an irreducible cycle.
    let cycles = if has_anchors {
        session.cycle_headers(cfg)?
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
    let mut stacks = TokenStacks::default();
    let mut tops: IndexVec<NodeId, Option<Inst>> = index_vec![None; plan.nodes.len()];
    for &node in &plan.order {
        let arriving = plan.entering(node).map(|edge| tops[edge.from]);
        let mut top = arriving.reduce(|a, b| stacks.shared_top(a, b)).flatten();
        for &call in plan.block_of(node).map_or(&[][..], |block| &input.facts.convergent[block]) {
            if let Some(token) = call.convergence_token().filter(|token| stacks.0.contains_key(token)) {
                if stacks.shared_top(top, Some(token)) != Some(token) {
                    let name = input.session.name_of(token);
                    bail!(call, "the region of token {name} would overlap another");
                }
                top = Some(token);
            }
            if token_kind(call).is_some() {
                stacks.push(call, top);
                top = Some(call);
            }
        }
        tops[node] = top;
    }
    Ok(())
}

/// The live tokens at each point form a stack, which is named by its top. All stacks together are a forest.
#[derive(Default)]
struct TokenStacks(FxHashMap<Inst, Entry>);

#[derive(Clone, Copy, Default)]
struct Entry {
    height: usize,
    below: Option<Inst>,
    /// A token further down, as in Myers's "An applicative random-access stack". With these, any search takes
    /// logarithmic time.
    jump: Option<Inst>,
}

impl TokenStacks {
    fn entry(&self, top: Option<Inst>) -> Entry {
        top.map(|token| self.0[&token]).unwrap_or_default()
    }

    fn push(&mut self, token: Inst, below: Option<Inst>) {
        let first = self.entry(below);
        let second = self.entry(first.jump);
        let are_equally_long = first.height - second.height == second.height - self.entry(second.jump).height;
        let jump = if are_equally_long { second.jump } else { below };
        self.0.insert(token, Entry { height: first.height + 1, below, jump });
    }

    /// The highest token that both stacks hold.
    fn shared_top(&self, mut a: Option<Inst>, mut b: Option<Inst>) -> Option<Inst> {
        while a != b {
            let of_a = self.entry(a);
            let of_b = self.entry(b);
            if of_a.height < of_b.height {
                (a, b) = (b, a);
            } else if of_a.height > of_b.height {
                a = if self.entry(of_a.jump).height >= of_b.height { of_a.jump } else { of_a.below };
            } else {
                (a, b) =
                    if of_a.jump != of_b.jump { (of_a.jump, of_b.jump) } else { (of_a.below, of_b.below) };
            }
        }
        a
    }
}
