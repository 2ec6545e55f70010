//! Finds the resources that can arrive at each node of the web.

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::resources::{Index, ResourceId, Resources};
use super::web::{Flow, MAX_CHAIN, NodeId, Web, inputs};
use crate::dialects::handles::{self, is_handle};
use crate::dialects::images;
use crate::ir::{Inst, Value};

/// One resource that a choice can give, and how to name it again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    /// The handle is created from its binding, at any index.
    Bound(ResourceId),
    /// This instruction is copied. It depends on nothing but constants and arguments.
    Copied(Inst),
    /// This very value is used, which must be available there.
    Fixed(Value),
}

/// A source on its way through the web.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub source: Source,
    /// The index into an array of resources, at the leaf.
    pub index: Option<Index>,
    /// The leaf or the derived handle that it comes from.
    pub handle: Value,
}

pub struct Sources {
    pub resources: Resources,
    /// The first arrival of each source at each node.
    pub at: IndexVec<NodeId, SmallVec<[Arrival; 1]>>,
    /// What each call that derives a handle makes of each source. Other pairs cannot be made again.
    pub derived: FxHashMap<(NodeId, Source), Source>,
}

impl Sources {
    /// A node stops taking sources once it has over `limit`. `notify` hears of every arrival at a node that is no leaf.
    /// `original` may see through a load of an operand, such as `reg2mem` makes.
    pub fn find(
        web: &Web,
        resources: Resources,
        limit: usize,
        original: impl Fn(Value) -> Value,
        mut notify: impl FnMut(NodeId, Arrival),
    ) -> Self {
        let at = index_vec![SmallVec::new(); web.nodes.len()];
        let mut sources = Self { resources, at, derived: FxHashMap::default() };
        // The first instruction that was seen to compute each thing from its operands.
        let mut copied = FxHashMap::default();
        let mut work = Vec::new();
        for (id, node) in web.nodes.iter_enumerated() {
            let Flow::Leaf(handle) = node.flow else { continue };
            let bound = sources.read_binding(handle, &original);
            let source = match (bound, handle.as_inst()) {
                (Some((resource, _)), _) => Source::Bound(resource),
                (None, Some(inst)) if can_copy(handle, MAX_CHAIN) => Source::Copied(
                    *copied.entry((inst.ty(), Vec::from_iter(inst.operands()))).or_insert(inst),
                ),
                _ => Source::Fixed(handle),
            };
            let arrival = Arrival { source, index: bound.map(|(_, index)| index), handle };
            sources.at[id].push(arrival);
            work.extend(web.users[id].iter().rev().map(|&user| (user, arrival)));
        }
        work.reverse();

        let mut seen = FxHashSet::default();
        while let Some((id, mut arrival)) = work.pop() {
            let ty = arrival.handle.ty();
            match web.nodes[id].flow {
                // Memory may hold handles of several types, and a load gives only its own.
                Flow::Load(load) if is_handle(load.ty()) && load.ty() != ty => continue,
                Flow::Load(load) if load.ty().is_pointer() && !ty.is_struct() => continue,
                Flow::Derived(call) => {
                    arrival.source =
                        sources.derive(id, call, arrival.source).unwrap_or(Source::Fixed(call.value()));
                    arrival.handle = call.value();
                }
                _ => {}
            }
            notify(id, arrival);
            if sources.at[id].len() <= limit && seen.insert((id, arrival.source)) {
                sources.at[id].push(arrival);
                work.extend(web.users[id].iter().map(|&user| (user, arrival)));
            }
        }
        sources
    }

    pub fn of(&self, id: NodeId) -> impl ExactSizeIterator<Item = Source> {
        self.at[id].iter().map(|arrival| arrival.source)
    }

    /// The resource and the index of a handle that can be made again, through the calls that derive it.
    fn read_binding(
        &mut self,
        handle: Value,
        original: impl Fn(Value) -> Value,
    ) -> Option<(ResourceId, Index)> {
        let inner =
            |value: &Value| value.as_inst().filter(|inst| inst.is_call()).and_then(|_| inputs(*value).pop());
        let mut chain: SmallVec<[Value; 2]> =
            std::iter::successors(Some(handle), inner).take(MAX_CHAIN).collect();
        let (mut resource, index) = self.resources.of_leaf(chain.pop()?, original)?;
        for call in chain.into_iter().rev() {
            resource = self.resources.derive(call.as_inst()?, resource)?;
        }
        self.resources.can_mark(resource).then_some((resource, index))
    }

    fn derive(&mut self, id: NodeId, call: Inst, inner: Source) -> Option<Source> {
        let Source::Bound(resource) = inner else { return None };
        let outer = Source::Bound(self.resources.derive(call, resource)?);
        self.derived.insert((id, inner), outer);
        Some(outer)
    }
}

fn can_copy(value: Value, depth: usize) -> bool {
    let Some(inst) = value.as_inst() else { return true };
    let only_names = value.casts().nth(1).is_some()
        || images::only_names_resource(inst)
        || handles::creation(inst).is_some();
    depth > 0
        && only_names
        && inst.convergence_operand().is_none()
        && inst.operands().all(|operand| can_copy(operand, depth - 1))
}
