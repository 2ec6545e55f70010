//! Turns the structurizer's blocks and errors into C's structs, and owns the memory that those point to.

use std::any::Any;
use std::ffi::CString;

use gpu_structurize::Error;
use gpu_structurize::emit::{Block, Emitter, Exit, Instruction, Label, Phi};
use gpu_structurize::graph::{BlockId, Graph};
use gpu_structurize::index_vec::IndexVec;
use gpu_structurize::values::{Condition, Operand, Operation, ValueError};

use crate::source::{Source, Value};
use crate::*;

pub struct Failure {
    status: GsStatus,
    message: String,
    block: u32,
    value: u32,
}

impl Failure {
    pub fn new(status: GsStatus, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), block: GS_NONE, value: GS_NONE }
    }

    pub fn malformed(message: impl Into<String>) -> Self {
        Self::new(GsStatus::Malformed, message)
    }

    pub fn in_block(self, block: usize) -> Self {
        Self { message: format!("block {block}: {}", self.message), block: block as u32, ..self }
    }

    pub fn in_value(self, value: u32) -> Self {
        Self { message: format!("value {value}: {}", self.message), value, ..self }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = if error.is_past_limit() { GsStatus::PastLimit } else { GsStatus::Malformed };
        Self {
            block: error.block().map_or(GS_NONE, |block| block as u32),
            ..Self::new(status, error.to_string())
        }
    }
}

impl From<ValueError<Value>> for Failure {
    fn from(error: ValueError<Value>) -> Self {
        use ValueError::*;
        let status = match error {
            TooManyPhis => GsStatus::PastLimit,
            CannotCopy { .. } | SecondPhi { .. } | ReturnNeedsPhi => GsStatus::NeedsPhi,
            _ => GsStatus::Malformed,
        };
        let (block, value) =
            (error.block().map_or(GS_NONE, |block| block as u32), error.value().map_or(GS_NONE, index));
        Self { block, value, ..Self::new(status, error.to_string()) }
    }
}

/// The result, followed by all that it points to.
#[repr(C)]
pub struct Owner {
    result: GsResult,
    _message: CString,
    _writer: Writer,
}

impl Owner {
    pub fn new(outcome: Result<Writer, Failure>) -> Self {
        let (writer, Failure { status, message, block, value }) = match outcome {
            Ok(writer) => (writer, Failure::new(GsStatus::Ok, "")),
            Err(failure) => (Writer::default(), failure),
        };
        let message = CString::new(message).unwrap_or_default();
        let result = GsResult {
            status,
            message: message.as_ptr(),
            block,
            value,
            blocks: writer.blocks.as_ptr(),
            block_count: writer.blocks.len(),
            added_count: writer.added_count,
        };
        Self { result, _message: message, _writer: writer }
    }
}

#[derive(Default)]
pub struct Writer {
    /// The caller's index of each block.
    originals: IndexVec<BlockId, u32>,
    blocks: Vec<GsNewBlock>,
    lists: Vec<Box<dyn Any>>,
    added_count: usize,
}

const NO_OPERAND: GsOperand = GsOperand { kind: GsOperandKind::None, id: 0 };

fn index(value: Value) -> u32 {
    if let Value::Input(index) = value { index } else { GS_NONE }
}

fn operand(operand: Operand<Value>) -> GsOperand {
    let (kind, id) = match operand {
        Operand::Added(id) => (GsOperandKind::Added, id.raw()),
        Operand::Input(Value::Input(index)) => (GsOperandKind::Input, index),
        Operand::Input(Value::Bool(value)) => (GsOperandKind::Bool, value.into()),
        Operand::Input(Value::Integer(value)) => (GsOperandKind::Integer, value),
        Operand::Input(Value::Undefined(ty)) => (GsOperandKind::Undefined, ty),
    };
    GsOperand { kind, id }
}

impl Writer {
    pub fn new(graph: &Graph) -> Self {
        Self { originals: graph.ids().map(|block| graph.original(block) as u32).collect(), ..Self::default() }
    }

    /// The items stay where they are for as long as the writer lives.
    fn keep<T: 'static>(&mut self, items: impl IntoIterator<Item = T>) -> (*const T, usize) {
        let items = Vec::from_iter(items);
        let place = (items.as_ptr(), items.len());
        self.lists.push(Box::new(items));
        place
    }

    fn define(&mut self, result: Operand<Value>) -> GsOperand {
        if let Operand::Added(id) = result {
            self.added_count = self.added_count.max(id.index() + 1);
        }
        operand(result)
    }

    fn phi(&mut self, Phi { result, ty, incoming }: Phi<Value, u32>) -> GsInstruction {
        let (operands, operand_count) = self.keep(incoming.iter().map(|&(value, _)| operand(value)));
        GsInstruction {
            operation: GsOperation::Phi,
            result: self.define(result),
            type_id: ty,
            original: GS_NONE,
            operands,
            operand_count,
            predecessors: self.keep(incoming.iter().map(|(_, from)| from.raw())).0,
        }
    }

    fn instruction(&mut self, instruction: Instruction<Value, u32>) -> GsInstruction {
        let (operation, original) = match instruction.operation {
            Operation::Phi => (GsOperation::Phi, GS_NONE),
            Operation::Copy(value) => (GsOperation::Copy, index(value)),
            Operation::Select => (GsOperation::Select, GS_NONE),
            Operation::Equal => (GsOperation::Equal, GS_NONE),
        };
        let (operands, operand_count) = self.keep(instruction.operands.into_iter().map(operand));
        GsInstruction {
            operation,
            result: self.define(Operand::Added(instruction.result)),
            type_id: instruction.ty,
            original,
            operands,
            operand_count,
            predecessors: std::ptr::null(),
        }
    }

    fn exit(&mut self, exit: Exit<Value>) -> GsExit {
        let (targets, target_count) = self.keep(exit.successors().into_iter().map(Label::raw));
        let of = |kind: GsExitKind, tested: Option<Operand<Value>>| GsExit {
            kind,
            operand: tested.map_or(NO_OPERAND, operand),
            first: 0,
            count: 0,
            targets,
            target_count,
            labels: std::ptr::null(),
        };
        match exit {
            Exit::Branch(_) => of(GsExitKind::Branch, None),
            Exit::Conditional { condition, .. } => {
                let (first, count) = match condition {
                    Condition::IsTrue(tested) => return of(GsExitKind::IfTrue, Some(tested)),
                    Condition::Equals { number, .. } => (number, 1),
                    Condition::InRange { first, count, .. } => (first, count),
                };
                GsExit { first, count, ..of(GsExitKind::IfInRange, Some(condition.operand())) }
            }
            Exit::Switch { value, cases, .. } => GsExit {
                labels: self.keep(cases.into_iter().map(|(label, _)| index(label))).0,
                ..of(GsExitKind::Switch, Some(value))
            },
            Exit::Return(value) => of(GsExitKind::Return, value),
            Exit::Unreachable => of(GsExitKind::Unreachable, None),
        }
    }
}

impl Emitter<Source<'_>> for Writer {
    type Error = Failure;

    /// A label is its block's index, so there is nothing to prepare.
    fn register_block(&mut self, _: Label, _: Option<BlockId>) {}

    fn emit_block(&mut self, block: Block<Value, u32>) -> Result<(), Failure> {
        let mut prologue: Vec<GsInstruction> = block.phis.into_iter().map(|phi| self.phi(phi)).collect();
        prologue.extend(block.prologue.into_iter().map(|copy| self.instruction(copy)));
        let epilogue: Vec<GsInstruction> =
            block.epilogue.into_iter().map(|it| self.instruction(it)).collect();
        let replacement = |(from, to)| GsReplacement { from: index(from), to: operand(to) };
        let mut replacements: Vec<GsReplacement> = block.replacements.into_iter().map(replacement).collect();
        replacements.sort_by_key(|replacement| replacement.from);

        let (prologue, prologue_count) = self.keep(prologue);
        let (epilogue, epilogue_count) = self.keep(epilogue);
        let (replacements, replacement_count) = self.keep(replacements);
        let exit = self.exit(block.exit);
        let merge = block.merge;
        self.blocks.push(GsNewBlock {
            prologue,
            prologue_count,
            body: block.body.map_or(GS_NONE, |body| self.originals[body]),
            replacements,
            replacement_count,
            epilogue,
            epilogue_count,
            merge: merge.map_or(GS_NONE, |merge| merge.block.raw()),
            continue_target: merge.and_then(|merge| merge.continue_target).map_or(GS_NONE, Label::raw),
            hint: merge.map_or(0, |merge| merge.hint as u32),
            unroll_count: merge.and_then(|merge| merge.unroll_count).unwrap_or(0),
            exit,
        });
        Ok(())
    }
}
