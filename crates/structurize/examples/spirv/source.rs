//! Shows the structurizer a function in `rspirv`'s IR. Values and types are SPIR-V's ids.

use std::cell::RefCell;
use std::collections::HashMap;

use gpu_structurize::graph::{BlockId, Graph};
use gpu_structurize::values::Ssa;
use gpu_structurize::{BlockInfo, Terminator};
use rspirv::dr::{Block, Builder, Instruction, Operand};
use rspirv::spirv::{Op, Word};

/// An opcode, a type and a literal.
type Constant = (Op, Word, Option<u32>);

/// A void function of branches and returns, taken out of its module.
pub struct Source {
    pub graph: Graph,
    /// The rest of the module. The planner asks it for constants, and the emitter fills the function in again.
    pub builder: RefCell<Builder>,
    blocks: Vec<Block>,
    /// The index in `blocks` of each label.
    indices: HashMap<Word, usize>,
    definitions: HashMap<Word, (BlockId, Instruction)>,
    readers: HashMap<Word, Vec<BlockId>>,
    constants: RefCell<HashMap<Constant, Word>>,
}

impl Source {
    /// Takes the blocks of the first function.
    pub fn take_from(mut builder: Builder) -> Self {
        let blocks = std::mem::take(&mut builder.module_mut().functions[0].blocks);
        let indices: HashMap<Word, usize> = blocks.iter().filter_map(Block::label_id).zip(0..).collect();
        let edges = blocks.iter().enumerate().flat_map(|(from, block)| {
            let operands = block.instructions.last().into_iter().flat_map(ids);
            operands.filter_map(|id| indices.get(&id)).map(move |&to| (from, to))
        });
        let graph = Graph::new(blocks.len(), edges);
        let (definitions, readers, constants) = Default::default();
        let mut source =
            Self { graph, builder: builder.into(), blocks, indices, definitions, readers, constants };
        for block in source.graph.ids() {
            for instruction in source.instructions(block).to_vec() {
                let reads: Vec<(Word, BlockId)> = match instruction.class.opcode {
                    Op::Phi => source.pairs(&instruction),
                    _ => ids(&instruction).map(|id| (id, block)).collect(),
                };
                reads.into_iter().for_each(|(id, reader)| source.readers.entry(id).or_default().push(reader));
                source.definitions.extend(instruction.result_id.map(|id| (id, (block, instruction))));
            }
        }
        source
    }

    pub fn describe_blocks(&self) -> Vec<BlockInfo> {
        let terminator = |block| match self.graph.successors(block) {
            [] => Terminator::Return,
            _ => Terminator::Branch,
        };
        self.graph.ids().map(terminator).map(BlockInfo::new).collect()
    }

    pub fn instructions(&self, block: BlockId) -> &[Instruction] {
        &self.blocks[self.graph.original(block)].instructions
    }

    /// A phi's operands, each with its predecessor.
    fn pairs(&self, phi: &Instruction) -> Vec<(Word, BlockId)> {
        let operands: Vec<Word> = ids(phi).collect();
        operands
            .chunks(2)
            .filter_map(|pair| Some((pair[0], self.graph.id(self.indices[&pair[1]])?)))
            .collect()
    }

    /// Declares a constant once, so that equal ones compare equal.
    fn constant(&self, opcode: Op, ty: Word, number: Option<u32>) -> Word {
        *self.constants.borrow_mut().entry((opcode, ty, number)).or_insert_with(|| {
            let mut builder = self.builder.borrow_mut();
            let (id, operands) = (builder.id(), number.map(Operand::LiteralBit32).into_iter().collect());
            builder.module_mut().types_global_values.push(Instruction::new(
                opcode,
                Some(ty),
                Some(id),
                operands,
            ));
            id
        })
    }
}

fn ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

impl Ssa for Source {
    type Value = Word;
    type Type = Word;
    type Use = ();

    fn instruction_count(&self) -> usize {
        self.blocks.iter().map(|block| block.instructions.len()).sum()
    }

    fn type_of(&self, value: Word) -> Word {
        let builder = self.builder.borrow();
        let global =
            || builder.module_ref().types_global_values.iter().find(|global| global.result_id == Some(value));
        let definition = self.definitions.get(&value).map(|(_, instruction)| instruction).or_else(global);
        definition.and_then(|instruction| instruction.result_type).expect("each value has a type")
    }

    fn defining_block(&self, value: Word) -> Option<BlockId> {
        self.definitions.get(&value).map(|&(block, _)| block)
    }

    fn definitions(&self, block: BlockId) -> impl Iterator<Item = Word> {
        self.instructions(block).iter().filter_map(|instruction| instruction.result_id)
    }

    fn uses(&self, value: Word) -> impl Iterator<Item = ((), BlockId)> {
        self.readers.get(&value).into_iter().flatten().map(|&block| ((), block))
    }

    fn phis(&self, block: BlockId) -> impl Iterator<Item = Word> {
        self.definitions(block).filter(|value| self.definitions[value].1.class.opcode == Op::Phi)
    }

    fn incoming(&self, phi: Word) -> impl Iterator<Item = (Word, BlockId)> {
        self.pairs(&self.definitions[&phi].1).into_iter()
    }

    fn condition(&self, block: BlockId) -> Word {
        self.instructions(block).last().expect("each block has a terminator").operands[0].unwrap_id_ref()
    }

    fn case_label(&self, _block: BlockId, _case: usize) -> Word {
        unreachable!("`describe_blocks` reports no switch")
    }

    fn return_type(&self) -> Option<Word> {
        None
    }

    fn returned(&self, _block: BlockId) -> Option<Word> {
        None
    }

    fn bool(&self, value: bool) -> Word {
        let ty = self.builder.borrow_mut().type_bool();
        self.constant(if value { Op::ConstantTrue } else { Op::ConstantFalse }, ty, None)
    }

    fn integer(&self, value: u32) -> Word {
        let ty = self.builder.borrow_mut().type_int(32, 0);
        self.constant(Op::Constant, ty, Some(value))
    }

    fn undefined(&self, ty: Word) -> Word {
        self.constant(Op::Undef, ty, None)
    }
}
