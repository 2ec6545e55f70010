//! The image and sampler operands of a module, each with the source that the tracker finds for it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::CallGraph;
use super::entry_points::call_roots;
use super::tracker::{Query, Tracker, Verdict, Wanted};
use crate::dialects::images;
use crate::ir::{Error, Function, Module, Namer, Result, Session, Use};

/// The parameters of `gpu-resolve-resources`, and of its printer and checker.
#[derive(Default)]
pub struct Options<'a> {
    /// Functions of the user's, whose every operand is traced too.
    pub callees: Vec<&'a str>,
    /// Whether an operand without a single source is an error.
    pub strict: bool,
}

/// `print<gpu-resources>`
pub fn print(session: &Session, options: &Options) -> Result {
    let traced = TracedOperands::new(session, options);
    let namer = Namer::new(session.module());
    let line =
        |index: usize| format!("{}: {}\n", namer.of(traced.function(index)), traced.describe(index, &namer));
    eprint!("{}", (0..traced.operands.len()).map(line).collect::<String>());
    if options.strict { traced.refuse_unresolved(&namer) } else { Ok(()) }
}

pub struct TracedOperands<'s> {
    /// In the module's order.
    pub operands: Vec<Use>,
    /// A verdict for each operand.
    pub verdicts: Vec<Verdict>,
    pub tracker: Tracker<'s>,
    /// Functions that another module may reach with other arguments than this one passes.
    pub exposed: FxHashSet<Function>,
    /// Kernels and the like that nothing in the module calls.
    pub uncalled: FxHashSet<Function>,
}

impl<'s> TracedOperands<'s> {
    pub fn new(session: &'s Session, options: &Options) -> Self {
        let module = session.module();
        let queries = queries(module, options);
        let operands = queries.iter().map(|query| query.operand).collect();
        let calls = if queries.is_empty() { CallGraph::default() } else { CallGraph::new(module) };
        let roots = if queries.is_empty() { FxHashSet::default() } else { call_roots(module, &calls) };
        let mut tracker = Tracker::new(session, queries);
        let is_exposed = |function: &Function| {
            function.is_exported() && calls.has_callers(*function) && !roots.contains(function)
        };
        let is_uncalled = |root: &Function| !calls.has_callers(*root) && !calls.address_taken.contains(root);
        Self {
            operands,
            verdicts: tracker.for_module(&calls, &roots),
            tracker,
            exposed: calls.with_callees(module.functions().filter(is_exposed)),
            uncalled: roots.iter().copied().filter(is_uncalled).collect(),
        }
    }

    pub fn function(&self, index: usize) -> Function {
        self.operands[index].user.function()
    }

    pub fn describe(&self, index: usize, namer: &Namer) -> String {
        self.verdicts[index].answer.describe(self.operands[index], namer)
    }

    /// Fails on the first operand that has no single source.
    pub fn refuse_unresolved(&self, namer: &Namer) -> Result {
        let Some(index) = self.verdicts.iter().position(|verdict| !verdict.is_resolved) else {
            return Ok(());
        };
        Err(Error::at(
            self.operands[index].user,
            format!("no single source: {}", self.describe(index, namer)),
        ))
    }
}

fn queries(module: Module, options: &Options) -> Vec<Query> {
    let named: FxHashSet<Function> =
        options.callees.iter().filter_map(|name| module.function(name)).collect();
    let parameters: FxHashMap<Function, Vec<usize>> = (module.functions())
        .map(|function| (function, images::resource_parameters(function)))
        .filter(|(function, parameters)| {
            !parameters.is_empty()
                || named.contains(function)
                || !images::constant_parameters(*function).is_empty()
        })
        .collect();
    let callers: FxHashSet<Function> =
        parameters.keys().flat_map(|callee| callee.calls()).map(|call| call.function()).collect();

    let mut queries = Vec::new();
    for user in module.functions().filter(|function| callers.contains(function)).flat_map(Function::insts) {
        let Some((callee, known)) = user.callee().and_then(|callee| parameters.get_key_value(&callee)) else {
            continue;
        };
        let sizes = images::constant_parameters(*callee);
        let is_traced =
            |operand: &usize| known.contains(operand) || sizes.contains(operand) || named.contains(callee);
        for operand in (0..user.argument_count()).filter(is_traced) {
            let wanted = if known.contains(&operand) { Wanted::LowBytes } else { Wanted::Value };
            queries.push(Query { operand: Use { user, operand }, wanted });
        }
    }
    queries
}
