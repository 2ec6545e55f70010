//! Writes the structurizer's blocks with `rspirv`.

use std::collections::HashMap;

use gpu_structurize::Merge;
use gpu_structurize::emit::{Block, Emitter, Exit, Instruction, Label};
use gpu_structurize::graph::BlockId;
use gpu_structurize::values::{AddedId, Condition, Operand, Operation, Ssa};
use rspirv::dr::{Error, InsertPoint};
use rspirv::spirv::{LoopControl, Op, SelectionControl, Word};

use crate::source::Source;

pub struct SpirvEmitter<'a> {
    source: &'a Source,
    labels: HashMap<Label, Word>,
    added: HashMap<AddedId, Word>,
}

impl<'a> SpirvEmitter<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, labels: HashMap::new(), added: HashMap::new() }
    }

    /// An added value gets its id at its first mention, which in a phi may come before its definition.
    fn id(&mut self, operand: Operand<Word>) -> Word {
        match operand {
            Operand::Input(id) => id,
            Operand::Added(added) => {
                *self.added.entry(added).or_insert_with(|| self.source.builder.borrow_mut().id())
            }
        }
    }

    /// Copies a block of the input, without its phis and its terminator.
    fn body(&mut self, body: BlockId, block: &Block<Word, Word>) -> Result<(), Error> {
        let (_, instructions) =
            self.source.instructions(body).split_last().expect("each block has a terminator");
        for mut instruction in instructions.iter().filter(|each| each.class.opcode != Op::Phi).cloned() {
            for id in instruction.operands.iter_mut().filter_map(|operand| operand.id_ref_any_mut()) {
                *id = block.replacements.get(id).map_or(*id, |&new| self.id(new));
            }
            self.source.builder.borrow_mut().insert_into_block(InsertPoint::End, instruction)?;
        }
        Ok(())
    }

    fn select(&mut self, select: &Instruction<Word, Word>) -> Result<Word, Error> {
        assert_eq!(select.operation, Operation::Select, "only switches and handles need other instructions");
        let result = self.id(Operand::Added(select.result));
        let [condition, yes, no] = [0, 1, 2].map(|index| self.id(select.operands[index]));
        self.source.builder.borrow_mut().select(select.ty, Some(result), condition, yes, no)
    }

    fn test(&mut self, condition: Condition<Word>) -> Result<Word, Error> {
        let (source, tested) = (self.source, self.id(condition.operand()));
        let bool = source.builder.borrow_mut().type_bool();
        match condition {
            Condition::IsTrue(_) => Ok(tested),
            Condition::Equals { number, .. } => {
                let number = source.integer(number);
                source.builder.borrow_mut().i_equal(bool, None, tested, number)
            }
            Condition::InRange { first, count, .. } => {
                let [first, count] = [first, count].map(|number| source.integer(number));
                let mut builder = source.builder.borrow_mut();
                let int = builder.type_int(32, 0);
                let offset = builder.i_sub(int, None, tested, first)?;
                builder.u_less_than(bool, None, offset, count)
            }
        }
    }

    fn merge(&self, merge: Merge<Label>) -> Result<(), Error> {
        let Merge { block, continue_target, hint, .. } = merge.map(|label| self.labels[&label]);
        let mut builder = self.source.builder.borrow_mut();
        match continue_target {
            Some(target) => builder.loop_merge(block, target, LoopControl::from_bits_retain(hint as u32), []),
            None => builder.selection_merge(block, SelectionControl::from_bits_retain(hint as u32)),
        }
    }
}

impl Emitter<Source> for SpirvEmitter<'_> {
    type Error = Error;

    fn register_block(&mut self, label: Label, _body: Option<BlockId>) {
        self.labels.insert(label, self.source.builder.borrow_mut().id());
    }

    fn emit_block(&mut self, block: Block<Word, Word>) -> Result<(), Error> {
        let builder = &self.source.builder;
        builder.borrow_mut().begin_block(Some(self.labels[&block.label]))?;
        for phi in &block.phis {
            let result = self.id(phi.result);
            let incoming: Vec<(Word, Word)> =
                phi.incoming.iter().map(|&(value, from)| (self.id(value), self.labels[&from])).collect();
            builder.borrow_mut().phi(phi.ty, Some(result), incoming)?;
        }
        block.body.map_or(Ok(()), |body| self.body(body, &block))?;
        block.epilogue.iter().try_for_each(|instruction| self.select(instruction).map(drop))?;

        // The merge must stand right before the terminator, so the condition comes first.
        let condition = match block.exit {
            Exit::Conditional { condition, .. } => Some(self.test(condition)?),
            _ => None,
        };
        block.merge.map_or(Ok(()), |merge| self.merge(merge))?;
        let targets: Vec<Word> = block.exit.successors().iter().map(|label| self.labels[label]).collect();
        let mut builder = builder.borrow_mut();
        match (condition, block.exit) {
            (Some(condition), _) => builder.branch_conditional(condition, targets[0], targets[1], []),
            (_, Exit::Branch(_)) => builder.branch(targets[0]),
            (_, Exit::Return(_)) => builder.ret(),
            _ => builder.unreachable(),
        }
    }
}
