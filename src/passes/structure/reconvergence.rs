//! Checks that the constructs group lanes at each convergent call as the IR itself does.

use index_vec::{IndexVec, index_vec};

use super::constructs::{Constructs, Id, Scope};
use crate::analysis::convergence::Convergence;
use crate::ir::{Cfg, Inst, Result};
use crate::target::convergence::{TokenKind, token_kind};

pub fn check(of: &Constructs) -> Result {
    let convergence = Convergence::new(of.function);
    let calls: Vec<(Id, Inst)> = (of.reachable())
        .flat_map(|block| of.blocks[block].insts().map(move |inst| (block, inst)))
        .filter(|&(_, inst)| convergence.is_convergent(inst))
        .collect();
    if calls.is_empty() {
        return Ok(());
    }
    let cfg = Cfg::new(of.function);
    let natural = of.session.natural_loops(&cfg, &of.session.dominators(&cfg))?;
    let has_tokens = calls.iter().any(|&(_, call)| token_kind(call).is_some());
    let splitting = splitting_switches(of);
    let loop_of = |block: Id| {
        if of.continue_of(block).is_some() { Some(block) } else { of.place(block).innermost_loop }
    };

    for (block, call) in calls {
        let Some(live) = cfg.id(of.blocks[block]) else { continue };
        let in_right_loop = match call.convergence_token() {
            Some(token) if token_kind(call) == Some(TokenKind::Loop) && loop_of(block) == Some(block) => {
                of.place(block).innermost_loop == loop_of(of.ids[&token.block()])
            }
            Some(token) => loop_of(block) == loop_of(of.ids[&token.block()]),
            // Beside tokens, the lanes of a call without one are the implementation's choice.
            None => {
                has_tokens
                    || loop_of(block) == natural.innermost(live).map(|header| of.ids[&cfg.block(header)])
            }
        };
        if !in_right_loop {
            return Err(
                of.fault(block, "holds a convergent call that belongs to another loop than its construct")
            );
        }
        if let Some(switch) = splitting[block] {
            let message = format!(
                "holds a convergent call whose lanes may be split by the switch in {}",
                of.name(switch)
            );
            return Err(of.fault(block, message));
        }
    }
    Ok(())
}

/// For each block, a switch around it whose lanes may reach it with different selectors.
/// Only lanes with equal selectors are sure to run together.
fn splitting_switches(of: &Constructs) -> IndexVec<Id, Option<Id>> {
    // A default stands for many selectors, so it counts as two edges.
    let mut entries: IndexVec<Id, usize> = index_vec![0; of.blocks.len()];
    for from in of.reachable() {
        for (index, &to) in of.successors[from].iter().enumerate() {
            if !of.is_back_edge(from, to) {
                entries[to] += 1 + usize::from(index == 0 && of.is_switch(from));
            }
        }
    }
    let mut splitting = index_vec![None; of.blocks.len()];
    for &block in of.dominators.preorder() {
        splitting[block] = match of.place(block).scope {
            Scope::Case { switch, entry } if entry == block && entries[block] > 1 => Some(switch),
            _ => of.dominators.parent(block).and_then(|parent| splitting[parent]),
        };
    }
    splitting
}
