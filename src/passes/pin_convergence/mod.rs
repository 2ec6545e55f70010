//! `gpu-pin-convergence`: keeps each wave operation in the loop that its author wrote it in, through the optimizer.
//!
//! ```text
//! for (;;)
//!   if (bin == WaveActiveMin(bin)) { sum = WaveActiveSum(x); break; }
//! ```
//!
//! To one lane this loop computes nothing, so the optimizer deletes it, and then the sum is over all lanes.
//! Two things prevent that. A convergence token ties the sum to the loop; clang emits those for SPIR-V, and
//! this pass adds them for the other targets. And a call of `llvm.sideeffect` keeps the loop, and the order of its exits.

use rustc_hash::FxHashSet;

use crate::analysis::calls::CallGraph;
use crate::analysis::source_loops::SourceLoops;
use crate::dialects::convergence::{self, PIN, TokenKind, is_pin, token_kind};
use crate::dialects::language::Stage;
use crate::dialects::triple::Target;
use crate::ir::{BlockId, Cfg, Function, Inst, Remark, Result, Session};
use crate::utils::tokens;

pub fn run(session: &Session, stage: Stage) -> Result {
    let module = session.module();
    let operations = module.functions().filter(|function| !function.is_defined()).flat_map(Function::calls);
    let mut operations: Vec<Inst> = operations.filter(|&call| convergence::depends_on_lanes(call)).collect();
    let is_kernel = matches!(Target::of(module), Target::OpenCl | Target::Amdgpu);
    if is_kernel {
        declare_convergent(session, &operations);
        operations.retain(|&call| is_wave_operation_of_kernel(call));
    }
    if operations.is_empty() || !module.knows_intrinsic(convergence::LOOP) {
        return Ok(());
    }
    let holders = CallGraph::new(module).with_callers(operations.iter().map(|call| call.function()));
    let is_operation = if is_kernel { is_wave_operation_of_kernel } else { convergence::depends_on_lanes };
    let needs_lanes =
        |inst: Inst| is_operation(inst) || inst.callee().is_some_and(|callee| holders.contains(&callee));
    if stage == Stage::Emitted {
        complete_tokens(session, &needs_lanes)?;
    }
    module
        .functions()
        .filter(|function| holders.contains(function))
        .for_each(|function| pin_loops(session, function, &needs_lanes));
    Ok(())
}

/// clang calls every builtin of OpenCL `convergent`, so there the attribute counts only on an intrinsic.
fn is_wave_operation_of_kernel(call: Inst) -> bool {
    convergence::is_wave_operation(call) && (convergence::is_known_convergent(call) || call.calls("llvm."))
}

/// Keeps the optimizer from copying an operation that its front end has not marked, or a call of a helper that holds one.
fn declare_convergent(session: &Session, operations: &[Inst]) {
    let unmarked = operations.iter().filter(|call| !call.has_convergent_attribute());
    let callers = CallGraph::new(session.module()).with_callers(unmarked.clone().map(|call| call.function()));
    for function in unmarked.filter_map(|call| call.callee()).chain(callers) {
        session.edit(function).add_attribute(function, "convergent");
    }
}

/// Makes derivatives convergent, and gives tokens to the convergent calls that lack one.
fn complete_tokens(session: &Session, needs_lanes: &dyn Fn(Inst) -> bool) -> Result {
    let module = session.module();
    let mut functions = Vec::new();
    for function in module.definitions() {
        let cfg = Cfg::new(function);
        if let Some(loops) = SourceLoops::new(session, &cfg)? {
            functions.push((cfg, loops));
        } else if function.insts().any(|inst| needs_lanes(inst) || inst.has_convergent_attribute()) {
            session.warn(
                function,
                "a jump enters the middle of a loop, so the optimizer may move the shader's wave operations \
                 and derivatives out of their loops; enter each loop at its top",
            );
            return Ok(());
        }
    }
    let in_loop = |(cfg, loops): &(Cfg, SourceLoops)| {
        cfg.insts().any(|(block, inst)| loops.innermost[block].is_some() && needs_lanes(inst))
    };
    // LLVM inlines only between functions that agree on having tokens, so all get them or none.
    let adds_tokens = matches!(Target::of(module), Target::Dxil | Target::OpenCl | Target::Amdgpu)
        && module.function(convergence::ENTRY).is_none()
        && functions.iter().any(in_loop);

    for (cfg, loops) in &functions {
        let function = cfg.function();
        for call in
            cfg.reachable().filter(|&it| convergence::is_derivative(it) && !it.has_convergent_attribute())
        {
            session.edit(function).add_attribute(call, "convergent");
        }
        let lacks_token = |inst: &Inst| {
            inst.has_convergent_attribute()
                && token_kind(*inst).is_none()
                && inst.convergence_operand().is_none()
        };
        let calls = function.insts_where(lacks_token);
        if calls.is_empty()
            || !(adds_tokens || function.entry().insts().any(|inst| token_kind(inst).is_some()))
        {
            continue;
        }
        let is_guess = |call: &&Inst| {
            cfg.id(call.block()).is_some_and(|block| loops.is_guess[block]) && needs_lanes(**call)
        };
        if let Some(&call) = calls.iter().find(is_guess) {
            session.warn(
                call,
                "this is taken to be inside the loop before it, after a `continue` and before a `break`; \
                 to leave no doubt, put it in an `if` with its `break`",
            );
        }
        add_tokens(session, cfg, loops, &calls);
        if adds_tokens {
            session.edit(function).set_attribute(convergence::ADDED_TOKENS, Some(""));
        }
    }
    Ok(())
}

fn add_tokens(session: &Session, cfg: &Cfg, loops: &SourceLoops, calls: &[Inst]) {
    let editor = session.edit(cfg.function());
    let token_in = |block: BlockId, name: &str, outer: Option<Inst>| {
        let block = cfg.block(block);
        let existing = block.insts().find(|&inst| token_kind(inst).is_some());
        existing.unwrap_or_else(|| {
            editor.before(block.first_after_phis()).call_with_token(editor.intrinsic(name, &[]), &[], outer)
        })
    };
    let is_convergent = cfg.function().has_attribute("convergent");
    let outermost =
        token_in(Cfg::ENTRY, if is_convergent { convergence::ENTRY } else { convergence::ANCHOR }, None);
    // A header comes after that of the loop around it.
    let mut of_loop = cfg.table(outermost);
    for header in cfg.ids().filter(|&block| loops.innermost[block] == Some(block)) {
        let outer = loops.parent[header].map_or(outermost, |parent| of_loop[parent]);
        of_loop[header] = token_in(header, convergence::LOOP, Some(outer));
    }
    for &call in calls {
        let header = cfg.id(call.block()).and_then(|block| loops.innermost[block]);
        tokens::set(&editor, call, Some(header.map_or(outermost, |header| of_loop[header])));
    }
}

/// Pins each loop whose token says which lanes run an operation, directly or through inner loops.
fn pin_loops(session: &Session, function: Function, needs_lanes: &dyn Fn(Inst) -> bool) {
    let mut seen = FxHashSet::default();
    for call in function.insts().filter(|&inst| needs_lanes(inst)) {
        let tokens = std::iter::successors(call.convergence_token(), |token| token.convergence_token());
        for token in
            tokens.take_while(|&token| token_kind(token) == Some(TokenKind::Loop) && seen.insert(token))
        {
            let next = token.next().expect("a block does not end in a token");
            if !is_pin(next) {
                session.remark(Remark::Passed, "Pinned", call, || {
                    "kept the loop around this operation".to_owned()
                });
                let editor = session.edit(function);
                editor.before(next).call(editor.intrinsic(PIN, &[]), &[]);
            }
        }
    }
}
