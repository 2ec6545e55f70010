//! `verify<gpu-resources>`: each operand that the tracker can trace is its source, plain to see.
//!
//! A back end looks through casts and nothing else. So does this check. Where it then finds no source,
//! it asks the tracker whether the operand has one that could have stood there.

use crate::analysis::calls::CallGraph;
use crate::analysis::entry_points::call_roots;
use crate::analysis::resources::Options;
use crate::analysis::tracker::{Query, Source, Tracker, Verdict, Wanted};
use crate::dialects::images;
use crate::ir::{Error, Inst, Kind, Namer, Opcode, Result, Session, Use};

pub fn verify(session: &Session, options: &Options) -> Result {
    let module = session.module();
    let queries: Vec<Query> =
        module.insts().into_iter().flat_map(|it| resource_operands(it, options)).collect();
    let calls = CallGraph::new(module);
    let roots = call_roots(module, &calls);
    let verdicts = Tracker::new(session, queries.clone()).for_module(&calls, &roots);
    let operands = || queries.iter().map(|query| query.operand).zip(&verdicts);
    let error = |problem: &str, (operand, verdict): (Use, &Verdict)| {
        let answer = verdict.answer.describe(operand, &Namer::for_diagnostics(module));
        Err(Error::at(operand.user, format!("{problem}: {answer}")))
    };
    if let Some(unresolved) = operands().find(|(_, verdict)| options.strict && !verdict.is_resolved) {
        return error("no single source", unresolved);
    }

    // What this module passes to a function says nothing of what another module will.
    let callable_from_outside = calls.with_callees(module.functions().filter(|function| {
        function.is_exported() && calls.has_callers(*function) && !roots.contains(function)
    }));
    let is_needlessly_hidden = |&(operand, verdict): &(Use, &Verdict)| {
        let function = operand.user.function();
        let has_no_caller = !calls.has_callers(function) && !calls.address_taken.contains(&function);
        is_hidden(operand)
            && !callable_from_outside.contains(&function)
            && verdict
                .answer
                .only_value()
                .is_some_and(|source| could_stand_at(source, operand, has_no_caller))
    };
    operands()
        .find(is_needlessly_hidden)
        .map_or(Ok(()), |hidden| error("an operand hides its source", hidden))
}

fn resource_operands(user: Inst, options: &Options) -> Vec<Query> {
    let Some(callee) = user.callee() else { return Vec::new() };
    let resources = images::resource_parameters(callee);
    let constants = images::constant_parameters(callee);
    let is_named = options.callees.contains(&callee.name().as_str());
    let query = |operand: usize| {
        let wanted = if resources.contains(&operand) {
            Wanted::LowBytes
        } else if is_named || constants.contains(&operand) {
            Wanted::Value
        } else {
            return None;
        };
        Some(Query { operand: Use { user, operand }, wanted })
    };
    (0..user.argument_count()).filter_map(query).collect()
}

/// Whether there is more than casts between the operand and an argument, a constant or a call.
fn is_hidden(operand: Use) -> bool {
    let found = operand.value().casts().last().expect("the operand comes first");
    found.kind() == Kind::Inst && found.opcode() != Some(Opcode::Call)
}

/// Constants and samplers of constant bits can be used anywhere. So can the arguments of a function without
/// callers; in any other, an argument that is a source is a caller's.
fn could_stand_at(source: Source, operand: Use, has_no_caller: bool) -> bool {
    let is_own_argument = has_no_caller && source.is_current && source.value.kind() == Kind::Argument;
    let is_constant_sampler = source.meaning.is_constant()
        && source
            .value
            .as_inst()
            .is_some_and(|call| images::makes_sampler(call) && call.convergence_token().is_none())
        && operand.user.convergence_token().is_none();
    let from = source.value.ty();
    let to = operand.value().ty();
    (from == to || (from.is_number() && to.is_number()))
        && (is_own_argument || source.value.is_constant() || is_constant_sampler)
}
