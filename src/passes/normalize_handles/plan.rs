//! Decides what each load, phi and select of handles becomes.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::constants;
use super::slots::{HandleSites, SlotId};
use crate::dialects::handles;
use crate::ir::{BlockId, Cfg, Inst, Namer, Opcode, Session, Tree, Value};
use crate::utils::handles::resources::{ResourceId, Resources};
use crate::utils::handles::sources::{Source, Sources};
use crate::utils::handles::web::{Flow, NodeId, Web};

/// What a node is over all its paths, as in constant propagation. Paths on which it is undefined do not count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lattice {
    Undefined,
    /// One value, which is available at the node, and the node that it comes from.
    One(Value, NodeId),
    /// Two nodes whose values differ, or one twice if its value is not available here.
    Many(NodeId, NodeId),
}

#[derive(Clone, Copy)]
pub enum Outcome {
    /// Nothing that stays needs the node.
    Unused,
    Undefined,
    /// Its uses get what this other node gives.
    Same(NodeId),
    /// A handle of this resource is made in its place.
    Remade(ResourceId),
    Stays,
}

pub struct Plan<'a> {
    pub cfg: &'a Cfg,
    dominators: &'a Tree<BlockId>,
    pub sites: &'a HandleSites,
    pub web: &'a Web,
    handle_of: IndexVec<NodeId, Lattice>,
    /// This and the next two tables are filled when the first handle must be made.
    pub sources: Option<Sources>,
    pub index_of: IndexVec<NodeId, Lattice>,
    /// Not [`Lattice::Undefined`] where a handle with a non-uniform index arrives.
    pub marked_index_of: IndexVec<NodeId, Lattice>,
    pub outcomes: IndexVec<NodeId, Outcome>,
    pub stays: IndexVec<SlotId, bool>,
}

impl<'a> Plan<'a> {
    pub fn new(
        session: &Session,
        cfg: &'a Cfg,
        dominators: &'a Tree<BlockId>,
        sites: &'a HandleSites,
        web: &'a Web,
    ) -> Self {
        let mut plan = Self {
            cfg,
            dominators,
            sites,
            web,
            handle_of: IndexVec::new(),
            sources: None,
            index_of: IndexVec::new(),
            marked_index_of: IndexVec::new(),
            outcomes: index_vec![Outcome::Unused; web.nodes.len()],
            stays: index_vec![false; sites.slots.len()],
        };
        plan.handle_of = plan.propagate(|id| match web.nodes[id].flow {
            Flow::Leaf(_) | Flow::Derived(_) => web.nodes[id].value(),
            _ => None,
        });
        let mut work: Vec<NodeId> = web.nodes.indices().filter(|&id| plan.has_outside_use(id)).collect();
        while let Some(id) = work.pop() {
            if let (Some(inst), Outcome::Unused) = (web.nodes[id].inst(), plan.outcomes[id]) {
                plan.outcomes[id] = plan.decide(session, id);
                plan.add_needed(id, inst, &mut work);
            }
        }
        plan
    }

    fn decide(&mut self, session: &Session, id: NodeId) -> Outcome {
        let node = &self.web.nodes[id];
        let is_replaced =
            |input: NodeId| matches!(self.web.nodes[input].flow, Flow::Load(_) | Flow::Merge(_));
        match (node.flow, self.handle_of[id]) {
            (Flow::Derived(_), _) => Outcome::Stays,
            (_, Lattice::Undefined) => Outcome::Undefined,
            (_, Lattice::One(_, leaf)) => Outcome::Same(leaf),
            // A load of what a phi, a select or another load gave needs no handle of its own.
            (Flow::Load(_), _) if is_replaced(node.inputs[0]) => Outcome::Same(node.inputs[0]),
            _ => self.only_resource(session, id).map_or(Outcome::Stays, Outcome::Remade),
        }
    }

    /// Adds the nodes that must have an outcome because this one has.
    fn add_needed(&mut self, id: NodeId, inst: Inst, work: &mut Vec<NodeId>) {
        match (self.outcomes[id], self.sites.accesses.get(&inst)) {
            (Outcome::Same(other), _) => work.push(other),
            (Outcome::Stays, None) => work.extend(&self.web.nodes[id].inputs),
            (Outcome::Stays, Some(access)) if !self.stays[access.slot] => {
                self.stays[access.slot] = true;
                let stores = &self.sites.slots[access.slot].stores;
                work.extend(stores.iter().filter_map(|store| self.web.find(store.operand(0))));
            }
            _ => {}
        }
    }

    fn has_outside_use(&self, id: NodeId) -> bool {
        let Some(inst) = self.web.nodes[id].inst() else { return false };
        inst.users().any(|user| match user.opcode() {
            Opcode::Phi | Opcode::Select => false,
            Opcode::Store => !self.sites.accesses.contains_key(&user),
            _ => self.web.find(user.value()).is_none_or(|user| self.web.nodes[user].inst().is_none()),
        })
    }

    /// Whether `value` is defined before the node on every path, so that the node holds its latest instance.
    fn is_available(&self, value: Value, node: NodeId) -> bool {
        let Some(definition) = value.as_inst() else { return true };
        let block = match self.web.nodes[node].flow {
            Flow::Join(block) => block,
            Flow::Merge(phi) if phi.is_phi() => phi.block(),
            Flow::Memory => return false,
            // The inputs of any other node come before it, and what those hold is available there.
            _ => return true,
        };
        let blocks = self.cfg.id(definition.block()).zip(self.cfg.id(block));
        blocks.is_some_and(|(from, to)| from != to && self.dominators.contains(from, to))
    }

    /// The least fixed point. `own` gives a node's value where that is not just what its inputs share.
    fn propagate(&self, own: impl Fn(NodeId) -> Option<Value>) -> IndexVec<NodeId, Lattice> {
        let mut values = index_vec![Lattice::Undefined; self.web.nodes.len()];
        let starts = self.web.nodes.indices().rev().filter_map(|id| Some((id, Lattice::One(own(id)?, id))));
        let mut work: Vec<(NodeId, Lattice)> = starts.collect();
        while let Some((id, arriving)) = work.pop() {
            values[id] = match (values[id], arriving) {
                (Lattice::Many(..), _) => continue,
                (Lattice::One(a, _), Lattice::One(b, _)) if a == b => continue,
                (Lattice::One(_, a), Lattice::One(_, b)) => Lattice::Many(a, b),
                (_, Lattice::One(value, leaf)) if !self.is_available(value, id) => Lattice::Many(leaf, leaf),
                _ => arriving,
            };
            work.extend(
                self.web.users[id]
                    .iter()
                    .filter(|&&user| own(user).is_none())
                    .map(|&user| (user, values[id])),
            );
        }
        values
    }

    fn only_resource(&mut self, session: &Session, id: NodeId) -> Option<ResourceId> {
        if self.sources.is_none() {
            let resources = Resources::new(session.module(), constants::trace(session, self.cfg.function()));
            let original =
                |value| constants::before_demotion(self.cfg, self.dominators, value).unwrap_or(value);
            let sources = Sources::find(self.web, resources, 1, original, |_, _| {});
            let index = |id: NodeId| match self.web.nodes[id].flow {
                Flow::Leaf(_) => sources.at[id][0].index,
                _ => None,
            };
            self.index_of = self.propagate(|id| Some(index(id)?.value));
            self.marked_index_of = self.propagate(|id| Some(index(id).filter(|it| it.is_non_uniform)?.value));
            self.sources = Some(sources);
        }
        let mut sources = self.sources.as_ref()?.of(id);
        if let (Some(Source::Bound(resource)), None) = (sources.next(), sources.next()) {
            Some(resource)
        } else {
            None
        }
    }

    /// Where handles meet that no one handle can stand for, once for each pair.
    pub fn conflicts(&self, session: &Session) -> Vec<(Inst, String)> {
        let Some(sources) = &self.sources else { return Vec::new() };
        let namer = Namer::for_diagnostics(session.module());
        let name = |leaf: NodeId| {
            let handle = namer.of(self.web.nodes[leaf].value().expect("a handle comes from a value"));
            let resource = match sources.of(leaf).next() {
                Some(Source::Bound(resource)) => handles::resource_name(sources.resources.example(resource)),
                _ => None,
            };
            resource.map_or(handle.clone(), |resource| format!("{handle} ({resource})"))
        };
        let mut seen = FxHashSet::default();
        let mut conflicts = Vec::new();
        for (id, node) in self.web.nodes.iter_enumerated() {
            let (Outcome::Stays, Some(inst), Lattice::Many(a, b)) =
                (self.outcomes[id], node.inst(), self.handle_of[id])
            else {
                continue;
            };
            let mut pair = match &sources.at[id][..] {
                [first, second] => {
                    [first, second].map(|it| self.web.find(it.handle).expect("it is in the web"))
                }
                _ => [a, b],
            };
            pair.sort();
            if !seen.insert(pair) {
                continue;
            }
            let message = if pair[0] == pair[1] {
                format!("handle {} cannot be made again where its paths meet", name(pair[0]))
            } else {
                format!("handles of different resources meet: {} and {}", name(pair[0]), name(pair[1]))
            };
            conflicts.push((inst.located(), message));
        }
        conflicts
    }
}
