//! Splits the web into *families*, its connected parts. Each numbers its resources, and gets codes as a whole or not at all.

use std::cell::LazyCell;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::{ResourceUses, Roots};
use super::variables::{Class, Variables};
use crate::dialects::handles::is_handle;
use crate::ir::{Cfg, Error, Function, Inst, Opcode, Result, Session, Use, Value};
use crate::utils::handles::resources::Resources;
use crate::utils::handles::sources::{Arrival, Source, Sources};
use crate::utils::handles::web::{Flow, MAX_CHAIN, NodeId, Web, unwrapped};

pub struct Numbered {
    pub number: u32,
    /// The index into an array of resources, unless that varies.
    pub index: Option<Value>,
}

#[derive(Default)]
pub struct Family {
    pub numbers: FxHashMap<Source, Numbered>,
    /// Whether a code holds an index too, above the number.
    pub has_index: bool,
    /// Whether a code may wait in a global, and so outlive the call that stores it.
    has_global: bool,
    /// Why the family has to stay as it is, and where that shows.
    pub problem: Option<(Inst, &'static str)>,
}

impl Family {
    fn add(&mut self, arrival: Arrival) {
        let index = arrival.index.map(|index| index.value);
        let number = self.numbers.len() as u32;
        let known = self.numbers.entry(arrival.source).or_insert(Numbered { number, index });
        if known.index != index || index.is_some_and(|index| !index.is_constant()) {
            known.index = None;
            self.has_index = true;
        }
    }
}

/// All choices between resources in a module.
pub struct Families {
    pub web: Web,
    pub sources: Sources,
    pub list: Vec<Family>,
    /// A leaf may be in many families, so it has none.
    family_of: IndexVec<NodeId, Option<usize>>,
    /// The node of each class of variables.
    pub memory: Vec<NodeId>,
}

impl Families {
    pub fn find(
        session: &Session,
        cfgs: &[Cfg],
        uses: &ResourceUses,
        variables: &Variables,
        limit: usize,
    ) -> Result<Self> {
        let loads = || variables.classes.iter().flat_map(|class| &class.loads).copied();
        let mut web = Web::new(loads().collect(), true);
        let merges = cfgs.iter().flat_map(Cfg::reachable);
        let merges =
            merges.filter(|&inst| (inst.is_merge() && is_handle(inst.ty())) || unwrapped(inst).is_some());
        let roots = uses.accesses.iter().flat_map(|(_, roots)| roots).copied();
        for value in merges.chain(loads()).map(Inst::value).chain(roots) {
            if web.is_choice(value) {
                web.node_of(value);
            }
        }
        let memory = variables
            .classes
            .iter()
            .map(|class| web.add_memory(&class.loads, class.stores.clone()))
            .collect();
        let cfgs: FxHashMap<Function, &Cfg> = cfgs.iter().map(|cfg| (cfg.function(), cfg)).collect();
        web.connect(|block| cfgs.get(&block.function()).is_none_or(|cfg| cfg.id(block).is_some()));

        let (family_of, mut families) = connected_parts(&web);
        let resources = Resources::new(session.module(), FxHashMap::default());
        let number = |id: NodeId, arrival| families[family_of[id].expect("it is no leaf")].add(arrival);
        let sources = Sources::find(&web, resources, limit, |value| value, number);
        let mut overfull = web.nodes.indices().filter(|&id| sources.of(id).len() > limit);
        if let Some(place) = overfull.find_map(|id| web.nodes[id].inst()) {
            return Err(too_many(place, limit));
        }
        let mut choices = Self { web, sources, list: families, family_of, memory };
        choices.check_derived();
        choices.check_memory(uses, variables);
        let is_global = |class: &Class| class.variables.iter().any(|variable| variable.is_variable());
        for (class, &node) in variables.classes.iter().zip(&choices.memory) {
            choices.list[choices.family_of[node].expect("it is no leaf")].has_global |= is_global(class);
        }
        for accesses in uses.accesses.chunk_by(|a, b| a.0.function() == b.0.function()) {
            choices.check_fixed_sources(session, cfgs[&accesses[0].0.function()], accesses);
        }
        Ok(choices)
    }

    /// The node of a value, if it is a choice that gets a code.
    pub fn choice(&self, value: Value) -> Option<NodeId> {
        self.web.find(value).filter(|&id| self.is_encoded(id))
    }

    pub fn is_encoded(&self, id: NodeId) -> bool {
        self.family_of[id].is_some_and(|family| self.list[family].problem.is_none())
    }

    pub fn value(&self, choice: NodeId) -> Value {
        self.web.nodes[choice].value().expect("a choice is an instruction")
    }

    pub fn family(&self, id: NodeId) -> &Family {
        &self.list[self.family_of[id].expect("it is no leaf")]
    }

    fn refuse(&mut self, id: NodeId, place: Inst, problem: &'static str) {
        self.list[self.family_of[id].expect("it is no leaf")].problem.get_or_insert((place, problem));
    }

    fn check_derived(&mut self) {
        for id in self.web.nodes.indices() {
            if let Flow::Derived(call) = self.web.nodes[id].flow
                && self.sources.of(id).any(|source| source == Source::Fixed(call.value()))
            {
                self.refuse(id, call, "it is derived from a handle that cannot be created again");
            }
        }
        // An index that was found to vary only later must vary in what is derived from it too.
        for _ in 0..MAX_CHAIN {
            for (&(id, inner), &outer) in &self.sources.derived {
                let numbers = &mut self.list[self.family_of[id].expect("it is no leaf")].numbers;
                if numbers.get(&inner).is_some_and(|inner| inner.index.is_none()) {
                    numbers.entry(outer).and_modify(|outer| outer.index = None);
                }
            }
        }
    }

    /// Once a variable holds codes, no load of it gives a handle any more. So all uses must be ones that we rewrite.
    fn check_memory(&mut self, uses: &ResourceUses, variables: &Variables) {
        for (number, class) in variables.classes.iter().enumerate() {
            if let Some((place, problem)) = class.problem {
                self.refuse(self.memory[number], place, problem);
            }
        }
        let accesses: FxHashSet<Inst> = uses.accesses.iter().map(|access| access.0).collect();
        let mut work = self.memory.clone();
        let mut seen = FxHashSet::default();
        while let Some(id) = work.pop() {
            work.extend(self.web.users[id].iter().filter(|&&user| seen.insert(user)));
            let Some(loaded) = self.web.nodes[id].value() else { continue };
            let mut pending = loaded.uses();
            while let Some(Use { user, operand }) = pending.pop() {
                let is_rewritten = if variables.class_of.contains_key(&user) {
                    user.opcode() == Opcode::Store && operand == 0
                } else {
                    self.web.find(user.value()).is_some_and(|user| self.family_of[user] == self.family_of[id])
                };
                if is_rewritten || (is_handle(loaded.ty()) && accesses.contains(&user)) {
                    continue;
                }
                if is_handle(loaded.ty()) && uses.naming.contains(&user) {
                    pending.extend(user.value().uses());
                } else {
                    let problem =
                        "its variable also holds a pointer, or a handle that is returned or put in a struct";
                    self.refuse(id, user, problem);
                }
            }
        }
    }

    /// A value that cannot be made again must be defined once, and before each access.
    fn check_fixed_sources(&mut self, session: &Session, cfg: &Cfg, accesses: &[(Inst, Roots)]) {
        let facts = LazyCell::new(|| {
            let positions: FxHashMap<Inst, usize> = cfg.reachable().zip(0..).collect();
            (session.dominators(cfg), session.outermost_cycles(cfg), positions)
        });
        let is_called = cfg.function().value().is_used();
        let is_available = |source: Source, access: Inst, family: &Family| match source {
            Source::Bound(_) => true,
            // The code may be from an earlier call of this function, whose values are gone.
            Source::Copied(inst) if family.has_global && is_called => inst.operands().all(Value::is_constant),
            Source::Fixed(value) if family.has_global && is_called => value.is_constant(),
            Source::Copied(inst) => {
                inst.function() == cfg.function() || inst.operands().all(Value::is_constant)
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
        for &(access, ref roots) in accesses {
            for &root in roots {
                if let Some(id) = self.choice(root)
                    && !self.sources.of(id).all(|source| is_available(source, access, self.family(id)))
                {
                    let problem = "one of them comes from a call or a load that cannot be repeated here";
                    self.refuse(id, access, problem);
                }
            }
        }
    }
}

fn connected_parts(web: &Web) -> (IndexVec<NodeId, Option<usize>>, Vec<Family>) {
    let mut family_of = index_vec![None; web.nodes.len()];
    let mut families = Vec::new();
    for first in web.nodes.indices() {
        let mut work = vec![first];
        while let Some(id) = work.pop() {
            if family_of[id].is_none() && !matches!(web.nodes[id].flow, Flow::Leaf(_) | Flow::Undefined) {
                if id == first {
                    families.push(Family::default());
                }
                family_of[id] = Some(families.len() - 1);
                work.extend(web.nodes[id].inputs.iter().chain(&web.users[id]));
            }
        }
    }
    (family_of, families)
}

pub fn too_many(place: Inst, limit: usize) -> Error {
    let message = format!(
        "this would need more than {limit} copies, one for each resource that may be chosen; \
         index an array of resources, or first run gpu-dispatch-resources<limit=N>"
    );
    Error::at(place.located(), message)
}
