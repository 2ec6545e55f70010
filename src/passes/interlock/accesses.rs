//! Finds the instructions of each entry point that access an ordered resource, or call something that does.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::calls::{CallGraph, followed_callee};
use crate::analysis::entry_points::{entry_points, library_exports};
use crate::analysis::points_to;
use crate::analysis::tracker::{Answer, Query, Tracker, Wanted};
use crate::dialects::intrinsics::{self, Effect};
use crate::dialects::ordered::{self, Resources};
use crate::dialects::{handles, kernels};
use crate::ir::{
    Error, Function, Inst, Kind, Module, Namer, Opcode, Remark, Result, Session, Type, Use, Value,
};

pub struct Entry {
    pub function: Function,
    /// The function's ordered accesses, and its calls that reach one. They are in program order within each block.
    pub sites: Vec<Inst>,
    pub is_called: bool,
}

/// Where control enters a module.
pub struct Roots {
    pub pixel_shaders: Vec<Entry>,
    /// A library's exported functions that are no entry points. They cannot hold an interlock.
    pub exports: Vec<Entry>,
    /// The exports, and the entry points of other stages.
    pub others: FxHashSet<Function>,
}

pub fn by_root(session: &Session) -> Result<Roots> {
    let module = session.module();
    let resources = Resources::read(module).map_err(Error::general)?;
    let calls = CallGraph::new(module);
    let (pixel_shaders, others): (Vec<Function>, Vec<Function>) =
        entry_points(module, &calls).into_iter().partition(kernels::may_be_pixel_shader(module));
    let exports = library_exports(module);
    let entry =
        |function: Function| Entry { function, sites: Vec::new(), is_called: !function.calls().is_empty() };
    let mut entries: Vec<Entry> = pixel_shaders.iter().copied().chain(exports).map(entry).collect();
    if resources.has_ordered {
        let mut finder = AccessFinder { resources, ..Default::default() };
        finder.find_holders(module);
        module.functions().flat_map(Function::insts).for_each(|inst| finder.read(inst));
        finder.find_sites(session, &calls, &mut entries);
    }
    let exports = entries.split_off(pixel_shaders.len());
    let others = others.into_iter().chain(exports.iter().map(|export| export.function)).collect();
    Ok(Roots { pixel_shaders: entries, exports, others })
}

/// Sorts the accesses of a module into those that are plainly ordered, and those that the tracker must look into.
#[derive(Default)]
struct AccessFinder {
    resources: Resources,
    /// Accesses that are plainly ordered.
    certain: FxHashSet<Inst>,
    /// Handles and pointers whose origin is not plain.
    queries: Vec<Query>,
    /// Calls that may run any function whose address is taken.
    opaque_calls: Vec<Inst>,
    /// Whether each type may be or hold an ordered handle.
    handle_types: FxHashMap<Type, bool>,
    /// The values through which memory that may hold an ordered handle can be reached.
    holders: FxHashSet<Value>,
}

impl AccessFinder {
    fn may_hold_handle(&mut self, ty: Type) -> bool {
        let may_be_ordered = |ty: Type| handles::is_handle(ty) && ordered::type_is_ordered(ty) != Some(false);
        !ty.is_number() && *self.handle_types.entry(ty).or_insert_with(|| ty.holds(may_be_ordered))
    }

    fn find_holders(&mut self, module: Module) {
        let variables = module.globals().filter(|global| global.is_variable());
        let declared = |variable: Value| Some((variable, variable.inner_type()?));
        let filled = module.functions().flat_map(Function::insts).filter_map(|inst| match inst.opcode() {
            Opcode::Alloca => declared(inst.value()),
            Opcode::Store => Some((inst.operand(1), inst.operand(0).ty())),
            _ => None,
        });
        let memory = variables.filter_map(declared).chain(filled);
        self.holders = points_to::leading_to(
            memory.filter(|&(_, ty)| self.may_hold_handle(ty)).map(|(pointer, _)| pointer),
        );
    }

    fn read(&mut self, inst: Inst) {
        let pointers = match inst.opcode() {
            Opcode::Load | Opcode::AtomicRMW | Opcode::AtomicCmpXchg => 0..1,
            Opcode::Store => 1..2,
            _ if !inst.is_call() || followed_callee(inst).is_some() => return,
            _ if ordered::marker(inst).is_some() => return,
            _ if matches!(
                intrinsics::effect(inst),
                Some(Effect::Nothing | Effect::Lifetime | Effect::Identity)
            ) =>
            {
                return;
            }
            _ => {
                let takes_callback = inst.arguments().any(|argument| {
                    argument.ty().is_pointer() && argument.casts().any(|value| value.as_function().is_some())
                });
                if takes_callback
                    || (inst.callee().is_none_or(Function::is_defined) && !inst.calls_assembly())
                {
                    self.opaque_calls.push(inst);
                }
                if ordered::may_access_handles(inst) {
                    (0..inst.argument_count())
                        .for_each(|operand| self.read_handle(Use { user: inst, operand }));
                }
                if handles::is_repeatable(inst) { 0..0 } else { 0..inst.argument_count() }
            }
        };
        if !self.resources.has_ordered_pointers {
            return;
        }
        for operand in pointers.map(|operand| Use { user: inst, operand }) {
            let pointer = operand.value();
            if pointer.ty().is_vector() && pointer.ty().scalar().is_pointer() {
                self.certain.insert(inst);
            } else if pointer.ty().is_pointer()
                && !pointer.is_constant()
                && pointer.opcode() != Some(Opcode::Alloca)
            {
                let getter = pointer.as_inst().filter(|&inst| handles::gives_pointer(inst));
                self.add(operand, Wanted::Base, getter.map(|_| self.is_ordered(pointer)));
            }
        }
    }

    fn read_handle(&mut self, operand: Use) {
        let value = operand.value();
        let ty = operand.value().ty();
        if !self.holders.contains(&value) && !self.may_hold_handle(ty) {
            return;
        }
        // A handle in an aggregate or behind a pointer cannot be told.
        let is_plain = value.as_inst().is_some_and(|inst| handles::creation(inst).is_some());
        let known = if !handles::is_handle(ty) || ordered::type_is_ordered(ty).is_some() {
            Some(true)
        } else {
            is_plain.then(|| self.is_ordered(value))
        };
        self.add(operand, Wanted::Value, known);
    }

    /// Notes an access whose resource is known to be ordered or not, or else leaves it to the tracker.
    fn add(&mut self, operand: Use, wanted: Wanted, is_ordered: Option<bool>) {
        match is_ordered {
            Some(true) => drop(self.certain.insert(operand.user)),
            Some(false) => {}
            None => self.queries.push(Query { operand, wanted }),
        }
    }

    /// Whether a source of a handle or a pointer is an ordered resource. What cannot be told counts as ordered.
    fn is_ordered(&self, source: Value) -> bool {
        match source.as_inst() {
            Some(call) if handles::gives_pointer(call) => {
                let handle = call.operand(0);
                let by_creation = || self.resources.is_ordered(handle.as_inst()?);
                ordered::type_is_ordered(handle.ty()).or_else(by_creation).unwrap_or(true)
            }
            Some(call) => self.resources.is_ordered(call).unwrap_or(true),
            None => !source.ty().is_pointer() || source.kind() == Kind::Argument,
        }
    }

    /// Lifts each ordered access to the instruction of the entry point that runs it: itself, or a call.
    fn find_sites(mut self, session: &Session, calls: &CallGraph, entries: &mut [Entry]) {
        let in_doubt = calls.with_callers(self.queries.iter().map(|query| query.operand.user.function()));
        let may_access = |function: &Function, certain: &FxHashSet<Function>| {
            certain.contains(function) || in_doubt.contains(function)
        };
        let mut certain = calls.with_callers(self.certain.iter().map(|inst| inst.function()));
        if calls.address_taken.iter().any(|function| may_access(function, &certain)) {
            self.certain.extend(&self.opaque_calls);
            certain = calls.with_callers(self.certain.iter().map(|inst| inst.function()));
        }

        let mut tracker = Tracker::new(session, self.queries.clone());
        for entry in entries.iter_mut().filter(|entry| may_access(&entry.function, &certain)) {
            let mut traced = FxHashSet::default();
            let mut gave_up = false;
            if in_doubt.contains(&entry.function) {
                let trace = tracker.by_site(entry.function);
                for seen in trace.sightings {
                    let is_ordered = match &seen.answer {
                        Answer::Sources(sources) => {
                            sources.iter().any(|source| self.is_ordered(source.value))
                        }
                        Answer::Unknown(reason) => {
                            let access = self.queries[seen.query].operand.user;
                            session.remark(Remark::Analysis, "UnknownResource", access, || {
                                let namer = Namer::for_diagnostics(session.module());
                                format!("this access counts as ordered: {}", reason.describe(&namer))
                            });
                            true
                        }
                    };
                    if is_ordered {
                        traced.insert(seen.site);
                    }
                }
                gave_up = trace.skipped.iter().any(|skipped| skipped.1.is_none());
                let doubtful = trace.skipped.iter().filter(|skipped| in_doubt.contains(&skipped.0));
                traced.extend(doubtful.filter_map(|skipped| skipped.1));
            }
            // The tracker gave up on the whole entry point, so every access in doubt counts.
            if gave_up {
                traced.extend(self.queries.iter().map(|query| query.operand.user));
            }
            let calls_one = |inst: Inst| {
                followed_callee(inst).is_some_and(|callee| {
                    certain.contains(&callee) || (gave_up && in_doubt.contains(&callee))
                })
            };
            let is_site =
                |inst: &Inst| self.certain.contains(inst) || traced.contains(inst) || calls_one(*inst);
            entry.sites = entry.function.insts_where(is_site);
        }
    }
}
