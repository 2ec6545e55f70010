//! Before HLSL 2021, `?:`, `&&` and `||` evaluate all their operands. clang branches round them in every version.
//!
//! That changes the value of an operand that needs its lanes together, such as a `Sample`. An operand with an effect
//! has been refused in the source. In IR as clang emits it, only these three operators make a phi.

use rustc_hash::FxHashSet;

use crate::analysis::calls::CallGraph;
use crate::dialects::convergence;
use crate::ir::{Block, Cfg, Function, Inst, Session};

/// Moves each such operand to before the branch that skips it.
pub fn hoist(session: &Session) {
    let module = session.module();
    let direct = module.functions().filter(|function| function.insts().any(convergence::depends_on_lanes));
    let holders = CallGraph::new(module).with_callers(direct);
    let needs_lanes = |inst: Inst| {
        convergence::depends_on_lanes(inst) || inst.callee().is_some_and(|it| holders.contains(&it))
    };
    for function in module.functions().filter(|function| holders.contains(function)) {
        while let Some(operand) = next_operand(session, function, &needs_lanes) {
            operand.hoist(session);
        }
    }
}

/// The blocks that compute one operand, from `first` to `last`.
struct LazyOperand {
    first: Block,
    last: Block,
    /// The block that ends in the operator's first branch.
    fork: Block,
}

fn next_operand(
    session: &Session,
    function: Function,
    needs_lanes: &impl Fn(Inst) -> bool,
) -> Option<LazyOperand> {
    let cfg = Cfg::new(function);
    let dominators = session.dominators(&cfg);
    let post_dominators = session.post_dominators(&cfg);
    for join in cfg.ids().filter(|&block| cfg.block(block).phis().next().is_some()) {
        let fork = dominators.parent(join)?;
        for &last in cfg.predecessors(join).iter().filter(|&&from| cfg.successors(from).len() == 1) {
            let inside =
                dominators.ancestors(last).take_while(|&it| it != fork && post_dominators.contains(last, it));
            let Some(first) = inside.last() else { continue };
            let mut blocks = dominators.span(first).map(|position| dominators.preorder()[position as usize]);
            if blocks.any(|block| cfg.block(block).insts().any(needs_lanes)) {
                return Some(LazyOperand {
                    first: cfg.block(first),
                    last: cfg.block(last),
                    fork: cfg.block(fork),
                });
            }
        }
    }
    None
}

impl LazyOperand {
    fn hoist(self, session: &Session) {
        let editor = session.edit(self.fork.function());
        // The operand's branch to the join stays behind, as a block of its own.
        let stub = editor.split_block(self.last.terminator(), "operand");
        let sources: FxHashSet<Block> = self.first.predecessors().collect();
        for branch in sources.into_iter().map(Block::terminator) {
            for (edge, _) in branch.successors().enumerate().filter(|&(_, to)| to == self.first) {
                editor.set_successor(branch, edge, stub);
            }
        }
        let decision = editor.split_block(self.fork.terminator(), "decision");
        editor.set_successor(self.fork.terminator(), 0, self.first);
        editor.set_successor(self.last.terminator(), 0, decision);
    }
}
