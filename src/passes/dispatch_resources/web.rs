//! Which resources each phi, select and load can give.
//!
//! The *web* has a node for each of those, for each class of variables, and for each value that flows into them.
//! A *family* is a connected part of it. It numbers its resources, and is either encoded as a whole or left alone.

use std::cell::LazyCell;

use index_vec::{IndexVec, define_index_type};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::accesses::{Accesses, inputs, unwrapped};
use super::variables::Variables;
use crate::ir::{Cfg, Function, Inst, Kind, Opcode, Result, Session, Type, Value};
use crate::target::handles::{self, is_handle};
use crate::target::images;
use crate::utils::resources::{Index, ResourceId, Resources};

/// A longer chain of annotations or casts is not looked through.
const MAX_CHAIN: usize = 8;

define_index_type! {
    pub struct NodeId = u32;
}

/// One resource that a choice can give, and how to name it again in a case.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    /// It is created from its binding, at any index.
    Bound(ResourceId),
    /// This instruction is copied. It depends on nothing but constants and arguments.
    Copied(Inst),
    /// This value is used, which must be at hand there.
    Fixed(Value),
}

#[derive(Clone, Copy)]
pub enum Shape {
    Undefined,
    Leaf(Source, Option<Index>),
    /// A phi or a select.
    Merge(Inst),
    /// One of DXIL's handles and the pointer inside it have one code.
    Alias,
    /// A call that derives a handle from a choice.
    Derived(Inst),
    Load(Inst),
    /// A class of variables.
    Memory(usize),
}

pub struct Node {
    pub value: Value,
    pub shape: Shape,
    pub inputs: SmallVec<[NodeId; 2]>,
    /// In the order in which they were found.
    pub sources: Vec<Source>,
    pub family: usize,
}

#[derive(Default)]
pub struct Family {
    /// The number of each source, and its index unless that varies.
    pub numbers: FxHashMap<Source, (u32, Option<Value>)>,
    /// Whether a code holds an index too, above the number.
    pub has_index: bool,
    problem: Option<(Inst, &'static str)>,
}

pub struct Web {
    pub nodes: IndexVec<NodeId, Node>,
    pub families: Vec<Family>,
    pub resources: Resources,
    /// What each derivation makes of each source.
    pub derived: FxHashMap<(NodeId, Source), Source>,
    ids: FxHashMap<Value, NodeId>,
    /// The first instruction that was seen to compute each thing from its operands.
    copied: FxHashMap<(Type, Vec<Value>), Inst>,
}

impl Web {
    pub fn new(
        session: &Session,
        cfgs: &[Cfg],
        accesses: &Accesses,
        variables: &Variables,
        limit: usize,
    ) -> Result<Self> {
        let mut web = Self {
            nodes: IndexVec::new(),
            families: Vec::new(),
            resources: Resources::new(session.module(), FxHashMap::default()),
            derived: FxHashMap::default(),
            ids: FxHashMap::default(),
            copied: FxHashMap::default(),
        };
        let cfgs: FxHashMap<Function, &Cfg> = {
            let is_merge = |inst: &Inst| {
                (matches!(inst.opcode(), Opcode::Phi | Opcode::Select) && is_handle(inst.ty()))
                    || (unwrapped(*inst).is_some() && is_choice(inst.value(), variables))
            };
            let merges = cfgs.iter().flat_map(Cfg::insts).map(|(_, inst)| inst).filter(is_merge);
            let loads = variables.classes.iter().flat_map(|class| &class.loads).copied();
            let roots = accesses
                .list
                .iter()
                .flat_map(|(_, roots)| roots)
                .copied()
                .filter(|&root| is_choice(root, variables));
            let stored = variables.classes.iter().map(|class| class.variables[0]);
            merges
                .chain(loads)
                .map(Inst::value)
                .chain(roots)
                .chain(stored)
                .for_each(|value| _ = web.node_of(value, variables));
            cfgs.iter().map(|cfg| (cfg.function(), cfg)).collect()
        };
        web.connect(&cfgs, variables);
        let users = web.find_families();
        web.propagate(&users, limit)?;
        web.check_memory(accesses, variables, &users);
        web.check_fixed_sources(session, &cfgs, accesses);
        Ok(web)
    }

    /// The node of a value, if it is a choice that gets a code.
    pub fn choice(&self, value: Value) -> Option<NodeId> {
        self.ids.get(&value).copied().filter(|&id| self.is_encoded(id))
    }

    pub fn encoded(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.indices().filter(|&id| self.is_encoded(id))
    }

    fn is_encoded(&self, id: NodeId) -> bool {
        !matches!(self.nodes[id].shape, Shape::Leaf(..) | Shape::Undefined)
            && self.family(id).problem.is_none()
    }

    pub fn family(&self, id: NodeId) -> &Family {
        &self.families[self.nodes[id].family]
    }

    pub fn problems(&self) -> impl Iterator<Item = (Inst, &'static str)> {
        self.families.iter().filter_map(|family| family.problem)
    }

    fn refuse(&mut self, id: NodeId, place: Inst, problem: &'static str) {
        self.families[self.nodes[id].family].problem.get_or_insert((place, problem));
    }

    fn node_of(&mut self, value: Value, variables: &Variables) -> NodeId {
        if let Some(&known) = self.ids.get(&value) {
            return known;
        }
        let shape = match value.as_inst() {
            _ if value.kind() == Kind::Undefined => Shape::Undefined,
            _ if variables.class_of_first.contains_key(&value) => {
                Shape::Memory(variables.class_of_first[&value])
            }
            Some(inst) if is_choice(value, variables) => match inst.opcode() {
                Opcode::Phi | Opcode::Select => Shape::Merge(inst),
                Opcode::Load => Shape::Load(inst),
                Opcode::Call => Shape::Derived(inst),
                _ => Shape::Alias,
            },
            Some(inst) if unwrapped(inst).is_some() => Shape::Alias,
            _ => self.leaf(value),
        };
        let id =
            self.nodes.push(Node { value, shape, inputs: SmallVec::new(), sources: Vec::new(), family: 0 });
        self.ids.insert(value, id);
        id
    }

    fn leaf(&mut self, value: Value) -> Shape {
        let chain: SmallVec<[Value; 2]> = derivation(value).collect();
        let (&innermost, derived) = chain.split_last().expect("the value comes first");
        let bound = self.resources.of_leaf(innermost, |value| value).and_then(|(resource, index)| {
            let mut calls = derived.iter().rev().filter_map(|call| call.as_inst());
            Some((calls.try_fold(resource, |inner, call| self.resources.derive(call, inner))?, index))
        });
        match (bound.filter(|&(resource, _)| self.resources.can_mark(resource)), value.as_inst()) {
            (Some((resource, index)), _) => Shape::Leaf(Source::Bound(resource), Some(index)),
            (None, Some(inst)) if can_copy(value, MAX_CHAIN) => {
                let key = (inst.ty(), inst.operands().collect());
                Shape::Leaf(Source::Copied(*self.copied.entry(key).or_insert(inst)), None)
            }
            _ => Shape::Leaf(Source::Fixed(value), None),
        }
    }

    /// Gives each node its inputs, which makes further nodes.
    fn connect(&mut self, cfgs: &FxHashMap<Function, &Cfg>, variables: &Variables) {
        let is_live =
            |inst: Inst| cfgs.get(&inst.block().function()).is_none_or(|cfg| cfg.id(inst.block()).is_some());
        let mut id = NodeId::new(0);
        while let Some(node) = self.nodes.get(id) {
            let values: Vec<Value> = match node.shape {
                Shape::Undefined | Shape::Leaf(..) => Vec::new(),
                Shape::Load(load) => vec![variables.classes[variables.class_of[&load]].variables[0]],
                Shape::Memory(class) => {
                    let stored = |store: &Inst| {
                        if is_live(*store) { store.operand(0) } else { store.operand(0).ty().undef() }
                    };
                    variables.classes[class].stores.iter().map(stored).collect()
                }
                Shape::Merge(phi) if phi.is_phi() => phi
                    .incoming()
                    .map(|(value, from)| if is_live(from.terminator()) { value } else { value.ty().undef() })
                    .collect(),
                Shape::Merge(_) | Shape::Alias | Shape::Derived(_) => inputs(node.value).into_vec(),
            };
            self.nodes[id].inputs = values.into_iter().map(|value| self.node_of(value, variables)).collect();
            id += 1;
        }
    }

    /// Gives the users of each node.
    fn find_families(&mut self) -> IndexVec<NodeId, Vec<NodeId>> {
        let mut users: IndexVec<NodeId, Vec<NodeId>> = self.nodes.iter().map(|_| Vec::new()).collect();
        for (id, node) in self.nodes.iter_enumerated() {
            node.inputs.iter().for_each(|&input| users[input].push(id));
        }
        // A leaf may be in many families: each builds its code anew.
        let mut seen: FxHashSet<NodeId> = self
            .nodes
            .indices()
            .filter(|&id| matches!(self.nodes[id].shape, Shape::Leaf(..) | Shape::Undefined))
            .collect();
        self.families.push(Family::default());
        for first in self.nodes.indices() {
            let mut work = Vec::from_iter(seen.insert(first).then_some(first));
            self.families.extend(work.iter().map(|_| Family::default()));
            while let Some(id) = work.pop() {
                self.nodes[id].family = self.families.len() - 1;
                work.extend(
                    self.nodes[id].inputs.iter().chain(&users[id]).filter(|&&next| seen.insert(next)),
                );
            }
        }
        users
    }

    fn propagate(&mut self, users: &IndexVec<NodeId, Vec<NodeId>>, limit: usize) -> Result {
        let (mut work, mut seen) = (Vec::new(), FxHashSet::default());
        for (id, node) in self.nodes.iter_enumerated().rev() {
            if let Shape::Leaf(source, index) = node.shape {
                let index = index.map(|index| index.value);
                work.extend(users[id].iter().map(|&user| (user, source, index, node.value.ty())));
            }
        }
        while let Some((id, mut source, index, mut ty)) = work.pop() {
            match self.nodes[id].shape {
                Shape::Load(load) if is_handle(load.ty()) && load.ty() != ty => continue,
                Shape::Load(load) if load.ty().is_pointer() && !ty.is_struct() => continue,
                Shape::Derived(call) => {
                    let outer = if let Source::Bound(inner) = source {
                        self.resources.derive(call, inner)
                    } else {
                        None
                    };
                    let Some(outer) = outer else {
                        self.refuse(id, call, "it is derived from a handle that cannot be created again");
                        continue;
                    };
                    self.derived.insert((id, source), Source::Bound(outer));
                    (source, ty) = (Source::Bound(outer), call.ty());
                }
                _ => {}
            }
            let family = &mut self.families[self.nodes[id].family];
            let count = family.numbers.len() as u32;
            let (_, known) = family.numbers.entry(source).or_insert((count, index));
            if *known != index || index.is_some_and(|index| !index.is_constant()) {
                (*known, family.has_index) = (None, true);
            }
            if seen.insert((id, source)) {
                self.nodes[id].sources.push(source);
                work.extend(users[id].iter().map(|&user| (user, source, index, ty)));
            }
            if let Some(place) =
                self.nodes[id].value.as_inst().filter(|_| self.nodes[id].sources.len() > limit)
            {
                return Err(super::too_many(place, limit));
            }
        }
        // An index that was found to vary only later must vary in what is derived from it too.
        for _ in 0..MAX_CHAIN {
            for (&(id, inner), outer) in &self.derived {
                let numbers = &mut self.families[self.nodes[id].family].numbers;
                if numbers.get(&inner).is_some_and(|inner| inner.1.is_none()) {
                    numbers.entry(*outer).and_modify(|outer| outer.1 = None);
                }
            }
        }
        Ok(())
    }

    /// Once a variable holds codes, no load of it gives a handle any more. So all uses must be ones that we rewrite.
    fn check_memory(
        &mut self,
        accesses: &Accesses,
        variables: &Variables,
        users: &IndexVec<NodeId, Vec<NodeId>>,
    ) {
        let (mut work, mut is_loaded) = (Vec::<NodeId>::new(), FxHashSet::default());
        for id in self.nodes.indices() {
            if let Shape::Memory(class) = self.nodes[id].shape {
                work.extend(&users[id]);
                variables.classes[class]
                    .problem
                    .into_iter()
                    .for_each(|(place, problem)| self.refuse(id, place, problem));
            }
        }
        while let Some(id) = work.pop() {
            work.extend(users[id].iter().filter(|_| !is_loaded.contains(&id)));
            is_loaded.insert(id);
        }
        let listed: FxHashSet<Inst> = accesses.list.iter().map(|access| access.0).collect();
        for id in self.nodes.indices() {
            let node = &self.nodes[id];
            let is_checked = is_loaded.contains(&id) && !matches!(node.shape, Shape::Memory(_));
            let mut uses = if is_checked { node.value.uses() } else { SmallVec::new() };
            while let Some(usage) = uses.pop() {
                let user = usage.user;
                let is_stored = user.opcode() == Opcode::Store
                    && usage.operand == 0
                    && variables.class_of.contains_key(&user);
                let is_resource = is_handle(self.nodes[id].value.ty());
                let is_in_family = self
                    .ids
                    .get(&user.value())
                    .is_some_and(|&user| self.nodes[user].family == self.nodes[id].family);
                if is_stored
                    || (is_in_family && !variables.class_of.contains_key(&user))
                    || (is_resource && listed.contains(&user))
                {
                    continue;
                }
                if is_resource && accesses.naming.contains(&user) {
                    uses.extend(user.value().uses());
                } else {
                    self.refuse(
                        id,
                        user,
                        "its variable also holds a pointer, or a handle that is returned or put in a struct",
                    );
                }
            }
        }
    }

    /// A value that cannot be made again must be defined once, and before each access.
    fn check_fixed_sources(
        &mut self,
        session: &Session,
        cfgs: &FxHashMap<Function, &Cfg>,
        accesses: &Accesses,
    ) {
        for list in accesses.list.chunk_by(|a, b| a.0.block().function() == b.0.block().function()) {
            let cfg = cfgs[&list[0].0.block().function()];
            let facts = LazyCell::new(|| {
                let positions: FxHashMap<Inst, usize> = cfg.insts().map(|(_, inst)| inst).zip(0..).collect();
                (session.dominators(cfg), session.outermost_cycles(cfg), positions)
            });
            let is_at_hand = |source: &Source, access: Inst| match *source {
                Source::Bound(_) => true,
                Source::Copied(inst) => {
                    inst.block().function() == cfg.function() || inst.operands().all(Value::is_constant)
                }
                Source::Fixed(value) if value.owner().is_some_and(|owner| owner != cfg.function()) => false,
                Source::Fixed(value) => value.as_inst().is_none_or(|inst| {
                    let (dominators, cycles, positions) = &*facts;
                    cfg.id(inst.block()).zip(cfg.id(access.block())).is_some_and(|(from, to)| {
                        cycles[from].is_none()
                            && dominators.contains(from, to)
                            && positions[&inst] < positions[&access]
                    })
                }),
            };
            for (access, id) in
                list.iter().flat_map(|(access, roots)| roots.iter().map(move |&root| (*access, root)))
            {
                if let Some(id) = self
                    .choice(id)
                    .filter(|&id| !self.nodes[id].sources.iter().all(|source| is_at_hand(source, access)))
                {
                    self.refuse(
                        id,
                        access,
                        "one of them comes from a call or a load that cannot be repeated here",
                    );
                }
            }
        }
    }
}

/// The value, the handle that it is derived from, and so on.
fn derivation(value: Value) -> impl Iterator<Item = Value> {
    let inner =
        |value: &Value| value.as_inst().filter(|inst| inst.is_call()).and_then(|_| inputs(*value).pop());
    std::iter::successors(Some(value), inner).take(MAX_CHAIN)
}

fn is_choice(value: Value, variables: &Variables) -> bool {
    let mut chain = std::iter::successors(Some(value), |&value| inputs(value).pop()).take(MAX_CHAIN);
    chain.any(|value| {
        value.as_inst().is_some_and(|inst| {
            matches!(inst.opcode(), Opcode::Phi | Opcode::Select) || variables.class_of.contains_key(&inst)
        })
    })
}

fn can_copy(value: Value, depth: usize) -> bool {
    value.as_inst().is_none_or(|inst| {
        let only_names = value.casts().nth(1).is_some()
            || images::only_names_resource(inst)
            || handles::creation(inst).is_some();
        depth > 0
            && only_names
            && inst.convergence_operand().is_none()
            && inst.operands().all(|operand| can_copy(operand, depth - 1))
    })
}
