//! Follows the arguments through the plan in order, and adds a phi wherever the incoming edges disagree.
//!
//! The first walk gives each added node its outgoing arguments, and each block of the input a replacement for
//! each value that it receives or copies. The second fills in the phis that have a back edge, whose arguments are
//! known only after the first.

mod edges;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::parameters::{Kind, Parameter, Parameters, SELECTOR, Slot};
use super::selectors::Selectors;
use super::{
    Added, AddedId, LiveIns, Operand, Operands, Operation, Patch, Planner, Result, Ssa, ValueError, Values,
};
use crate::graph::BlockId;
use crate::plan::{Edge, NodeId, Plan, Role};

/// What one slot holds on an edge.
#[derive(Clone, Copy)]
struct Argument<V, T> {
    slot: Slot,
    ty: T,
    value: Operand<V>,
    /// The end of its live range: the position, in the placement, of the last destination that reads it.
    live_until: u32,
}

type ArgumentOf<S> = Argument<<S as Ssa>::Value, <S as Ssa>::Type>;

/// A phi that one slot may need at one node.
struct PhiCandidate<S: Ssa> {
    /// The slot, its type, and its live range over all edges.
    argument: ArgumentOf<S>,
    /// The slot's value on each incoming edge. `None` where the slot is dead.
    incoming: SmallVec<[Option<Operand<S::Value>>; 3]>,
}

struct Propagation<'a, S: Ssa> {
    planner: &'a Planner<'a, S>,
    plan: &'a Plan,
    ssa: &'a S,
    live_ins: &'a LiveIns<S>,
    parameters: &'a Parameters<S>,
    selectors: Selectors,
    values: Values<S>,
    /// The arguments that leave each added node, sorted by slot.
    live_outs: IndexVec<NodeId, SmallVec<[ArgumentOf<S>; 2]>>,
    /// What replaces a value in and under a block that receives or copies it.
    replacements: FxHashMap<(S::Value, BlockId), Operand<S::Value>>,
    /// The phis and selects added for each slot whose type forbids them.
    forbidden_phis: FxHashMap<Slot, Vec<AddedId>>,
    /// The added phis that replace a phi of the input.
    moved_phis: FxHashSet<AddedId>,
    /// Scratch space for `phi_candidates`: where each slot is in the list being built.
    candidate_indices: IndexVec<Slot, Option<usize>>,
}

pub fn propagate<S: Ssa>(planner: &Planner<S>, live_ins: &LiveIns<S>) -> Result<Values<S>, S> {
    let (plan, parameters) = (planner.plan, &Parameters::new(planner, live_ins));
    let mut propagation = Propagation {
        planner,
        plan,
        ssa: planner.ssa,
        live_ins,
        parameters,
        selectors: Selectors::new(planner.input, plan),
        values: Values {
            added: IndexVec::new(),
            patches: Vec::new(),
            rewritten: Vec::new(),
            moved: Vec::new(),
            aliases: live_ins.aliases.clone(),
            hoisted: planner.dominance.hoisted.clone(),
            unmarked: live_ins.unmarked.clone(),
            guards: Vec::new(),
            returned: None,
            spilled: false,
        },
        live_outs: index_vec![SmallVec::new(); plan.nodes.len()],
        replacements: FxHashMap::default(),
        forbidden_phis: FxHashMap::default(),
        moved_phis: FxHashSet::default(),
        candidate_indices: index_vec![None; parameters.slot_count],
    };
    for &node in &plan.order {
        match plan.nodes[node].role {
            Role::Block => {
                propagation.receive_live_ins(node, plan.nodes[node].near);
                propagation.copy_live_ins(node, plan.nodes[node].near);
            }
            Role::Exit => {}
            _ if plan.nodes[node].loop_header.is_some() => propagation.add_dispatch_phis(node)?,
            _ => propagation.pass_through(node)?,
        }
    }
    for &node in &plan.order {
        match plan.nodes[node].role {
            Role::Block | Role::Exit => propagation.bind_parameters(node),
            _ if plan.nodes[node].loop_header.is_some() => propagation.fill_dispatch_phis(node),
            _ => {}
        }
    }
    let patch = |&(usage, old, block)| Patch { usage, block, old, new: propagation.resolve(old, block) };
    propagation.values.patches = live_ins.uses.iter().map(patch).collect();
    mark_used(&mut propagation.values);
    propagation.refuse_forbidden_phis()?;
    Ok(propagation.values)
}

impl<S: Ssa> Propagation<'_, S> {
    /// What the block `user` must read for `value`.
    fn resolve(&self, value: S::Value, user: BlockId) -> Operand<S::Value> {
        let value = self.live_ins.unalias(value);
        if self.replacements.is_empty() {
            return Operand::Input(value);
        }
        let entry = self.planner.entry_for(value, user);
        entry
            .and_then(|entry| self.replacements.get(&(value, entry)).copied())
            .unwrap_or(Operand::Input(value))
    }

    fn undefined(&self, ty: S::Type) -> Operand<S::Value> {
        Operand::Input(self.ssa.undefined(ty))
    }

    fn add(
        &mut self,
        node: NodeId,
        ty: S::Type,
        operation: Operation<S::Value>,
        operands: Operands<S::Value>,
    ) -> AddedId {
        self.values.added.push(Added { node, ty, operation, operands, is_selector: false, is_used: false })
    }

    /// Adds a phi or a select that makes the new value of `argument`'s slot.
    fn add_for_slot(
        &mut self,
        argument: ArgumentOf<S>,
        node: NodeId,
        operation: Operation<S::Value>,
        operands: Operands<S::Value>,
    ) -> Operand<S::Value> {
        let id = self.add(node, argument.ty, operation, operands);
        self.values.added[id].is_selector = argument.slot == SELECTOR;
        if self.ssa.forbids_phi(argument.ty) {
            self.forbidden_phis.entry(argument.slot).or_default().push(id);
        }
        Operand::Added(id)
    }

    /// What an added node passes on in a slot.
    fn live_out(&self, node: NodeId, slot: Slot) -> Option<Operand<S::Value>> {
        let arguments = &self.live_outs[node];
        Some(arguments[arguments.binary_search_by_key(&slot, |argument| argument.slot).ok()?].value)
    }

    /// What an edge into a destination passes for one of its parameters.
    fn passed(
        &self,
        edge: Edge,
        destination: NodeId,
        parameter: Parameter<S::Value, S::Type>,
    ) -> Operand<S::Value> {
        let value = match self.plan.block_of(edge.from) {
            Some(from) => (self.parameters.argument(self.planner, parameter.kind, from, destination))
                .map(|value| self.resolve(value, from)),
            None => self.live_out(edge.from, parameter.slot),
        };
        value.unwrap_or_else(|| self.undefined(parameter.ty))
    }

    /// Finds the replacement for each value that a block receives, with a phi if the edges disagree.
    fn receive_live_ins(&mut self, node: NodeId, block: BlockId) {
        let plan = self.plan;
        for &parameter in &self.parameters.of[node] {
            let Kind::LiveIn(value) = parameter.kind else { continue };
            let mut operands: Operands<S::Value> =
                plan.entering(node).map(|edge| self.passed(edge, node, parameter)).collect();
            let mut replacement = operands[0];
            if operands.iter().any(|&operand| operand != replacement) {
                // On a back edge, which comes last, the phi is its own operand.
                replacement = Operand::Added(self.values.added.next_idx());
                operands.resize(plan.incoming[node].len(), replacement);
                self.add(node, parameter.ty, Operation::Phi, operands);
            }
            self.replacements.insert((value, block), replacement);
        }
    }

    /// Adds the copies that a block needs, each after the copies of its operands.
    fn copy_live_ins(&mut self, node: NodeId, block: BlockId) {
        let ssa = self.ssa;
        let mut work: Vec<S::Value> = self.live_ins.copied.get(&block).cloned().unwrap_or_default();
        while let Some(value) = work.pop() {
            if self.replacements.contains_key(&(value, block)) {
                continue;
            }
            let awaits_copy = |&operand: &S::Value| {
                self.planner.entry_for(operand, block) == Some(block)
                    && ssa.wants_copy(operand)
                    && !self.replacements.contains_key(&(operand, block))
            };
            if let Some(first) =
                ssa.operands(value).map(|operand| self.live_ins.unalias(operand)).find(awaits_copy)
            {
                work.extend([value, first]);
                continue;
            }
            let operands = ssa.operands(value).map(|operand| self.resolve(operand, block)).collect();
            let copy = self.add(node, ssa.type_of(value), Operation::Copy(value), operands);
            self.replacements.insert((value, block), Operand::Added(copy));
        }
    }

    /// Gives a destination's phis their new operands, or the one return its value.
    fn bind_parameters(&mut self, node: NodeId) {
        for &parameter in &self.parameters.of[node] {
            let passed = self.plan.incoming[node].iter().map(|&edge| self.passed(edge, node, parameter));
            match parameter.kind {
                Kind::LiveIn(_) => {}
                Kind::Returned => {
                    let Parameter { slot, ty, .. } = parameter;
                    let argument = Argument { slot, ty, value: self.undefined(ty), live_until: 0 };
                    let candidate = PhiCandidate { argument, incoming: passed.map(Some).collect() };
                    self.values.returned = Some(self.join(node, candidate).value);
                }
                Kind::Phi { phi, .. } => {
                    let operands: Operands<S::Value> = passed.collect();
                    match operands[..] {
                        // The phi would only rename an added one, so that takes its place.
                        [Operand::Added(id)]
                            if self.values.added[id].operation == Operation::Phi
                                && self.moved_phis.insert(id) =>
                        {
                            self.values.moved.push((phi, id));
                        }
                        _ => self.values.rewritten.push((phi, node, operands)),
                    }
                }
            }
        }
    }

    /// Joins the arguments of all edges into an added node.
    fn pass_through(&mut self, node: NodeId) -> Result<(), S> {
        for candidate in self.phi_candidates(node) {
            self.planner.spend(candidate.incoming.len())?;
            let argument = self.join(node, candidate);
            self.live_outs[node].push(argument);
        }
        self.plan_guard_branch(node);
        Ok(())
    }

    fn plan_guard_branch(&mut self, node: NodeId) {
        if self.plan.nodes[node].role == Role::Guard {
            let selector = self.live_out(node, SELECTOR).expect("every edge into a guard has a selector");
            self.values.guards.push(self.selectors.branch(self.planner.input, self.plan, node, selector));
        }
    }

    /// One value for a slot. No phi is needed if all edges agree on a value, and its definition also dominates
    /// the edges on which the slot is dead.
    fn join(&mut self, node: NodeId, candidate: PhiCandidate<S>) -> ArgumentOf<S> {
        let (argument, incoming) = (candidate.argument, &candidate.incoming);
        let first = incoming.iter().find_map(|&value| value).unwrap_or(argument.value);
        let definer = || match first {
            Operand::Input(value) => self.planner.dominance.definer(self.ssa, value).map(Plan::node_of),
            Operand::Added(id) => Some(self.values.added[id].node),
        };
        let is_available = || definer().is_none_or(|definer| self.planner.dominance.dominates(definer, node));
        if incoming.iter().flatten().all(|&value| value == first)
            && (!incoming.contains(&None) || is_available())
        {
            return Argument { value: first, ..argument };
        }
        let operands = self.phi_operands(&candidate);
        Argument { value: self.add_for_slot(argument, node, Operation::Phi, operands), ..argument }
    }

    fn phi_operands(&self, PhiCandidate { argument, incoming }: &PhiCandidate<S>) -> Operands<S::Value> {
        incoming.iter().map(|value| value.unwrap_or_else(|| self.undefined(argument.ty))).collect()
    }

    /// The header of an irreducible loop has a phi for every slot that one of its entries reads.
    fn add_dispatch_phis(&mut self, node: NodeId) -> Result<(), S> {
        let (plan, input) = (self.plan, self.planner.input);
        let unset = |slot, ty, live_until| Argument { slot, ty, value: self.undefined(ty), live_until };
        let mut arguments = vec![unset(SELECTOR, self.selectors.ty(self.ssa, node), u32::MAX)];
        let header = plan.nodes[node].loop_header.expect("it is a header");
        // Last entry first: of the arguments in one slot, the one with the longest live range is kept.
        for &entry in input.nest.loops[header.id].entries.iter().rev() {
            let destination = Plan::node_of(entry);
            let position = plan.link(plan.incoming[destination][0]).nearest;
            let parameters = self.parameters.of[destination].iter();
            arguments.extend(parameters.map(|parameter| unset(parameter.slot, parameter.ty, position)));
        }
        arguments.sort_by_key(|argument| argument.slot);
        arguments.dedup_by_key(|argument| argument.slot);
        let edges = plan.incoming[node].len();
        self.planner.spend(arguments.len() * edges)?;
        for argument in arguments {
            let value = self.add_for_slot(argument, node, Operation::Phi, smallvec![argument.value; edges]);
            self.live_outs[node].push(Argument { value, ..argument });
        }
        self.plan_guard_branch(node);
        Ok(())
    }

    fn fill_dispatch_phis(&mut self, node: NodeId) {
        for candidate in self.phi_candidates(node) {
            if let Some(Operand::Added(phi)) = self.live_out(node, candidate.argument.slot) {
                self.values.added[phi].operands = self.phi_operands(&candidate);
            }
        }
    }

    /// A phi of a forbidden type that the input already has may move to an added block, but may not become two.
    fn refuse_forbidden_phis(&self) -> Result<(), S> {
        let is_new = |id: &AddedId| self.values.added[*id].is_used && !self.moved_phis.contains(id);
        let needs_new = |slot| self.forbidden_phis.get(slot).is_some_and(|phis| phis.iter().any(is_new));
        let mut parameters = self.plan.order.iter().flat_map(|&node| &self.parameters.of[node]);
        match parameters.find(|parameter| needs_new(&parameter.slot)).map(|parameter| parameter.kind) {
            None => Ok(()),
            Some(Kind::Phi { phi, .. }) => Err(ValueError::SecondPhi { phi }),
            Some(Kind::Returned) => Err(ValueError::ReturnNeedsPhi),
            Some(Kind::LiveIn(_)) => unreachable!("a value of a forbidden type wants a copy"),
        }
    }
}

/// Live ranges are approximate, so some added instructions have no reader. This marks those that have one.
fn mark_used<S: Ssa>(values: &mut Values<S>) {
    let mut work: Vec<Operand<S::Value>> = values.returned.into_iter().collect();
    work.extend(values.patches.iter().map(|patch| patch.new));
    work.extend(values.rewritten.iter().flat_map(|(_, _, operands)| operands));
    work.extend(values.moved.iter().map(|&(_, id)| Operand::Added(id)));
    work.extend(values.guards.iter().map(|guard| guard.condition.operand()));
    while let Some(operand) = work.pop() {
        if let Operand::Added(id) = operand
            && !std::mem::replace(&mut values.added[id].is_used, true)
        {
            work.extend(&values.added[id].operands);
        }
    }
}
