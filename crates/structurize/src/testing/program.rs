//! A small SSA IR whose programs notice any value that arrives wrong.

use index_vec::{IndexVec, define_index_type};

use super::Shape;
use crate::Terminator;
use crate::graph::BlockId;
use crate::values::{Spill, Ssa};

define_index_type! {
    pub struct InstId = u32;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Integer,
    /// No phi may have this type.
    Handle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Constant(Type, u32),
    Undefined(Type),
    Of(InstId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    /// Has an operand for each of these predecessors.
    Phi(Vec<BlockId>),
    /// Hashes its operands, and records the result in the lane's trace.
    State,
    /// The lane's next random number below this one.
    Choose(usize),
    Handle {
        can_copy: bool,
    },
    /// Of the stack slot that is named after this value.
    Load(Value),
    Store(Value),
    /// The terminator. Its one operand, if any, is the condition or the returned value.
    End,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub block: BlockId,
    pub operands: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub insts: IndexVec<InstId, Inst>,
    /// Each block's instructions, in order.
    pub blocks: IndexVec<BlockId, Vec<InstId>>,
    states: IndexVec<BlockId, InstId>,
}

impl Program {
    /// Each block hashes the state of its predecessor, which a phi brings, with that of its immediate dominator.
    pub fn new(shape: &Shape) -> Self {
        let graph = &shape.graph;
        let mut program =
            Self { insts: IndexVec::new(), blocks: graph.table(Vec::new()), states: IndexVec::new() };
        for block in graph.ids() {
            let above = shape.dominators.parent(block).map(|parent| Value::Of(program.states[parent]));
            let state = program.insert(block, 0, Op::State, Type::Integer, Vec::from_iter(above));
            program.states.push(state);
            let ty =
                if shape.blocks[block].terminator == Terminator::Switch { Type::Integer } else { Type::Bool };
            let operands = match graph.successors(block).len() {
                0 => vec![Value::Of(state)],
                1 => Vec::new(),
                count => vec![Value::Of(program.insert(block, 1, Op::Choose(count), ty, Vec::new()))],
            };
            program.insert(block, program.blocks[block].len(), Op::End, Type::Integer, operands);
        }
        for block in graph.ids().skip(1) {
            let mut from = graph.predecessors(block).to_vec();
            from.dedup();
            let operands = from.iter().map(|&from| Value::Of(program.states[from])).collect();
            let phi = program.insert(block, 0, Op::Phi(from), Type::Integer, operands);
            program.insts[program.states[block]].operands.push(Value::Of(phi));
        }
        program
    }

    /// Defines a handle in one block, and makes the state of another depend on it.
    pub fn add_handle(&mut self, defined: BlockId, used: BlockId, can_copy: bool) -> Value {
        let handle = Value::Of(self.append(defined, Op::Handle { can_copy }, Type::Handle, Vec::new()));
        self.insts[self.states[used]].operands.push(handle);
        handle
    }

    pub fn is_phi(&self, id: InstId) -> bool {
        matches!(self.insts[id].op, Op::Phi(_))
    }

    pub fn inst(&self, value: Value) -> &Inst {
        let Value::Of(id) = value else { panic!("{value:?} is no instruction") };
        &self.insts[id]
    }

    fn insert(&mut self, block: BlockId, at: usize, op: Op, ty: Type, operands: Vec<Value>) -> InstId {
        let id = self.insts.push(Inst { op, ty, block, operands });
        self.blocks[block].insert(at, id);
        id
    }

    /// Inserts before the terminator.
    fn append(&mut self, block: BlockId, op: Op, ty: Type, operands: Vec<Value>) -> InstId {
        self.insert(block, self.blocks[block].len() - 1, op, ty, operands)
    }

    /// The operand of a block's terminator.
    pub fn end(&self, block: BlockId) -> Option<Value> {
        self.insts[*self.blocks[block].last().unwrap()].operands.first().copied()
    }
}

impl Ssa for Program {
    type Value = Value;
    type Type = Type;
    type Use = (InstId, usize);

    fn instruction_count(&self) -> usize {
        self.insts.len()
    }

    fn type_of(&self, value: Value) -> Type {
        match value {
            Value::Constant(ty, _) | Value::Undefined(ty) => ty,
            Value::Of(id) => self.insts[id].ty,
        }
    }

    fn defining_block(&self, value: Value) -> Option<BlockId> {
        matches!(value, Value::Of(_)).then(|| self.inst(value).block)
    }

    fn definitions(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.blocks[block].iter().copied().map(Value::Of)
    }

    fn uses(&self, value: Value) -> impl Iterator<Item = (Self::Use, BlockId)> {
        self.insts.iter_enumerated().flat_map(move |(id, inst)| {
            let reader =
                move |index: usize| if let Op::Phi(from) = &inst.op { from[index] } else { inst.block };
            (0..inst.operands.len())
                .filter(move |&index| inst.operands[index] == value)
                .map(move |index| ((id, index), reader(index)))
        })
    }

    fn phis(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.blocks[block].iter().copied().filter(|&id| self.is_phi(id)).map(Value::Of)
    }

    fn incoming(&self, phi: Value) -> impl Iterator<Item = (Value, BlockId)> {
        let Inst { op: Op::Phi(from), operands, .. } = self.inst(phi) else { panic!("{phi:?} is no phi") };
        operands.iter().copied().zip(from.iter().copied())
    }

    fn condition(&self, block: BlockId) -> Value {
        self.end(block).unwrap()
    }

    /// So the value of a switch is the index of the successor that it takes.
    fn case_label(&self, _block: BlockId, case: usize) -> Value {
        self.integer(case as u32 + 1)
    }

    fn return_type(&self) -> Option<Type> {
        Some(Type::Integer)
    }

    fn returned(&self, block: BlockId) -> Option<Value> {
        self.end(block)
    }

    fn bool(&self, value: bool) -> Value {
        Value::Constant(Type::Bool, value.into())
    }

    fn integer(&self, value: u32) -> Value {
        Value::Constant(Type::Integer, value)
    }

    fn undefined(&self, ty: Type) -> Value {
        Value::Undefined(ty)
    }

    fn forbids_phi(&self, ty: Type) -> bool {
        ty == Type::Handle
    }

    fn can_copy(&self, value: Value) -> bool {
        self.inst(value).op == Op::Handle { can_copy: true }
    }

    fn user(&self, (id, _): Self::Use) -> Option<Value> {
        Some(Value::Of(id))
    }
}

impl Spill for Program {
    fn spill_phis(&mut self, _block: BlockId, phis: &[Value]) {
        for &phi in phis {
            let Value::Of(id) = phi else { unreachable!() };
            for (value, from) in self.incoming(phi).collect::<Vec<_>>() {
                self.append(from, Op::Store(phi), Type::Integer, vec![value]);
            }
            self.insts[id].op = Op::Load(phi);
            self.insts[id].operands.clear();
        }
    }

    fn spill_use(&mut self, (user, index): Self::Use, value: Value, block: BlockId) {
        self.append(self.inst(value).block, Op::Store(value), Type::Integer, vec![value]);
        let load =
            self.insert(block, self.phis(block).count(), Op::Load(value), self.type_of(value), Vec::new());
        self.insts[user].operands[index] = Value::Of(load);
    }
}
