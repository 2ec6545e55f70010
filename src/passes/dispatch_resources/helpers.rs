//! Brings each choice into one function with its resources and its accesses, and into registers where it can.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::accesses::Operands;
use super::pointers;
use super::variables::is_own_variable;
use crate::analysis::calls::{CallGraph, followed_callee};
use crate::dialects::handles::is_handle;
use crate::ir::{Cfg, Editor, Function, Kind, Opcode, Remark, Result, Session, Type, Value, bail, reachable};
use crate::utils::handles::web;
use crate::utils::inliner::{Inliner, MAX_INLINED_IN_PASSING, promote_slots};
use crate::utils::{aggregates, tidy};

/// Gives the functions that may still hold a choice.
pub fn expose(session: &Session, operands: &Operands) -> Result<Vec<Function>> {
    let module = session.module();
    let defined: Vec<Function> = module.definitions().collect();
    let direct: FxHashSet<Function> =
        defined.iter().copied().filter(|&function| !Origins::of(function, operands).are_plain()).collect();
    if direct.is_empty() && !defined.iter().any(|&function| passes_handles(function)) {
        return Ok(Vec::new());
    }

    let graph = CallGraph::new(module);
    let (order, recursive) = graph.callees_first(defined.iter().copied());
    let mut inliner = Inliner::new(session, MAX_INLINED_IN_PASSING);
    let mut helpers = FxHashSet::default();
    let mut open = FxHashSet::default();
    for &function in &order {
        let is_helper = passes_handles(function) && !recursive.contains(&function);
        // A helper that will be removed gets no work of its own: its callers inline all that it calls too.
        let is_removed = is_helper && !function.is_exported() && !graph.address_taken.contains(&function);
        let calls_helper =
            || function.insts().filter_map(followed_callee).any(|callee| helpers.contains(&callee));
        let mut needs_callers = false;
        if !is_removed && (direct.contains(&function) || calls_helper()) {
            let refused = inliner.inline_into(function, |call, callee| {
                // It may move handles as bytes or pointers, and so not look like a helper itself.
                if !recursive.contains(&callee) && call.arguments().any(is_into_handles) {
                    helpers.insert(callee);
                }
                let is_wanted = helpers.contains(&callee);
                if is_wanted {
                    session.remark(Remark::Passed, "Inlined", call, || {
                        format!("inlined {}, which takes or returns a resource", session.name_of(callee))
                    });
                }
                is_wanted
            })?;
            if let Some(&call) = refused.first() {
                bail!(call, "this helper takes or returns a resource, and LLVM cannot inline it");
            }
            open.insert(function);
            needs_callers = promote(session, function, operands).needs_callers;
        }
        if is_helper || (needs_callers && !recursive.contains(&function)) {
            helpers.insert(function);
        }
    }
    // Callers first, since a helper's last call may be in another that goes.
    for helper in order.into_iter().rev().filter(|helper| helpers.contains(helper)) {
        // The literal of an OpenCL block leaves a cast of its function behind.
        if !helper.is_exported() && helper.value().users().into_iter().all(Value::is_dead_constant) {
            open.remove(&helper);
            session.remove_global(helper.value());
        }
    }
    Ok(defined.into_iter().filter(|function| open.contains(function)).collect())
}

fn passes_handles(function: Function) -> bool {
    function.value().is_used() && function.signature().subtypes().into_iter().any(|ty| ty.holds(is_handle))
}

/// Whether it is a pointer into a slot or a global that holds handles.
fn is_into_handles(value: Value) -> bool {
    let object = value.underlying_object();
    value.ty().is_pointer()
        && is_own_variable(object)
        && object.inner_type().is_some_and(|ty| ty.holds(is_handle))
}

/// Takes resources out of the slots that SROA can promote, and out of structs.
fn promote(session: &Session, function: Function, operands: &Operands) -> Origins {
    let origins = Cell::new(Origins::of(function, operands));
    let update = || origins.set(Origins::of(function, operands));
    promote_slots(session, function, |_| origins.get().has_slots, update);
    let origins = origins.get();
    if origins.has_aggregates {
        aggregates::dissolve(&session.edit(function), |ty: Type| !is_handle(ty) && ty.holds(is_handle));
    }
    if origins.has_wrappers {
        rejoin_handles(&session.edit(function));
    }
    if origins.has_pointer_choices {
        pointers::choose_handles(session, function);
    }
    Origins::of(function, operands)
}

/// Where the pointer of one of DXIL's handles is taken out and put straight back, or the other way round, neither is needed.
fn rejoin_handles(editor: &Editor) {
    for inst in Cfg::new(editor.function()).reachable().collect::<Vec<_>>() {
        let original = web::unwrapped(inst).and_then(Value::as_inst).and_then(web::unwrapped);
        if let Some(original) = original.filter(|original| original.ty() == inst.ty()) {
            editor.replace(inst, original);
        }
    }
    tidy::sweep(editor);
}

/// Where the resources of a function come from, other than straight from their creation.
#[derive(Clone, Copy, Default, PartialEq)]
struct Origins {
    has_choices: bool,
    has_pointer_choices: bool,
    /// Whether one of DXIL's handles is put together from its pointer.
    has_wrappers: bool,
    /// Whether any is in a global.
    has_globals: bool,
    /// Whether any is in other memory.
    has_slots: bool,
    /// Whether a struct or an array that holds one is taken apart, chosen, loaded or stored.
    has_aggregates: bool,
    /// Whether any is an argument of a function that has callers, or lies behind one.
    needs_callers: bool,
}

impl Origins {
    fn of(function: Function, operands: &Operands) -> Self {
        let mut origins = Self::default();
        let mut work = Vec::new();
        let is_called = function.value().is_used();
        for inst in function.insts() {
            work.extend(operands.of(inst).filter_map(|usage| usage.value().casts().last()));
            if let Some(pointer) = inst.operands().find(|&operand| is_into_handles(operand)) {
                origins.add_memory(pointer, is_called);
            }
            let moved = match inst.opcode() {
                Opcode::Store | Opcode::ExtractValue => inst.operand(0).ty(),
                Opcode::Load | Opcode::Phi | Opcode::Select => inst.ty(),
                _ => continue,
            };
            origins.has_pointer_choices |= pointers::is_choice_of_places(inst);
            if moved.holds(is_handle)
                || (inst.opcode() == Opcode::Store
                    && inst.operand(0).as_inst().and_then(web::unwrapped).is_some())
            {
                origins.has_aggregates |= moved.is_aggregate() && !is_handle(moved);
                match inst.opcode() {
                    Opcode::Store => origins.add_memory(inst.operand(1), is_called),
                    _ => work.push(inst.value()),
                }
            }
        }
        for value in reachable(work, web::inputs) {
            match value.opcode() {
                Some(Opcode::Phi | Opcode::Select) => origins.has_choices = true,
                Some(Opcode::InsertValue | Opcode::ExtractValue) if !web::inputs(value).is_empty() => {
                    origins.has_wrappers = true
                }
                Some(Opcode::Load) => origins.add_memory(value.first_operand(), is_called),
                _ => {
                    origins.needs_callers |=
                        is_called && value.casts().any(|source| source.kind() == Kind::Argument)
                }
            }
        }
        origins
    }

    fn add_memory(&mut self, pointer: Value, is_called: bool) {
        let object = pointer.underlying_object();
        // An external global does not count: clang keeps each constant buffer's handle in one, which the back end wants.
        self.has_globals |= object.is_variable() && object.is_internal();
        self.has_slots |= !object.is_variable();
        self.needs_callers |= is_called && !object.is_variable() && object.opcode() != Some(Opcode::Alloca);
    }

    fn are_plain(&self) -> bool {
        *self == Self::default()
    }
}
