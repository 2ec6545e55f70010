//! Runs a [`Program`] before and after it is structurized.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::program::{InstId, Op, Program, Value};
use super::{Shape, Type};
use crate::emit::{Block, Exit, Instruction, Label};
use crate::graph::{BlockId, Graph};
use crate::values::{Condition, Operand, Operation, Ssa};

/// How many blocks of the input a lane runs at most, since many graphs never return.
const STEPS: usize = 24;

pub type Output = [Block<Value, Type>];

/// What can be seen of one lane.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Trace {
    states: Vec<(BlockId, u32)>,
    returned: Option<u32>,
}

pub struct Lane<'a> {
    program: &'a Program,
    rng: Rng,
    /// `None` is an undefined value. A phi or a select may pass it on, and nothing else may read it.
    registers: FxHashMap<Operand<Value>, Option<u32>>,
    slots: FxHashMap<Value, u32>,
    trace: Trace,
}

impl<'a> Lane<'a> {
    pub fn new(program: &'a Program, seed: u64) -> Self {
        let (registers, slots, trace) = Default::default();
        Self { program, rng: Rng::with_seed(seed), registers, slots, trace }
    }

    pub fn run_input(mut self, shape: &Shape) -> Trace {
        let (program, mut block) = (self.program, Graph::ENTRY);
        while self.trace.states.len() < STEPS {
            self.run_body(block, Operand::Input);
            let end =
                program.end(block).map(|value| (program.type_of(value), self.defined(Operand::Input(value))));
            let next = match (shape.graph.successors(block), end) {
                ([], _) => return Trace { returned: end.map(|(_, value)| value), ..self.trace },
                (&[yes, no], Some((Type::Bool, holds))) => [no, yes][holds as usize],
                (targets, _) => targets[end.map_or(0, |(_, index)| index as usize)],
            };
            self.assign(program.phis(next).map(|phi| {
                let (value, _) = program.incoming(phi).find(|&(_, from)| from == block).unwrap();
                (Operand::Input(phi), Operand::Input(value))
            }));
            block = next;
        }
        self.trace
    }

    pub fn run_output(mut self, blocks: &Output) -> Trace {
        let mut block = &blocks[0];
        for _ in 0..STEPS * blocks.len() + 1 {
            if block.body.is_some() && self.trace.states.len() == STEPS {
                return self.trace;
            }
            block.prologue.iter().for_each(|instruction| self.run_added(instruction));
            if let Some(body) = block.body {
                self.run_body(body, |value| {
                    *block.replacements.get(&value).unwrap_or(&Operand::Input(value))
                });
            }
            block.epilogue.iter().for_each(|instruction| self.run_added(instruction));
            if let Exit::Return(value) = block.exit {
                return Trace { returned: value.map(|value| self.defined(value)), ..self.trace };
            }
            let next = &blocks[self.target(&block.exit).index()];
            self.assign(next.phis.iter().map(|phi| {
                (phi.result, phi.incoming.iter().find(|&&(_, from)| from == block.label).unwrap().0)
            }));
            block = next;
        }
        panic!("the lane goes round among added blocks");
    }

    fn target(&self, exit: &Exit<Value>) -> Label {
        match *exit {
            Exit::Branch(target) => target,
            Exit::Conditional { condition, targets: [yes, no] } => {
                let tested = self.defined(condition.operand());
                let holds = match condition {
                    Condition::IsTrue(_) => tested != 0,
                    Condition::Equals { number, .. } => tested == number,
                    Condition::InRange { first, count, .. } => tested.wrapping_sub(first) < count,
                };
                if holds { yes } else { no }
            }
            Exit::Switch { value, default, ref cases } => {
                let label = self.program.integer(self.defined(value));
                cases.iter().find(|case| case.0 == label).map_or(default, |case| case.1)
            }
            Exit::Return(_) | Exit::Unreachable => panic!("the lane reaches an unreachable block"),
        }
    }

    fn run_body(&mut self, block: BlockId, operand: impl Fn(Value) -> Operand<Value>) {
        for &id in &self.program.blocks[block] {
            let inst = &self.program.insts[id];
            let mut operands = inst.operands.iter().map(|&value| self.defined(operand(value)));
            let result = match inst.op {
                Op::Phi(_) | Op::End => continue,
                Op::State => {
                    let state = operands
                        .fold(block.raw(), |state, next| FxBuildHasher.hash_one((state, next)) as u32);
                    self.trace.states.push((block, state));
                    state
                }
                Op::Choose(count) => self.rng.u32(..count as u32),
                Op::Handle { .. } => handle(id),
                Op::Load(slot) => self.slots[&slot],
                Op::Store(slot) => {
                    let value = operands.next().unwrap();
                    self.slots.insert(slot, value);
                    continue;
                }
            };
            self.registers.insert(Operand::Input(Value::Of(id)), Some(result));
        }
    }

    fn run_added(&mut self, Instruction { result, operation, operands, .. }: &Instruction<Value, Type>) {
        let value = match *operation {
            Operation::Select => self.read(operands[if self.defined(operands[0]) != 0 { 1 } else { 2 }]),
            Operation::Equal => Some((self.defined(operands[0]) == self.defined(operands[1])).into()),
            Operation::Copy(original @ Value::Of(id)) if self.program.can_copy(original) => Some(handle(id)),
            _ => panic!("{operation:?} cannot be here"),
        };
        self.registers.insert(Operand::Added(*result), value);
    }

    /// Sets phis, which all read before any is written.
    fn assign(&mut self, phis: impl Iterator<Item = (Operand<Value>, Operand<Value>)>) {
        let values: Vec<_> = phis.map(|(phi, operand)| (phi, self.read(operand))).collect();
        self.registers.extend(values);
    }

    fn read(&self, operand: Operand<Value>) -> Option<u32> {
        match operand {
            Operand::Input(Value::Constant(_, number)) => Some(number),
            Operand::Input(Value::Undefined(_)) => None,
            _ => self.registers[&operand],
        }
    }

    fn defined(&self, operand: Operand<Value>) -> u32 {
        self.read(operand).expect("the lane uses an undefined value")
    }
}

fn handle(id: InstId) -> u32 {
    id.raw()
}
