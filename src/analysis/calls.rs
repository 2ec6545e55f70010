//! The call graph, of those calls whose callee's body is sure to be what runs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Function, Inst, Module, Opcode, Value, reachable};

/// The function whose body this call runs, if its arguments and result are that function's own.
pub fn followed_callee(inst: Inst) -> Option<Function> {
    if inst.opcode() != Opcode::Call {
        return None;
    }
    let callee = inst.called().as_function()?;
    (callee.is_final() && inst.inner_type() == Some(callee.signature())).then_some(callee)
}

type Edges = FxHashMap<Function, Vec<Function>>;

#[derive(Default)]
pub struct CallGraph {
    callers: Edges,
    callees: Edges,
    /// Functions that may also be called in other ways, as through a pointer.
    pub address_taken: FxHashSet<Function>,
}

impl CallGraph {
    pub fn new(module: Module) -> Self {
        let mut graph = Self::default();
        for callee in module.definitions() {
            let users = callee.value().users().into_iter();
            for user in users.filter(|&user| user.addressed_block().is_none() && !is_only_listed(user)) {
                let only_calls = |&call: &Inst| {
                    followed_callee(call) == Some(callee)
                        && call.arguments().all(|argument| argument != callee.value())
                };
                if let Some(caller) = user.as_inst().filter(only_calls).map(|call| call.function()) {
                    graph.add_call(caller, callee);
                } else {
                    graph.address_taken.insert(callee);
                }
            }
        }
        graph
    }

    /// Only the calls in what `root` reaches, and no taken addresses. Its cost does not depend on the rest of the module.
    pub fn below(root: Function) -> Self {
        let mut graph = Self::default();
        let mut work = vec![root];
        while let Some(caller) = work.pop() {
            for callee in caller.insts().filter_map(followed_callee) {
                if callee != root && !graph.has_callers(callee) {
                    work.push(callee);
                }
                graph.add_call(caller, callee);
            }
        }
        graph
    }

    fn add_call(&mut self, caller: Function, callee: Function) {
        self.callers.entry(callee).or_default().push(caller);
        self.callees.entry(caller).or_default().push(callee);
    }

    pub fn has_callers(&self, function: Function) -> bool {
        self.callers.contains_key(&function)
    }

    /// Whether anything but the function itself calls it.
    pub fn has_other_callers(&self, function: Function) -> bool {
        self.callers.get(&function).is_some_and(|callers| callers.iter().any(|&caller| caller != function))
    }

    /// What the roots reach, each function after those that it calls, and a set that has a function of every cycle.
    pub fn callees_first(
        &self,
        roots: impl IntoIterator<Item = Function>,
    ) -> (Vec<Function>, FxHashSet<Function>) {
        let mut order = Vec::new();
        let mut recursive = FxHashSet::default();
        let mut is_finished: FxHashMap<Function, bool> = FxHashMap::default();
        let mut work: Vec<(Function, bool)> = roots.into_iter().map(|root| (root, false)).collect();
        while let Some((function, has_visited_callees)) = work.pop() {
            match is_finished.get(&function) {
                _ if has_visited_callees => {
                    is_finished.insert(function, true);
                    order.push(function);
                }
                Some(false) => _ = recursive.insert(function),
                Some(true) => {}
                None => {
                    is_finished.insert(function, false);
                    work.push((function, true));
                    work.extend(
                        self.callees.get(&function).into_iter().flatten().map(|&callee| (callee, false)),
                    );
                }
            }
        }
        (order, recursive)
    }

    /// The given functions, and all that call them through any number of others.
    pub fn with_callers(&self, functions: impl IntoIterator<Item = Function>) -> FxHashSet<Function> {
        closure(&self.callers, functions)
    }

    /// The given functions, and all that they call through any number of others.
    pub fn with_callees(&self, functions: impl IntoIterator<Item = Function>) -> FxHashSet<Function> {
        closure(&self.callees, functions)
    }
}

/// Whether a constant is only in `@llvm.used` and its kin, from which nothing is called.
pub fn is_only_listed(user: Value) -> bool {
    user.final_users().all(|it| it.is_variable() && it.with_name(|name| name.starts_with(b"llvm.")))
}

fn closure(edges: &Edges, start: impl IntoIterator<Item = Function>) -> FxHashSet<Function> {
    reachable(start, |function| edges.get(&function).into_iter().flatten().copied()).collect()
}
