//! `verify<gpu-interlock>`: every returning path runs one begin, then all ordered accesses, then one end.
//!
//! It finds the accesses by itself. It has the tracker report every operand that could be an ordered resource, and
//! judges each report. Where the tracker's budget ends, it claims nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::calls::{CallGraph, followed_callee};
use crate::analysis::entry_points::entry_points;
use crate::analysis::tracker::{Answer, Query, Reason, Tracker, Wanted};
use crate::analysis::{paths, points_to};
use crate::dialects::ordered::{self, INTERLOCK_MARKERS, Resources, marker};
use crate::dialects::{handles, intrinsics, kernels};
use crate::ir::{Cfg, Error, Function, Inst, Kind, Module, Opcode, Result, Session, Type, Use, Value, bail};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum State {
    #[default]
    Before,
    Inside,
    After,
}

/// When an operand makes its instruction an ordered access.
#[derive(Clone, Copy)]
enum Suspicion {
    /// If it comes from an ordered resource, or from one that cannot be told.
    BySource,
    /// Always: its type says so, or it hands handles to code that we cannot see.
    Certain,
    /// A call through a pointer counts if any function whose address is taken has an ordered access.
    Callback,
}

pub fn verify(session: &Session) -> Result {
    let module = session.module();
    let resources = Resources::read(module).map_err(Error::general)?;
    let calls = CallGraph::new(module);
    let mut shaders = entry_points(module, &calls);
    shaders.retain(kernels::may_be_pixel_shader(module));
    let mut markers: FxHashMap<Function, Vec<Inst>> =
        shaders.iter().map(|&shader| (shader, Vec::new())).collect();
    for call in INTERLOCK_MARKERS.iter().filter_map(|name| module.function(name)).flat_map(Function::calls) {
        let stray = || Error::at(call, "an interlock marker is outside the entry points of pixel shaders");
        markers.get_mut(&call.function()).ok_or_else(stray)?.push(call);
    }

    let (queries, suspicions): (Vec<Query>, Vec<Suspicion>) =
        suspects(module, &resources).into_iter().unzip();
    let mut tracker = Tracker::new(session, queries);
    let mut accesses_of = |function: Function, callbacks_access: bool| -> FxHashSet<Inst> {
        let sightings = if suspicions.is_empty() { Vec::new() } else { tracker.by_site(function).sightings };
        let ordered = sightings.into_iter().filter(|seen| match suspicions[seen.query] {
            Suspicion::BySource => may_be_ordered(&resources, &seen.answer),
            Suspicion::Certain => true,
            Suspicion::Callback => callbacks_access,
        });
        ordered.map(|seen| seen.site).collect()
    };
    let mut callbacks = module.functions().filter(|function| calls.address_taken.contains(function));
    let callbacks_access = callbacks.any(|callback| !accesses_of(callback, false).is_empty());
    shaders.into_iter().try_for_each(|shader| {
        check(&Cfg::new(shader), &accesses_of(shader, callbacks_access), &markers[&shader])
    })
}

/// The operands in the module through which an ordered resource could be read or written.
fn suspects(module: Module, resources: &Resources) -> Vec<(Query, Suspicion)> {
    if !resources.has_ordered {
        return Vec::new();
    }
    let insts = || module.functions().flat_map(Function::insts);
    let holds_handle =
        |ty: Type| ty.holds(|part| handles::is_handle(part) && ordered::type_is_ordered(part) != Some(false));
    let declared = module.globals().chain(insts().map(Inst::value)).filter(|value| {
        (value.is_variable() || value.opcode() == Some(Opcode::Alloca))
            && value.inner_type().is_some_and(holds_handle)
    });
    let stores = insts().filter(|inst| inst.opcode() == Opcode::Store && holds_handle(inst.operand(0).ty()));
    let leads_to_handle = points_to::leading_to(declared.chain(stores.map(|store| store.operand(1))));

    let mut suspects = Vec::new();
    for operand in insts().flat_map(|user| exposed_operands(user).map(move |operand| Use { user, operand })) {
        let user = operand.user;
        let value = operand.value();
        let ty = operand.value().ty();
        let mut suspect = |wanted, suspicion| suspects.push((Query { operand, wanted }, suspicion));
        if user.is_call() && operand.operand >= user.argument_count() {
            suspect(Wanted::Value, Suspicion::Callback);
            continue;
        }
        if user.is_call() && ty.is_pointer() && value.casts().any(|inner| inner.as_function().is_some()) {
            suspect(Wanted::Value, Suspicion::Callback);
        }
        if user.is_call()
            && ordered::may_access_handles(user)
            && (holds_handle(ty) || leads_to_handle.contains(&value))
        {
            let is_open = handles::is_handle(ty) && ordered::type_is_ordered(ty).is_none();
            suspect(Wanted::Value, if is_open { Suspicion::BySource } else { Suspicion::Certain });
        }
        if resources.has_ordered_pointers && ty.scalar().is_pointer() && !handles::is_repeatable(user) {
            if ty.is_vector() {
                suspect(Wanted::Value, Suspicion::Certain);
            } else if !value.is_constant() {
                suspect(Wanted::Base, Suspicion::BySource);
            }
        }
    }
    suspects
}

/// The operands that an instruction dereferences, or gives to code that the tracker does not step into.
/// The callee of a call is among them if it may be any function of the module.
fn exposed_operands(inst: Inst) -> impl Iterator<Item = usize> {
    use intrinsics::Effect::{Copy, Fill};
    let is_opaque_call = inst.is_call()
        && followed_callee(inst).is_none()
        && matches!(intrinsics::effect(inst), None | Some(Copy | Fill));
    let operands = match inst.opcode() {
        Opcode::Load | Opcode::AtomicRMW | Opcode::AtomicCmpXchg => 0..1,
        Opcode::Store => 1..2,
        _ if is_opaque_call => 0..inst.argument_count(),
        _ => 0..0,
    };
    let may_call_back =
        is_opaque_call && !inst.calls_assembly() && inst.callee().is_none_or(Function::is_defined);
    operands.chain(may_call_back.then(|| inst.operand_count() - 1))
}

fn may_be_ordered(resources: &Resources, answer: &Answer) -> bool {
    let is_plain = |source: Value| {
        let Some(call) = source.as_inst() else {
            return source.ty().is_pointer() && source.kind() != Kind::Argument;
        };
        let handle = if handles::gives_pointer(call) { call.operand(0) } else { source };
        ordered::type_is_ordered(handle.ty()).or_else(|| resources.is_ordered(handle.as_inst()?))
            == Some(false)
    };
    match answer {
        Answer::Sources(sources) => !sources.iter().all(|source| is_plain(source.value)),
        Answer::Unknown(reason) => !matches!(reason, Reason::Budget | Reason::BigEndian),
    }
}

fn check(cfg: &Cfg, sites: &FxHashSet<Inst>, markers: &[Inst]) -> Result {
    for (is_begin, problem) in [(true, "there is a second begin"), (false, "there is a second end")] {
        if let Some(&second) = markers.iter().filter(|&&call| marker(call) == Some(is_begin)).nth(1) {
            bail!(second, "{problem}");
        }
    }
    let has_any = !markers.is_empty();
    paths::check(
        cfg,
        |inst| sites.contains(&inst) || marker(inst).is_some(),
        |state, inst, _| match (marker(inst), state) {
            (Some(true), State::Before) => Ok(State::Inside),
            (Some(true), _) => Err("the interlock may begin twice"),
            (Some(false), State::Inside) => Ok(State::After),
            (Some(false), State::Before) => Err("the interlock may end before it begins"),
            (Some(false), State::After) => Err("the interlock may end twice"),
            (None, State::Before | State::Inside) if inst.opcode() == Opcode::Return && has_any => {
                Err("a path returns without a begin and an end")
            }
            (None, _) if inst.opcode() == Opcode::Return => Ok(state),
            (None, State::Inside) => Ok(state),
            (None, _) => Err("an ordered access may run outside the interlock"),
        },
    )
}
