//! Decides what each load, phi and select of handles becomes.

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::slots::{HandleSites, SlotId};
use super::web::{NodeId, Shape, Web};
use crate::analysis::slots::copies_of_stored;
use crate::analysis::tracker::{Query, Tracker, Wanted};
use crate::ir::{BlockId, Cfg, Inst, Lists, Namer, Opcode, Session, Tree, Use, Value};
use crate::target::handles;
use crate::utils::resources::{self, Index, ResourceId, Resources};

/// What a node is over all its paths, as in constant propagation. Paths on which it is undefined do not count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lattice<T> {
    Undefined,
    One(T),
    /// It keeps two nodes that differ, or one twice if that one cannot be used here.
    Many(NodeId, NodeId),
}

#[derive(Clone, Copy)]
pub enum Outcome {
    /// Nothing that stays needs it.
    Unused,
    Undefined,
    /// Its uses get what this node gives.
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
    users: Lists<NodeId, NodeId>,
    /// Each with the leaf that it is, where that is at hand.
    handle_of: IndexVec<NodeId, Lattice<(Value, NodeId)>>,
    pub resources: Resources,
    /// Each with a leaf that has it. This and the next two are empty until a handle must be made.
    resource_of: IndexVec<NodeId, Lattice<(ResourceId, NodeId)>>,
    /// Each with a leaf that has it, where it is at hand.
    pub index_of: IndexVec<NodeId, Lattice<(Value, NodeId)>>,
    pub is_flagged: IndexVec<NodeId, bool>,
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
        let edges = web
            .nodes
            .iter_enumerated()
            .flat_map(|(id, node)| node.inputs.iter().map(move |&input| (input, id)));
        let mut plan = Self {
            cfg,
            dominators,
            sites,
            web,
            users: Lists::new(web.nodes.len(), edges),
            resources: Resources::new(session.module(), FxHashMap::default()),
            handle_of: IndexVec::new(),
            resource_of: IndexVec::new(),
            index_of: IndexVec::new(),
            is_flagged: IndexVec::new(),
            outcomes: index_vec![Outcome::Unused; web.nodes.len()],
            stays: index_vec![false; sites.slots.len()],
        };
        plan.decide(session);
        plan
    }

    fn decide(&mut self, session: &Session) {
        let web = self.web;
        self.handle_of = self.propagate(
            |id, _| match web.nodes[id].shape {
                Shape::Leaf(value) => Some(Lattice::One((value, id))),
                Shape::Derived(call) => Some(Lattice::One((call.value(), id))),
                _ => None,
            },
            |value, at| self.is_at_hand(value, at),
        );

        let mut work: Vec<NodeId> = web.nodes.indices().filter(|&id| self.has_outside_use(id)).collect();
        while let Some(id) = work.pop() {
            let inst = match (web.nodes[id].shape, self.outcomes[id]) {
                (Shape::Load(inst) | Shape::Merge(inst), Outcome::Unused) => inst,
                (Shape::Derived(_), Outcome::Unused) => {
                    self.outcomes[id] = Outcome::Stays;
                    work.extend(&web.nodes[id].inputs);
                    continue;
                }
                _ => continue,
            };
            self.outcomes[id] = match self.handle_of[id] {
                Lattice::Undefined => Outcome::Undefined,
                Lattice::One((_, leaf)) => Outcome::Same(leaf),
                // A load of what a phi, a select or another load gave needs no handle of its own.
                Lattice::Many(..) => match web.nodes[id].inputs[..] {
                    [input]
                        if inst.opcode() == Opcode::Load
                            && matches!(web.nodes[input].shape, Shape::Load(_) | Shape::Merge(_)) =>
                    {
                        Outcome::Same(input)
                    }
                    _ => self.resource(session, id).map_or(Outcome::Stays, Outcome::Remade),
                },
            };
            match (self.outcomes[id], self.sites.accesses.get(&inst)) {
                (Outcome::Same(other), _) => work.push(other),
                (Outcome::Stays, None) => work.extend(&web.nodes[id].inputs),
                (Outcome::Stays, Some(access)) if !std::mem::replace(&mut self.stays[access.slot], true) => {
                    work.extend(
                        self.sites.slots[access.slot]
                            .stores
                            .iter()
                            .filter_map(|store| web.find(store.operand(0))),
                    );
                }
                _ => {}
            }
        }
    }

    fn has_outside_use(&self, id: NodeId) -> bool {
        let (Shape::Load(inst) | Shape::Merge(inst) | Shape::Derived(inst)) = self.web.nodes[id].shape else {
            return false;
        };
        inst.value().uses().iter().any(|usage| match usage.user.opcode() {
            Opcode::Phi | Opcode::Select => false,
            Opcode::Store => !self.sites.accesses.contains_key(&usage.user),
            _ => self
                .web
                .find(usage.user.value())
                .is_none_or(|user| !matches!(self.web.nodes[user].shape, Shape::Derived(_))),
        })
    }

    /// Whether `value` is defined before the node on every path, so that the node holds its latest instance.
    fn is_at_hand(&self, value: Value, node: NodeId) -> bool {
        let (block, is_phi) = match self.web.nodes[node].shape {
            Shape::Join(block) => (Some(block), true),
            Shape::Merge(inst) => (self.cfg.id(inst.block()), inst.is_phi()),
            Shape::Table => (None, true),
            _ => return true,
        };
        // The inputs of a select come before it, and what those hold is at hand there.
        let defined = value.as_inst().map(|inst| self.cfg.id(inst.block()));
        !is_phi
            || defined.is_none_or(|defined| {
                defined.zip(block).is_some_and(|(a, b)| a != b && self.dominators.contains(a, b))
            })
    }

    /// The least fixed point. `own` gives a node's value where that is not just what its inputs share.
    fn propagate<T: Copy + PartialEq>(
        &self,
        mut own: impl FnMut(NodeId, Lattice<(T, NodeId)>) -> Option<Lattice<(T, NodeId)>>,
        is_usable: impl Fn(T, NodeId) -> bool,
    ) -> IndexVec<NodeId, Lattice<(T, NodeId)>> {
        let mut values = index_vec![Lattice::Undefined; self.web.nodes.len()];
        let mut work: Vec<(NodeId, Lattice<(T, NodeId)>)> =
            self.web.nodes.indices().rev().map(|id| (id, Lattice::Undefined)).collect();
        while let Some((id, arriving)) = work.pop() {
            let new = match (values[id], own(id, arriving).unwrap_or(arriving)) {
                (Lattice::Many(..), _) | (_, Lattice::Undefined) => continue,
                (Lattice::One((a, _)), Lattice::One((b, _))) if a == b => continue,
                (Lattice::One((_, a)), Lattice::One((_, b))) => Lattice::Many(a, b),
                (Lattice::Undefined, Lattice::One((value, leaf))) if !is_usable(value, id) => {
                    Lattice::Many(leaf, leaf)
                }
                (_, new) => new,
            };
            values[id] = new;
            work.extend(self.users[id].iter().map(|&user| (user, new)));
        }
        values
    }

    /// The one resource of a node, if a handle of it can be made there.
    fn resource(&mut self, session: &Session, id: NodeId) -> Option<ResourceId> {
        if self.resource_of.is_empty() {
            self.read_resources(session);
        }
        let Lattice::One((resource, _)) = self.resource_of[id] else { return None };
        self.resources.can_mark(resource).then_some(resource)
    }

    fn read_resources(&mut self, session: &Session) {
        let web = self.web;
        let mut resources = Resources::new(session.module(), self.trace_constants(session));
        let leaves: IndexVec<NodeId, Option<(ResourceId, Index)>> = web
            .nodes
            .iter()
            .map(|node| {
                if let Shape::Leaf(handle) = node.shape {
                    resources.of_leaf(handle, |value| self.before_demotion(value))
                } else {
                    None
                }
            })
            .collect();
        let one = |resource: Option<ResourceId>, id| {
            resource.map_or(Lattice::Many(id, id), |resource| Lattice::One((resource, id)))
        };
        self.resource_of = self.propagate(
            |id, arriving| match (web.nodes[id].shape, arriving) {
                (Shape::Leaf(_), _) => Some(one(leaves[id].map(|leaf| leaf.0), id)),
                (Shape::Derived(call), Lattice::One((inner, _))) => {
                    Some(one(resources.derive(call, inner), id))
                }
                _ => None,
            },
            |_, _| true,
        );
        self.index_of = self.propagate(
            |id, _| leaves[id].map(|leaf| Lattice::One((leaf.1.value, id))),
            |value, at| self.is_at_hand(value, at),
        );
        let flags = self.propagate(
            |id, _| leaves[id].filter(|leaf| leaf.1.is_non_uniform).map(|_| Lattice::One(((), id))),
            |_, _| true,
        );
        self.is_flagged = flags.into_iter().map(|flag| flag != Lattice::Undefined).collect();
        self.resources = resources;
    }

    /// What was stored, if the value is loaded from a slot that `reg2mem` may have made for it.
    fn before_demotion(&self, value: Value) -> Value {
        let stored = || {
            let load = value.as_inst().filter(|load| {
                load.opcode() == Opcode::Load && load.operand(0).opcode() == Some(Opcode::Alloca)
            })?;
            let store = load
                .operand(0)
                .uses()
                .into_iter()
                .find(|usage| usage.user.opcode() == Opcode::Store && usage.operand == 1)?
                .user;
            let (from, to) = self.cfg.id(store.block()).zip(self.cfg.id(load.block()))?;
            let comes_first = if from == to {
                std::iter::successors(Some(store), |inst| inst.next()).any(|inst| inst == load)
            } else {
                self.dominators.contains(from, to)
            };
            copies_of_stored(store).filter(|_| comes_first).map(|_| store.operand(0))
        };
        stored().unwrap_or(value)
    }

    /// Without optimization, a binding's constants reach its creation through slots of their own.
    fn trace_constants(&self, session: &Session) -> FxHashMap<Use, Value> {
        let calls = self.web.nodes.iter().filter_map(|node| match node.shape {
            Shape::Leaf(value) => value.as_inst(),
            Shape::Derived(call) => Some(call),
            _ => None,
        });
        let arguments = calls.flat_map(|call| {
            handles::creation(call)
                .into_iter()
                .flat_map(move |creation| resources::naming_arguments(call, creation))
        });
        let open: Vec<_> = arguments.filter(|usage| !usage.value().is_constant()).collect();
        let answers = Tracker::ask(
            session,
            self.cfg.function(),
            open.iter().map(|&operand| Query { operand, wanted: Wanted::Value }).collect(),
        );
        let constants =
            open.into_iter().zip(answers).filter_map(|(usage, answer)| Some((usage, answer.only()?.value)));
        constants.filter(|(usage, value)| value.is_constant() && value.ty() == usage.value().ty()).collect()
    }

    /// Where handles meet that no one handle can stand for, once for each pair.
    pub fn conflicts(&self, session: &Session) -> Vec<(Inst, String)> {
        let (namer, mut seen) = (Namer::for_diagnostics(session.module()), FxHashSet::default());
        let name = |leaf: NodeId| {
            let value = match self.web.nodes[leaf].shape {
                Shape::Leaf(value) => value,
                Shape::Derived(inst) | Shape::Load(inst) | Shape::Merge(inst) | Shape::Choice(inst, _) => {
                    inst.value()
                }
                Shape::Undefined | Shape::Join(_) | Shape::Table => {
                    unreachable!("only leaves have resources of their own")
                }
            };
            let known = if let Lattice::One((resource, _)) = self.resource_of[leaf] {
                handles::resource_name(self.resources.example(resource))
            } else {
                None
            };
            namer.of(value) + &known.map_or(String::new(), |name| format!(" ({name})"))
        };
        let mut conflicts = Vec::new();
        for (id, node) in
            self.web.nodes.iter_enumerated().filter(|(id, _)| matches!(self.outcomes[*id], Outcome::Stays))
        {
            let (Shape::Load(inst) | Shape::Merge(inst)) = node.shape else { continue };
            let (a, b) = match (self.resource_of[id], self.handle_of[id]) {
                (Lattice::Many(a, b), _) if a != b => (a, b),
                (_, Lattice::Many(a, b)) => (a, b),
                _ => continue,
            };
            if seen.insert((a.min(b), a.max(b))) {
                let message = match a == b {
                    true => format!("handle {} cannot be made again where its paths meet", name(a)),
                    false => format!(
                        "handles of different resources meet: {} and {}",
                        name(a.min(b)),
                        name(a.max(b))
                    ),
                };
                conflicts.push((inst.located(), message));
            }
        }
        conflicts
    }
}
