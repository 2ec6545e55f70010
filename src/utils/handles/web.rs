//! The *web*: a graph of how handles flow through phis, selects and memory.

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::dialects::handles::{self, Creation, is_handle};
use crate::ir::{Block, Inst, Kind, Lists, Opcode, Value};

/// A longer chain of annotations or casts is not looked through.
pub const MAX_CHAIN: usize = 8;

define_index_type! {
    pub struct NodeId = u32;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Undefined,
    /// A handle that no choice leads to.
    Leaf(Value),
    /// A phi or a select.
    Merge(Inst),
    /// One of DXIL's handles, or the pointer inside it, made from the other.
    Alias(Inst),
    /// A call that derives a handle from a choice.
    Derived(Inst),
    Load(Inst),
    /// Any handle that is ever stored in some memory.
    Memory,
    /// The phi that this block would need if a stack slot were promoted.
    Join(Block),
    /// The first input if the run-time offset of this access is that number, else the second.
    Indexed(Inst, u64),
}

pub struct Node {
    pub flow: Flow,
    pub inputs: SmallVec<[NodeId; 2]>,
    /// The instruction that brings each input: a branch for a phi or a join, and a store for memory.
    pub carriers: Vec<Inst>,
}

impl Node {
    /// The instruction of a node that is no leaf.
    pub fn inst(&self) -> Option<Inst> {
        match self.flow {
            Flow::Merge(inst) | Flow::Alias(inst) | Flow::Derived(inst) | Flow::Load(inst) => Some(inst),
            _ => None,
        }
    }

    pub fn value(&self) -> Option<Value> {
        if let Flow::Leaf(value) = self.flow { Some(value) } else { self.inst().map(Inst::value) }
    }
}

pub struct Web {
    pub nodes: IndexVec<NodeId, Node>,
    /// Empty until the web is [connected](Self::connect).
    pub users: Lists<NodeId, NodeId>,
    ids: FxHashMap<Value, NodeId>,
    /// The loads whose memory the web follows.
    loads: FxHashSet<Inst>,
    /// Whether it follows the pointer inside one of DXIL's handles.
    has_aliases: bool,
}

impl Web {
    pub const UNDEFINED: NodeId = NodeId::from_raw_unchecked(0);

    pub fn new(loads: FxHashSet<Inst>, has_aliases: bool) -> Self {
        let nodes = index_vec![Node { flow: Flow::Undefined, inputs: SmallVec::new(), carriers: Vec::new() }];
        Self { nodes, users: Lists::new(0, []), ids: FxHashMap::default(), loads, has_aliases }
    }

    pub fn find(&self, value: Value) -> Option<NodeId> {
        self.ids.get(&value).copied()
    }

    pub fn push(&mut self, flow: Flow, inputs: SmallVec<[NodeId; 2]>) -> NodeId {
        self.nodes.push(Node { flow, inputs, carriers: Vec::new() })
    }

    /// Finds or adds the node of a value.
    pub fn node_of(&mut self, value: Value) -> NodeId {
        if let Some(known) = self.find(value) {
            return known;
        }
        let flow = match value.as_inst() {
            _ if value.kind() == Kind::Undefined => return Self::UNDEFINED,
            Some(inst) if self.has_aliases && unwrapped(inst).is_some() => Flow::Alias(inst),
            Some(inst) if self.is_choice(value) => match inst.opcode() {
                Opcode::Load => Flow::Load(inst),
                Opcode::Call => Flow::Derived(inst),
                _ => Flow::Merge(inst),
            },
            _ => Flow::Leaf(value),
        };
        let id = self.push(flow, SmallVec::new());
        self.ids.insert(value, id);
        id
    }

    /// Adds memory from which each of the loads may read what any of the stores has written.
    pub fn add_memory(&mut self, loads: &[Inst], stores: Vec<Inst>) -> NodeId {
        let memory = self.nodes.push(Node { flow: Flow::Memory, inputs: SmallVec::new(), carriers: stores });
        for load in loads {
            let load = self.node_of(load.value());
            self.nodes[load].inputs = smallvec![memory];
        }
        memory
    }

    /// Gives each node that lacks them its inputs, which adds further nodes. What comes from dead code is undefined.
    pub fn connect(&mut self, is_live: impl Fn(Block) -> bool) {
        let mut id = Self::UNDEFINED;
        while let Some(node) = self.nodes.get_mut(id) {
            let if_live = |carrier: Inst, value: Value| {
                if is_live(carrier.block()) { value } else { value.ty().undef() }
            };
            let values: Vec<Value> = match (node.flow, node.inst()) {
                (Flow::Memory, _) => {
                    node.carriers.iter().map(|&store| if_live(store, store.operand(0))).collect()
                }
                (Flow::Merge(phi), _) if phi.is_phi() => {
                    node.carriers = phi.incoming().map(|(_, from)| from.terminator()).collect();
                    phi.operands()
                        .zip(&node.carriers)
                        .map(|(value, &branch)| if_live(branch, value))
                        .collect()
                }
                (_, Some(inst)) => {
                    inputs(inst.value()).into_iter().map(|value| if_live(inst, value)).collect()
                }
                _ => Vec::new(),
            };
            for value in values {
                let input = self.node_of(value);
                self.nodes[id].inputs.push(input);
            }
            id += 1;
        }
        let edges =
            self.nodes.iter_enumerated().flat_map(|(id, node)| node.inputs.iter().map(move |&it| (it, id)));
        self.users = Lists::new(self.nodes.len(), edges);
    }

    /// Whether the value comes from a phi, a select or a load that the web follows.
    pub fn is_choice(&self, value: Value) -> bool {
        let earlier = |inst: &Inst| {
            inputs(inst.value()).pop().filter(|_| self.has_aliases || inst.is_call())?.as_inst()
        };
        let mut chain = std::iter::successors(value.as_inst(), earlier).take(MAX_CHAIN);
        chain.any(|inst| inst.is_merge() || self.loads.contains(&inst))
    }
}

/// The values of which this one is a choice, or of which it is another form.
pub fn inputs(value: Value) -> SmallVec<[Value; 2]> {
    let Some(inst) = value.as_inst() else { return SmallVec::new() };
    match handles::creation(inst) {
        _ if inst.is_merge() => inst.alternatives().collect(),
        Some(Creation::Derived { inner }) => smallvec![inst.operand(inner)],
        _ => unwrapped(inst).into_iter().collect(),
    }
}

/// DXIL's handle is a struct of one pointer, which SROA and InstCombine take out and put back. Gives the form that such
/// an instruction starts from.
pub fn unwrapped(inst: Inst) -> Option<Value> {
    match inst.opcode() {
        Opcode::InsertValue if is_handle(inst.ty()) => Some(inst.operand(1)),
        Opcode::ExtractValue if is_handle(inst.operand(0).ty()) => Some(inst.operand(0)),
        _ => None,
    }
}
