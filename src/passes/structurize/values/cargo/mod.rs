//! Follows the cargo through the planned graph in order, and plans a phi wherever it differs.

mod loading;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::parameters::{Kind, Parameter, Parameters, SELECTOR, Slot};
use super::{Failure, Needs, Planner, Selectors, Source, Step, StepId, StepKind, Values};
use crate::ir::{BlockId, Error, Inst, Type, Value};
use crate::passes::structurize::plan::{Edge, NodeId, Plan, Role};

#[derive(Clone, Copy)]
struct Item {
    slot: Slot,
    ty: Type,
    source: Source,
    /// The position of the last unit that some lane takes this item to.
    until: u32,
}

/// One slot at one node, and what each incoming edge has in it.
struct Column {
    item: Item,
    entries: SmallVec<[Option<Source>; 3]>,
}

struct Shipment<'a> {
    planner: &'a Planner<'a>,
    plan: &'a Plan,
    needs: &'a Needs,
    parameters: &'a Parameters,
    values: Values,
    /// What each added node holds, by slot.
    held: IndexVec<NodeId, SmallVec<[Item; 2]>>,
    /// What stands for a value in and under a block that its definition no longer dominates.
    stand_ins: FxHashMap<(Value, BlockId), Source>,
    /// The added phis of each restricted slot.
    restricted_phis: FxHashMap<Slot, Vec<StepId>>,
    /// Scratch space: where each slot is in the list being built.
    places: IndexVec<Slot, Option<usize>>,
}

pub fn ship(planner: &Planner, needs: &Needs) -> Result<Values, Failure> {
    let (plan, parameters) = (planner.plan, &Parameters::new(planner, needs));
    let mut shipment = Shipment {
        planner,
        plan,
        needs,
        parameters,
        values: Values {
            selectors: Selectors::new(planner.input, plan),
            aliases: needs.aliases.clone(),
            hoisted: planner.dominance.hoisted.clone(),
            unmarked: needs.unmarked.clone(),
            ..Values::default()
        },
        held: index_vec![SmallVec::new(); plan.nodes.len()],
        stand_ins: FxHashMap::default(),
        restricted_phis: FxHashMap::default(),
        places: index_vec![None; parameters.slot_count],
    };
    for &node in &plan.order {
        match plan.nodes[node].role {
            Role::Block => shipment.arrive(node, plan.nodes[node].near),
            Role::Exit => {}
            _ if plan.nodes[node].heads.is_some() => shipment.open_dispatch(node)?,
            _ => shipment.pass_through(node)?,
        }
    }
    // What comes round a back edge is known only now.
    let mut taken_over = FxHashSet::default();
    for &node in &plan.order {
        match plan.nodes[node].role {
            Role::Block | Role::Exit => shipment.unload(node, &mut taken_over),
            _ if plan.nodes[node].heads.is_some() => shipment.close_dispatch(node),
            _ => {}
        }
    }
    shipment.values.patches =
        needs.uses.iter().map(|&(usage, value, user)| (usage, shipment.resolve(value, user))).collect();
    mark_used(&mut shipment.values);
    shipment.refuse_restricted_phis(&taken_over)?;
    Ok(shipment.values)
}

impl Shipment<'_> {
    fn resolve(&self, value: Value, user: BlockId) -> Source {
        let value = self.needs.unalias(value);
        if self.stand_ins.is_empty() {
            return Source::Ir(value);
        }
        let entry = self.planner.dominance.entry_for(value, user);
        entry.and_then(|entry| self.stand_ins.get(&(value, entry)).copied()).unwrap_or(Source::Ir(value))
    }

    fn add_step(
        &mut self,
        node: NodeId,
        ty: Type,
        kind: StepKind,
        operands: SmallVec<[Source; 3]>,
    ) -> StepId {
        self.values.steps.push(Step { node, ty, kind, is_selector: false, operands, is_used: false })
    }

    /// A step that makes what `item`'s slot holds.
    fn add_step_for(
        &mut self,
        item: Item,
        node: NodeId,
        kind: StepKind,
        operands: SmallVec<[Source; 3]>,
    ) -> Source {
        let step = self.add_step(node, item.ty, kind, operands);
        self.values.steps[step].is_selector = item.slot == SELECTOR;
        if self.planner.restrictions.of(item.ty).is_some() {
            self.restricted_phis.entry(item.slot).or_default().push(step);
        }
        Source::Step(step)
    }

    /// What an edge into a goal brings for one of its parameters.
    fn delivered(&self, edge: Edge, goal: NodeId, parameter: Parameter) -> Source {
        let source = match self.plan.block_of(edge.from) {
            Some(from) => self
                .parameters
                .argument(self.planner, parameter, from, goal)
                .map(|value| self.resolve(value, from)),
            None => {
                let held = &self.held[edge.from];
                held.binary_search_by_key(&parameter.slot, |item| item.slot)
                    .ok()
                    .map(|index| held[index].source)
            }
        };
        source.unwrap_or_else(|| Source::Ir(parameter.ty.filler()))
    }

    /// Makes the stand-ins of a block of the input.
    fn arrive(&mut self, node: NodeId, block: BlockId) {
        let plan = self.plan;
        for &parameter in &self.parameters.of[node] {
            let Kind::Carried(value) = parameter.kind else { continue };
            let mut entries: SmallVec<[Source; 3]> =
                plan.entering(node).map(|edge| self.delivered(edge, node, parameter)).collect();
            let mut source = entries[0];
            if entries.iter().any(|&entry| entry != source) {
                source = Source::Step(self.values.steps.next_idx());
                entries.resize(plan.incoming[node].len(), source);
                self.add_step(node, parameter.ty, StepKind::Phi, entries);
            }
            self.stand_ins.insert((value, block), source);
        }

        let mut work: Vec<Inst> = self.needs.copied.get(&block).cloned().unwrap_or_default();
        while let Some(inst) = work.pop() {
            if self.stand_ins.contains_key(&(inst.value(), block)) {
                continue;
            }
            let is_due_here = |&operand: &Inst| {
                self.planner.dominance.entry_for(operand.value(), block) == Some(block)
                    && self.planner.restrictions.wants_copy(operand)
                    && !self.stand_ins.contains_key(&(operand.value(), block))
            };
            if let Some(first) =
                inst.operands().filter_map(|operand| self.needs.unalias(operand).as_inst()).find(is_due_here)
            {
                work.extend([inst, first]);
                continue;
            }
            let operands = inst.operands().map(|operand| self.resolve(operand, block)).collect();
            let step = self.add_step(node, inst.ty(), StepKind::Copy(inst), operands);
            self.stand_ins.insert((inst.value(), block), Source::Step(step));
        }
    }

    /// Gives a goal's phis their new operands.
    fn unload(&mut self, node: NodeId, taken_over: &mut FxHashSet<StepId>) {
        for &parameter in &self.parameters.of[node] {
            let entries = self.plan.incoming[node].iter().map(|&edge| self.delivered(edge, node, parameter));
            match parameter.kind {
                Kind::Carried(_) => {}
                Kind::Returned => {
                    let item = Item {
                        slot: parameter.slot,
                        ty: parameter.ty,
                        source: Source::Ir(parameter.ty.filler()),
                        until: 0,
                    };
                    let column = Column { item, entries: entries.map(Some).collect() };
                    self.values.returned = Some(self.merge(node, column).source);
                }
                Kind::Phi(phi, _) => {
                    let entries: SmallVec<[Source; 3]> = entries.collect();
                    match entries[..] {
                        [Source::Step(step)]
                            if self.values.steps[step].kind == StepKind::Phi && taken_over.insert(step) =>
                        {
                            self.values.moved.push((phi, step));
                        }
                        _ => self.values.rewritten.push((phi, node, entries)),
                    }
                }
            }
        }
    }

    fn pass_through(&mut self, node: NodeId) -> Result<(), Failure> {
        for column in self.columns(node) {
            self.planner.spend(column.entries.len())?;
            let item = self.merge(node, column);
            self.held[node].push(item);
        }
        self.note_selector(node);
        Ok(())
    }

    fn note_selector(&mut self, node: NodeId) {
        if self.plan.nodes[node].role == Role::Guard {
            self.values.tested.push((node, self.held[node][0].source));
        }
    }

    /// One value serves if it is the only one, and is available also on the edges that have none.
    fn merge(&mut self, node: NodeId, Column { item, entries }: Column) -> Item {
        let first = entries.iter().find_map(|&entry| entry).unwrap_or(item.source);
        let definer = || match first {
            Source::Ir(value) => self.planner.dominance.definer(value).map(Plan::node_of),
            Source::Step(step) => Some(self.values.steps[step].node),
        };
        let is_available = || definer().is_none_or(|definer| self.planner.dominance.dominates(definer, node));
        if entries.iter().flatten().all(|&entry| entry == first)
            && (!entries.contains(&None) || is_available())
        {
            return Item { source: first, ..item };
        }
        Item { source: self.add_step_for(item, node, StepKind::Phi, filled(&entries, item.ty)), ..item }
    }

    /// The header of an irreducible loop has a phi for every slot that one of its entries reads.
    fn open_dispatch(&mut self, node: NodeId) -> Result<(), Failure> {
        let (plan, input) = (self.plan, self.planner.input);
        let ty = self.values.selectors.ty(input.session.module(), node);
        let mut items = vec![Item { slot: SELECTOR, ty, source: Source::Ir(ty.filler()), until: u32::MAX }];
        for &entry in
            input.nest.loops[plan.nodes[node].heads.expect("it is a header").id].entries.iter().rev()
        {
            let goal = Plan::node_of(entry);
            let until = plan.link(plan.incoming[goal][0]).nearest;
            let wanted = self.parameters.of[goal].iter();
            items.extend(wanted.map(|&Parameter { slot, ty, .. }| Item {
                slot,
                ty,
                source: Source::Ir(ty.filler()),
                until,
            }));
        }
        items.sort_by_key(|item| item.slot);
        items.dedup_by_key(|item| item.slot);
        self.planner.spend(items.len() * plan.incoming[node].len())?;
        for item in items {
            let source = self.add_step_for(
                item,
                node,
                StepKind::Phi,
                smallvec![item.source; plan.incoming[node].len()],
            );
            self.held[node].push(Item { source, ..item });
        }
        self.note_selector(node);
        Ok(())
    }

    fn close_dispatch(&mut self, node: NodeId) {
        for Column { item, entries } in self.columns(node) {
            let held = &self.held[node];
            if let Ok(index) = held.binary_search_by_key(&item.slot, |held| held.slot)
                && let Source::Step(phi) = held[index].source
            {
                self.values.steps[phi].operands = filled(&entries, item.ty);
            }
        }
    }

    /// A restricted phi of the input may move to an added block, but may not become two.
    fn refuse_restricted_phis(&self, taken_over: &FxHashSet<StepId>) -> Result<(), Failure> {
        let is_new = |step: &StepId| self.values.steps[*step].is_used && !taken_over.contains(step);
        let mut parameters = self.plan.order.iter().flat_map(|&node| &self.parameters.of[node]);
        let needs_new = |slot| self.restricted_phis.get(slot).is_some_and(|steps| steps.iter().any(is_new));
        let Some(parameter) = parameters.find(|parameter| needs_new(&parameter.slot)) else { return Ok(()) };
        let (input, kind) =
            (self.planner.input, self.planner.restrictions.of(parameter.ty).unwrap_or("value"));
        Err(Failure::Refused(match parameter.kind {
            Kind::Phi(phi, _) => Error::at(
                phi,
                format!(
                    "{kind} {} is a phi of different values, and would need a second one",
                    input.session.name_of(phi)
                ),
            ),
            _ => Error::at(
                input.cfg.function(),
                format!("one return would need a phi of the {kind} that it returns"),
            ),
        }))
    }
}

fn filled(entries: &[Option<Source>], ty: Type) -> SmallVec<[Source; 3]> {
    entries.iter().map(|entry| entry.unwrap_or_else(|| Source::Ir(ty.filler()))).collect()
}

/// Cargo that rides along with lanes that do not need it makes steps that nothing uses.
fn mark_used(values: &mut Values) {
    let mut work: Vec<Source> = values.returned.into_iter().collect();
    work.extend(values.patches.iter().map(|patch| patch.1));
    work.extend(values.rewritten.iter().flat_map(|phi| &phi.2));
    work.extend(values.moved.iter().map(|phi| Source::Step(phi.1)));
    work.extend(values.tested.iter().map(|guard| guard.1));
    while let Some(source) = work.pop() {
        if let Source::Step(step) = source
            && !std::mem::replace(&mut values.steps[step].is_used, true)
        {
            work.extend(&values.steps[step].operands);
        }
    }
}
