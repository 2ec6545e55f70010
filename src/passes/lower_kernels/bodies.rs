//! Makes each kernel one function that calls nothing but Vulkan's instructions.

use rustc_hash::FxHashSet;

use super::{barriers, builtins, host, library};
use crate::analysis::calls::{CallGraph, followed_callee};
use crate::analysis::traps::is_trap;
use crate::dialects::opencl::Builtin;
use crate::ir::{Function, Inst, Opcode, Result, Session, bail};
use crate::utils::inliner::{Inliner, MAX_INLINED, promote_slots};
use crate::utils::tokens;

/// What is in the names of the functions that Rust panics through. A program that is linked whole has their bodies.
const PANICS: [&str; 2] = ["4core9panicking", "rust_begin_unwind"];

pub fn complete(session: &Session, kernels: &[Function], library: &str) -> Result {
    let mut inliner = Inliner::new(session, MAX_INLINED);
    let mut sought = FxHashSet::default();
    // Each round may reveal calls: in the library's bodies, or through a pointer that was in a slot.
    loop {
        let reached = CallGraph::new(session.module()).with_callees(kernels.iter().copied());
        let is_new = |function: &Function| function.is_exported() && !kernels.contains(function);
        for function in session.module().definitions().filter(is_new) {
            session.internalize(function.value());
        }
        let mut live = session.module().definitions().filter(|it| reached.contains(it));
        live.try_for_each(host::refuse_computed_jumps)?;
        reached.iter().for_each(|&function| make_inlinable(session, function));
        // To LLVM, no other invocation writes what a `restrict` pointer reaches, even across a barrier.
        let synchronizes = |inst: Inst| barriers::is_builtin(inst) || inst.is_ordering();
        if reached.iter().any(|function| function.insts().any(synchronizes)) {
            reached.iter().for_each(|&function| session.drop_alias_promises(function));
        }
        refuse_recursion(session, kernels)?;
        for &kernel in kernels {
            if let Some(&call) = inliner.inline_into(kernel, |_, _| true)?.first() {
                bail!(call, "this call cannot be inlined; give the function a fixed list of arguments");
            }
        }
        for &kernel in kernels {
            end_lanes(session, kernel);
            promote_slots(session, kernel, |_| true, || ());
            builtins::lower(session, kernel);
        }
        library::link(session, kernels, library, &mut sought)?;
        let calls_body = |inst: Inst| inst.callee().is_some_and(Function::is_defined) && !is_mismatched(inst);
        if !kernels.iter().any(|kernel| kernel.insts().any(calls_body)) {
            return Ok(());
        }
    }
}

fn is_mismatched(call: Inst) -> bool {
    call.callee().is_some_and(|callee| call.inner_type() != Some(callee.signature()))
}

fn make_inlinable(session: &Session, function: Function) {
    if function.insts().any(|inst| inst.opcode() == Opcode::Invoke) {
        session.drop_unwinding(function);
    }
    ["optnone", "noinline"].into_iter().for_each(|attribute| session.remove_attribute(function, attribute));
    let editor = session.edit(function);
    // A barrier needs no token, since all invocations must reach it together.
    tokens::remove_all(&editor);
    for call in function.insts_where(|inst| inst.is_call()) {
        let Some(callee) = call.callee() else { continue };
        let panics =
            callee.has_attribute("noreturn") && PANICS.iter().any(|part| callee.name().contains(part));
        if panics && call.ty().is_void() {
            editor.before(call).call(editor.intrinsic("llvm.trap", &[]), &[]);
            editor.remove(call);
        } else if call.called() != callee.value() && call.called().ty() == callee.value().ty() {
            editor.set_operand(call, call.operand_count() - 1, callee.value());
        }
    }
}

fn refuse_recursion(session: &Session, kernels: &[Function]) -> Result {
    let (order, recursive) = CallGraph::new(session.module()).callees_first(kernels.iter().copied());
    let mut insts = order.into_iter().flat_map(Function::insts);
    if let Some(call) = insts.find(|&inst| followed_callee(inst).is_some_and(|it| recursive.contains(&it))) {
        bail!(call, "this call is recursive, and Vulkan has no stack; write a loop instead");
    }
    Ok(())
}

/// A trap, or a call that has no body and never returns, becomes a return from the kernel.
fn end_lanes(session: &Session, kernel: Function) {
    let never_returns = |inst: &Inst| {
        is_trap(*inst)
            || inst.callee().is_some_and(|callee| {
                !callee.is_defined() && (callee.has_attribute("noreturn") || inst.has_attribute("noreturn"))
            })
    };
    let editor = session.edit(kernel);
    for call in kernel.insts_where(never_returns) {
        let block = call.block();
        editor.split_block(call, "");
        editor.remove(block.terminator());
        editor.at_end(block).like(call).ret(None);
    }
    drop(editor);
    session.drop_unwinding(kernel);
}

/// Refuses the calls that are left when all builtins have been lowered.
pub fn check_calls(kernel: Function) -> Result {
    for call in kernel.insts().filter(|inst| inst.is_call()) {
        let at = || call.located();
        match (call.callee(), Builtin::of(call)) {
            (Some(callee), _) if callee.name_starts_with("gpu.") => {}
            (_, Some(Builtin { name, .. })) if name == "printf" => {
                bail!(at(), "Vulkan has no printf; write the values to a buffer")
            }
            (_, Some(Builtin { name, .. })) => bail!(
                at(),
                "it calls '{name}', which has no body and is no builtin that Vulkan can run; define it in this file"
            ),
            (Some(callee), _) if !is_mismatched(call) && callee.name_starts_with("llvm.") => {}
            _ if call.calls_assembly() => {
                bail!(at(), "Vulkan cannot run assembly; write it in the source language")
            }
            _ => bail!(
                at(),
                "Vulkan cannot call through a pointer; name the function, or choose it with a switch"
            ),
        }
    }
    Ok(())
}
