//! Tells the user what was done, in optimization remarks and the log.

use gpu_structurize::Structure;
use gpu_structurize::plan::{Node, Role};
use gpu_structurize::values::Operation;

use super::{Input, Values};
use crate::ir::{Namer, Remark};

pub fn remarks(input: &Input, structure: &Structure, values: &Values) {
    let Input { session, cfg, .. } = input;
    let plan = structure.plan();
    let nest = structure.loop_nest();
    let summary = || {
        let count =
            |wanted: fn(&Node) -> bool| plan.order.iter().filter(|&&node| wanted(&plan.nodes[node])).count();
        let phis =
            values.added.iter().filter(|added| added.is_used && added.operation == Operation::Phi).count();
        let splits = count(|node| node.is_split);
        format!(
            "loops: {}, selections: {}, added blocks: {}, added phis: {}, removed dead blocks: {}",
            count(|node| node.loop_header.is_some()),
            count(|node| node.merge.is_some()),
            count(|node| node.role != Role::Block) + splits,
            phis - values.moved.len(),
            cfg.dead().len(),
        )
    };
    log::debug!("@{}: {}", cfg.function().name(), summary());
    if !session.remarks_enabled() {
        return;
    }
    session.remark(Remark::Passed, "Structurized", cfg.function(), || {
        format!("structurized {}; {}", session.name_of(cfg.function()), summary())
    });
    if values.spilled {
        session.remark(Remark::Missed, "Spilled", cfg.function(), || {
            "values cross too many guards for phis, so they go through stack slots".to_owned()
        });
    }
    let namer = Namer::new(session.module());
    for cycle in nest.loops.iter().filter(|cycle| cycle.header().is_none()) {
        session.remark(Remark::Analysis, "Irreducible", cfg.terminator(cycle.entries[0]), || {
            let first = namer.of(cfg.block(cycle.entries[0]));
            format!(
                "the irreducible cycle through {first} became a loop that dispatches to {} blocks",
                cycle.entries.len()
            )
        });
    }
    // In source, such a call may have stood before a `break`. Without a token the IR cannot say.
    for block in cfg.ids() {
        let (&[from], Some(&call)) = (cfg.predecessors(block), input.facts.convergent[block].first()) else {
            continue;
        };
        let leaves_loop = nest.innermost[from].is_some_and(|left| nest.around(block).all(|id| id != left));
        if leaves_loop && call.convergence_token().is_none() {
            session.remark(Remark::Analysis, "ConvergentAfterLoop", call, || {
                "this convergent call has no token, so it runs after the loop with the lanes of all iterations".to_owned()
            });
        }
    }
}
