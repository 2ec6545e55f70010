//! `gpu-inline-helpers`: leaves a shader with its entry points, and only such helpers as SPIR-V can call.
//!
//! clang keeps the body of a helper that is not `static` after inlining it. If that body takes a pointer
//! or uses a resource, the back end fails on it, though nothing calls it.
//!
//! The pass then takes handles, pointers and single integers out of memory, at `-Od` too: a global that holds
//! handles becomes a stack slot, and SROA promotes the slots.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::calls::{CallGraph, followed_callee};
use crate::dialects::handles::is_handle;
use crate::dialects::{convergence, kernels, triple};
use crate::ir::{Function, Inst, Kind, Opcode, Remark, Result, Session, Type, Value, bail};
use crate::utils::inliner::{Inliner, MAX_INLINED, promote_slots};
use crate::utils::tidy::sweep;

/// What the back end can be given.
pub struct Limits {
    /// Whether a call may take or return this type.
    pub can_pass: fn(Type) -> bool,
    /// Whether a helper uses what only an entry point may.
    pub is_tied_to_entry: fn(Function) -> bool,
    /// Whether this stack slot must become registers.
    pub must_promote: fn(Inst) -> bool,
}

pub fn run(session: &Session, limits: &Limits) -> Result {
    let module = session.module();
    let entries = kernels::marked(module);
    if entries.is_empty() || triple::exports_functions(module) {
        return Ok(());
    }
    let graph = CallGraph::new(module);
    let defined: Vec<Function> = module.definitions().collect();
    let is_root = |function: &Function| {
        entries.contains(function) || graph.address_taken.contains(function) || is_kept_by_global(*function)
    };
    let (order, recursive) = graph.callees_first(defined.iter().copied().filter(is_root));

    let mut inlined = FxHashSet::default();
    let mut with_resources = FxHashSet::default();
    // How many instructions a helper has once all is inlined into it.
    let mut sizes = FxHashMap::default();
    let mut inliner = Inliner::new(session, MAX_INLINED);
    for function in order {
        let will_hold = |callee: Function| inlined.contains(&callee) && with_resources.contains(&callee);
        if (limits.is_tied_to_entry)(function) || function.insts().filter_map(followed_callee).any(will_hold)
        {
            with_resources.insert(function);
        }
        let must_inline = with_resources.contains(&function)
            || function.has_attribute("alwaysinline")
            || !function.signature().subtypes().into_iter().all(limits.can_pass);
        if must_inline && !entries.contains(&function) && !recursive.contains(&function) {
            inlined.insert(function);
        }
        let size =
            |inst: Inst| followed_callee(inst).and_then(|callee| sizes.get(&callee).copied()).unwrap_or(1);
        let size = function.insts().map(size).fold(0, usize::saturating_add);
        if inlined.contains(&function) {
            sizes.insert(function, size);
        }
        if !inlined.contains(&function) || is_root(&function) {
            if size.saturating_sub(function.insts().count()) > MAX_INLINED {
                // clang goes on after an error, and its own inliner has no limit.
                inlined.iter().for_each(|&helper| forbid_inlining(session, helper));
                bail!(function, "inlining helpers would add over {MAX_INLINED} instructions");
            }
            inliner.inline_into(function, |_, helper| inlined.contains(&helper))?;
        }
    }

    let live = CallGraph::new(module).with_callees(defined.iter().copied().filter(is_root));
    let dead: Vec<Function> = defined.iter().copied().filter(|function| !live.contains(function)).collect();
    if let Some(&entry) =
        defined.iter().find(|function| entries.contains(function)).filter(|_| !dead.is_empty())
    {
        session.remark(Remark::Passed, "Inlined", entry, || format!("removed {} helpers", dead.len()));
    }
    dead.iter().for_each(|helper| session.remove_global(helper.value()));
    for &helper in defined.iter().filter(|it| live.contains(it) && !is_root(it) && it.is_exported()) {
        session.internalize(helper.value());
    }

    let globals: Vec<Value> = module.globals().filter(|&global| holds_resources(global)).collect();
    globals.into_iter().for_each(|global| localize(session, global, &entries));
    for function in module.functions() {
        // Unused resources go as they do with optimization, so that implicit bindings are the same at every level.
        promote_slots(session, function, limits.must_promote, || sweep(&session.edit(function)));
    }
    Ok(())
}

fn forbid_inlining(session: &Session, helper: Function) {
    session.remove_attribute(helper, "alwaysinline");
    session.edit(helper).add_attribute(helper, "noinline");
    helper.calls().into_iter().for_each(|call| session.remove_attribute(call, "alwaysinline"));
}

/// Whether a global such as `@llvm.used` or `@llvm.global_ctors` lists it, which keeps it though nothing calls it.
fn is_kept_by_global(function: Function) -> bool {
    function.value().users().into_iter().flat_map(Value::final_users).any(|user| user.kind() == Kind::Global)
}

fn holds_resources(global: Value) -> bool {
    global.is_variable() && global.is_internal() && global.inner_type().is_some_and(|ty| ty.holds(is_handle))
}

/// Each invocation has its own copy of a global, so one that only entry points use can be a slot in each.
fn localize(session: &Session, global: Value, entries: &FxHashSet<Function>) {
    let mut work = global.users();
    let mut functions = Vec::new();
    while let Some(user) = work.pop() {
        match user.owner() {
            Some(function) if entries.contains(&function) && !function.value().is_used() => {
                functions.push(function)
            }
            None if user.opcode().is_some() => work.extend(user.users()),
            _ => return,
        }
    }
    session.expand_constant_users(global);
    if global.users().iter().any(|user| user.as_inst().is_none() && !user.is_dead_constant()) {
        return;
    }
    let initializer = global.initializer().expect("an internal variable is defined");
    for entry in session.module().functions().filter(|function| functions.contains(function)) {
        let editor = session.edit(entry);
        let build = editor.before(convergence::start_of(entry.entry()));
        let slot = build.alloca(initializer.ty(), c"resource");
        if initializer.kind() != Kind::Undefined {
            build.store(initializer, slot);
        }
        let pointer = build.cast(Opcode::AddrSpaceCast, slot, global.ty());
        for usage in global.uses().into_iter().filter(|usage| usage.user.function() == entry) {
            editor.set_operand(usage.user, usage.operand, pointer);
        }
    }
    session.remove_global(global);
}
