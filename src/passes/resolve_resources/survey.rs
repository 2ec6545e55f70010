//! Finds the operands to trace, and asks the tracker about them.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use crate::analysis::calls::CallGraph;
use crate::analysis::tracker::{Answer, Query, Tracker, Verdict, Wanted};
use crate::ir::{Function, Module, Namer, Session, Use, Value};
use crate::target::{images, kernels};

pub struct Survey<'s> {
    /// In the module's order.
    pub operands: Vec<Use>,
    pub verdicts: Vec<Verdict>,
    pub tracker: Tracker<'s>,
    /// Functions that another module may reach with other arguments than this one passes.
    pub exposed: FxHashSet<Function>,
    /// Kernels and the like that nothing in the module calls.
    pub tops: FxHashSet<Function>,
    namer: Namer,
    names: RefCell<FxHashMap<Value, String>>,
}

impl<'s> Survey<'s> {
    pub fn new(session: &'s Session, options: &Options) -> Self {
        let module = session.module();
        let queries = queries(module, options);
        let operands = queries.iter().map(|query| query.operand).collect();
        let calls = if queries.is_empty() { CallGraph::default() } else { CallGraph::new(module) };
        let roots = if queries.is_empty() { FxHashSet::default() } else { roots(module, &calls) };
        let mut tracker = Tracker::new(session, queries);
        let is_exposed = |function: &Function| {
            function.is_exported() && calls.has_callers(*function) && !roots.contains(function)
        };
        Self {
            operands,
            verdicts: tracker.for_module(&calls, &roots),
            tracker,
            exposed: calls.with_callees(module.functions().filter(is_exposed)),
            tops: roots
                .iter()
                .copied()
                .filter(|&root| !calls.has_callers(root) && !calls.address_taken.contains(&root))
                .collect(),
            namer: Namer::for_diagnostics(module),
            names: RefCell::default(),
        }
    }

    /// Names values as the IR does from now on.
    pub fn with_ir_names(self, module: Module) -> Self {
        Self { namer: Namer::new(module), names: RefCell::default(), ..self }
    }

    pub fn function(&self, index: usize) -> Function {
        self.operands[index].user.block().function()
    }

    /// Cached, because the namer numbers a function anew whenever it turns to another.
    pub fn name(&self, value: Value) -> String {
        self.names.borrow_mut().entry(value).or_insert_with(|| self.namer.of(value)).clone()
    }

    pub fn describe(&self, index: usize) -> String {
        let Use { user, operand } = self.operands[index];
        let callee = user.callee().map_or(user.called(), Function::value);
        let answer = match &self.verdicts[index].answer {
            Answer::Unknown(reason) => format!("unknown: {}", reason.describe(&self.namer)),
            Answer::Sources(sources) => {
                let mut seen = FxHashSet::default();
                let meanings =
                    sources.iter().map(|source| source.meaning).filter(|&meaning| seen.insert(meaning));
                let name =
                    |meaning: Value| match meaning.owner().filter(|&owner| owner != self.function(index)) {
                        Some(owner) => format!("{}:{}", self.name(owner.value()), self.name(meaning)),
                        None => self.name(meaning),
                    };
                let names: Vec<String> = meanings.map(name).collect();
                format!("{}{}", if names.len() > 1 { "one of " } else { "" }, names.join(", "))
            }
        };
        format!("{} operand {operand} = {answer}", self.name(callee))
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
        parameters.keys().flat_map(|callee| callee.calls()).map(|call| call.block().function()).collect();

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

/// The functions whose arguments are sources: kernels, and whatever no other root reaches.
fn roots(module: Module, calls: &CallGraph) -> FxHashSet<Function> {
    let defined = || module.functions().filter(|function| function.is_defined());
    let mut roots = kernels::marked(module);
    roots.extend(
        defined().filter(|function| {
            !calls.has_other_callers(*function) && !calls.address_taken.contains(function)
        }),
    );
    let reached = calls.with_callees(roots.iter().chain(&calls.address_taken).copied());
    roots.extend(defined().filter(|function| !reached.contains(function)));
    roots
}
