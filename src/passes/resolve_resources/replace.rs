//! Puts sources in the place of operands, where they can be used.

use std::cell::LazyCell;

use crate::analysis::resources::TracedOperands;
use crate::analysis::tracker::{Answer, Source};
use crate::dialects::{handles, igc, images};
use crate::ir::{Builder, Cfg, Function, Inst, Kind, Module, Opcode, Session, Type, Use, Value};

pub struct Replacement {
    operand: Use,
    with: Substitute,
    /// The address space that the source is cast to first.
    space: Option<u32>,
}

/// What takes the place of an operand.
enum Substitute {
    Value(Value),
    /// A new call like this one, with these arguments.
    Call(Inst, Vec<Value>),
}

pub fn plan(session: &Session, traced: &mut TracedOperands) -> Vec<Replacement> {
    let mut replacements = Vec::new();
    let mut start = 0;
    while start < traced.operands.len() {
        let function = traced.function(start);
        let end = (start..traced.operands.len())
            .find(|&index| traced.function(index) != function)
            .unwrap_or(traced.operands.len());
        let order = LazyCell::new(|| {
            let cfg = Cfg::new(function);
            (session.dominators(&cfg), cfg)
        });
        // Blocks are enough to compare: a source that is current at its user has run, so in one block it comes first.
        let dominates = |inst: Inst, user: Inst| {
            let (dominators, cfg) = &*order;
            cfg.id(inst.block()).zip(cfg.id(user.block())).is_some_and(|(a, b)| dominators.contains(a, b))
        };

        // The module's verdict names values of the kernels, which a helper cannot use. To find the helper's own
        // arguments and instructions as sources, trace it alone.
        let is_uncalled = traced.uncalled.contains(&function);
        let is_open = (start..end).any(|index| !is_direct(traced.operands[index]));
        let own = if is_uncalled || !is_open { Vec::new() } else { traced.tracker.for_any_caller(function) };
        for index in start..end {
            let operand = traced.operands[index];
            let usable = |answer: &Answer, is_own: bool| {
                let source = answer.only_value()?;
                let with = substitute(
                    Source { is_current: source.is_current && is_own, ..source },
                    operand,
                    function,
                    dominates,
                )?;
                Some(Replacement { operand, with, space: source.space })
            };
            let by_callers = || {
                usable(&traced.verdicts[index].answer, is_uncalled)
                    .filter(|_| !traced.exposed.contains(&function))
            };
            let by_itself = || usable(own.get(index - start)?, true);
            replacements.extend(
                by_callers().or_else(by_itself).filter(|replacement| replacement.changes_something()),
            );
        }
        start = end;
    }
    replacements
}

fn is_direct(operand: Use) -> bool {
    operand.value().casts().any(|value| value.kind() != Kind::Inst)
}

/// `None` if the source cannot be used at the operand, nor be made again there.
fn substitute(
    source: Source,
    operand: Use,
    function: Function,
    dominates: impl Fn(Inst, Inst) -> bool,
) -> Option<Substitute> {
    let Source { value, meaning, .. } = source;

    let ty = operand.value().ty();
    if ty != value.ty() && !(ty.is_number() && value.ty().is_number()) {
        return None;
    }
    let is_here = source.is_current && value.owner() == Some(function);
    let Some(inst) = value.as_inst() else {
        return (value.is_constant() || is_here).then_some(Substitute::Value(value));
    };
    let is_sampler = images::makes_sampler(inst);
    // A call that makes a sampler of run-time bits cannot stand for one that is known to have constant bits.
    if is_here
        && dominates(inst, operand.user)
        && (!is_sampler || inst.operand(0) == meaning || !meaning.is_constant())
    {
        return Some(Substitute::Value(value));
    }
    let arguments: Vec<Value> = if is_sampler { vec![meaning] } else { inst.arguments().collect() };
    let is_repeatable = is_sampler
        || handles::creation(inst).is_some()
        || (igc::is_buffer_pointer(inst) && value.owner() == Some(function));
    let fits = inst.callee().is_some_and(|callee| {
        callee.signature().subtypes()[1..].iter().copied().eq(arguments.iter().map(|argument| argument.ty()))
    });
    // A convergent call may not be added just anywhere, but a sampler's is one only by OpenCL's default.
    let may_move = inst.convergence_token().is_none() && operand.user.convergence_token().is_none();
    (is_repeatable && fits && may_move && arguments.iter().all(|argument| argument.is_constant()))
        .then_some(Substitute::Call(inst, arguments))
}

impl Replacement {
    fn changes_something(&self) -> bool {
        let old = self.operand.value();
        let is_it = |value: Value| match &self.with {
            Substitute::Value(new) => value == *new,
            Substitute::Call(like, arguments) => value.as_inst().is_some_and(|call| {
                call.callee() == like.callee() && call.arguments().eq(arguments.iter().copied())
            }),
        };
        !old.is_constant() && !old.casts().any(is_it)
    }
}

pub fn apply(session: &Session, replacements: &[Replacement]) {
    let function = |replacement: &Replacement| replacement.operand.user.function();
    for group in replacements.chunk_by(|a, b| function(a) == function(b)) {
        let editor = session.edit(function(&group[0]));
        for Replacement { operand, with, space } in group {
            let at = editor.before(operand.user);
            let value = match with {
                Substitute::Value(value) => *value,
                Substitute::Call(like, arguments) => {
                    at.call(like.callee().expect("it names a function"), arguments).value()
                }
            };
            editor.set_operand(
                operand.user,
                operand.operand,
                convert(at, session.module(), value, *space, operand.value().ty()),
            );
        }
    }
}

fn convert(at: Builder, module: Module, mut value: Value, space: Option<u32>, ty: Type) -> Value {
    if let Some(space) = space.filter(|&space| value.ty().address_space().is_some_and(|own| own != space)) {
        let target = if ty.address_space() == Some(space) { ty } else { value.ty().in_address_space(space) };
        value = at.cast(Opcode::AddrSpaceCast, value, target);
    }
    match (value.ty().address_space(), ty.address_space()) {
        _ if value.ty() == ty => value,
        (Some(from), Some(to)) if from == to => at.cast(Opcode::BitCast, value, ty),
        (Some(_), Some(_)) => {
            at.cast(Opcode::IntToPtr, at.cast(Opcode::PtrToInt, value, module.int_type(64)), ty)
        }
        (Some(_), None) => at.cast(Opcode::PtrToInt, value, ty),
        (None, Some(_)) => at.cast(Opcode::IntToPtr, value, ty),
        (None, None) => at.resize(value, ty, false),
    }
}
