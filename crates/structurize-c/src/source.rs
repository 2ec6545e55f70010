//! Checks the caller's arrays, and shows them to the structurizer.

use std::collections::HashSet;
use std::fmt;

use gpu_structurize::graph::{BlockId, Graph};
use gpu_structurize::index_vec::IndexVec;
use gpu_structurize::values::Ssa;
use gpu_structurize::{BlockInfo, Convergence, Hint, LoopHint, Terminator};

use crate::writer::Failure;
use crate::*;

/// A value of the input, or a constant that the structurizer asks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value {
    Input(u32),
    Bool(bool),
    Integer(u32),
    Undefined(u32),
}

/// An error names a value this way. It is never about a constant that the caller has not made.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Self::Input(index) = self { write!(f, "value {index}") } else { write!(f, "a constant") }
    }
}

struct Definition<'a> {
    raw: &'a GsValue,
    operands: &'a [u32],
    /// Empty unless it is a phi.
    predecessors: &'a [u32],
    /// Each value that reads it, or `None` for a terminator, with the block where it does.
    readers: Vec<(Option<u32>, BlockId)>,
}

pub struct Source<'a> {
    pub graph: Graph,
    pub infos: Vec<BlockInfo>,
    pub token_uses: Vec<(BlockId, BlockId)>,
    function: &'a GsFunction,
    /// The operand and the labels of each terminator.
    ends: IndexVec<BlockId, (Option<u32>, &'a [u32])>,
    values: Vec<Definition<'a>>,
    contents: IndexVec<BlockId, Vec<u32>>,
    types_without_phis: HashSet<u32>,
}

/// # Safety
/// `start` is null, or points to `count` items that outlive `'a`.
unsafe fn list<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T], Failure> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => {
            Err(Failure::malformed(format!("{name} is null, and should have {count} items")))
        }
        _ if count >= GS_NONE as usize => Err(Failure::malformed(format!("{name} has too many items"))),
        // SAFETY: the caller promises it.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

fn choice<T: Copy>(choices: &[T], number: u32, name: &str) -> Result<T, Failure> {
    choices.get(number as usize).copied().ok_or_else(|| Failure::malformed(format!("{number} is no {name}")))
}

fn describe(block: &GsBlock) -> Result<BlockInfo, Failure> {
    use Terminator::*;
    let convergences = [Convergence::None, Convergence::Convergent, Convergence::Barrier];
    Ok(BlockInfo {
        terminator: choice(&[Branch, Switch, Return, Unreachable], block.terminator, "terminator")?,
        convergence: choice(&convergences, block.convergence, "convergence")?,
        branch_hint: choice(&Hint::ALL, block.branch_hint, "hint")?,
        loop_hint: LoopHint {
            hint: choice(&Hint::ALL, block.loop_hint, "hint")?,
            unroll_count: Some(block.unroll_count).filter(|&count| count > 0 && block.loop_hint == 0),
        },
    })
}

impl<'a> Source<'a> {
    /// # Safety
    /// Each list of the function is null, or as long as its count says.
    pub unsafe fn read(function: &'a GsFunction) -> Result<Self, Failure> {
        // SAFETY: the caller promises that for each list.
        let (blocks, values, tokens) = unsafe {
            (
                list(function.blocks, function.block_count, "blocks")?,
                list(function.values, function.value_count, "values")?,
                list(function.token_uses, function.token_use_count, "token_uses")?,
            )
        };
        let mut edges = Vec::new();
        for (from, block) in blocks.iter().enumerate() {
            // SAFETY: as above.
            let successors = unsafe { list(block.successors, block.successor_count, "successors") };
            edges.extend(successors.map_err(|it| it.in_block(from))?.iter().map(|&to| (from, to as usize)));
        }
        let graph = Graph::new(blocks.len(), edges);
        graph.check()?;
        let mut source = Self {
            infos: Vec::new(),
            token_uses: Vec::new(),
            function,
            ends: IndexVec::new(),
            values: Vec::new(),
            contents: graph.table(Vec::new()),
            types_without_phis: HashSet::new(),
            graph,
        };
        for (index, value) in (0..).zip(values) {
            // SAFETY: as above.
            unsafe { source.add_value(value) }.map_err(|it| it.in_value(index))?;
        }
        for index in 0..values.len() as u32 {
            source.add_reads(index).map_err(|it| it.in_value(index))?;
        }
        for block in source.graph.ids() {
            let index = source.graph.original(block);
            // SAFETY: as above.
            unsafe { source.add_block(block, &blocks[index]) }.map_err(|it| it.in_block(index))?;
        }
        for token in tokens {
            match (source.block(token.defined)?, source.block(token.used)?) {
                (Some(defined), Some(used)) => source.token_uses.push((defined, used)),
                (None, Some(_)) => {
                    return Err(
                        Failure::malformed("its token is never defined").in_block(token.used as usize)
                    );
                }
                (_, None) => {}
            }
        }
        Ok(source)
    }

    /// # Safety
    /// As for [`Self::read`].
    unsafe fn add_value(&mut self, raw: &'a GsValue) -> Result<(), Failure> {
        let is_phi = raw.flags & GS_PHI != 0;
        if raw.flags & !(GS_PHI | GS_FORBIDS_PHI | GS_CAN_COPY) != 0 {
            return Err(Failure::malformed("it has an unknown flag"));
        } else if raw.block == GS_NONE && (is_phi || raw.operand_count > 0) {
            return Err(Failure::malformed("it is an instruction, and has no block"));
        }
        // SAFETY: the caller promises it.
        let (operands, predecessors) = unsafe {
            (
                list(raw.operands, raw.operand_count, "operands")?,
                list(raw.predecessors, if is_phi { raw.operand_count } else { 0 }, "predecessors")?,
            )
        };
        self.types_without_phis.extend((raw.flags & GS_FORBIDS_PHI != 0).then_some(raw.type_id));
        self.values.push(Definition { raw, operands, predecessors, readers: Vec::new() });
        Ok(())
    }

    fn add_reads(&mut self, index: u32) -> Result<(), Failure> {
        let Definition { raw, operands, predecessors, .. } = self.values[index as usize];
        let home = if raw.block == GS_NONE { None } else { self.block(raw.block)? };
        let Some(home) = home else { return Ok(()) };
        self.contents[home].push(index);
        for (place, &operand) in operands.iter().enumerate() {
            if let Some(reader) = predecessors.get(place).map_or(Ok(Some(home)), |&from| self.block(from))? {
                self.add_read(operand, Some(index), reader)?;
            }
        }
        Ok(())
    }

    fn add_read(&mut self, value: u32, user: Option<u32>, reader: BlockId) -> Result<(), Failure> {
        let missing = || Failure::malformed(format!("there is no value {value}"));
        let read = self.values.get_mut(value as usize).ok_or_else(missing)?;
        if read.raw.block != GS_NONE && self.graph.id(read.raw.block as usize).is_none() {
            return Err(Failure::malformed(format!("it reads value {value}, whose block never runs")));
        }
        read.readers.push((user, reader));
        Ok(())
    }

    /// # Safety
    /// As for [`Self::read`].
    unsafe fn add_block(&mut self, id: BlockId, block: &'a GsBlock) -> Result<(), Failure> {
        let info = describe(block)?;
        let has_operand = match info.terminator {
            Terminator::Branch => block.successor_count == 2,
            Terminator::Switch => true,
            Terminator::Return => self.function.return_type != GS_NONE,
            Terminator::Unreachable => false,
        };
        let cases =
            if info.terminator == Terminator::Switch { block.successor_count.saturating_sub(1) } else { 0 };
        // SAFETY: the caller promises it.
        let labels = unsafe { list(block.labels, cases, "labels") }?;
        let is_constant =
            |&label: &u32| self.values.get(label as usize).is_some_and(|it| it.raw.block == GS_NONE);
        if !labels.iter().all(is_constant) {
            return Err(Failure::malformed("a label of its switch is no constant"));
        }
        if has_operand {
            self.add_read(block.operand, None, id)?;
        }
        self.infos.push(info);
        self.ends.push((has_operand.then_some(block.operand), labels));
        Ok(())
    }

    /// `None` for a block that the entry does not reach.
    fn block(&self, index: u32) -> Result<Option<BlockId>, Failure> {
        if index as usize >= self.function.block_count {
            return Err(Failure::malformed(format!("there is no block {index}")));
        }
        Ok(self.graph.id(index as usize))
    }

    fn definition(&self, value: Value) -> Option<&Definition<'a>> {
        if let Value::Input(index) = value { Some(&self.values[index as usize]) } else { None }
    }

    fn has_flag(&self, value: Value, flag: u32) -> bool {
        self.definition(value).is_some_and(|it| it.raw.flags & flag != 0)
    }
}

impl Ssa for Source<'_> {
    type Value = Value;
    type Type = u32;
    /// The value that reads, unless a terminator does.
    type Use = Option<u32>;

    fn instruction_count(&self) -> usize {
        self.values.len()
    }

    fn type_of(&self, value: Value) -> u32 {
        match value {
            Value::Input(index) => self.values[index as usize].raw.type_id,
            Value::Bool(_) => self.function.bool_type,
            Value::Integer(_) => self.function.integer_type,
            Value::Undefined(ty) => ty,
        }
    }

    fn defining_block(&self, value: Value) -> Option<BlockId> {
        self.graph.id(self.definition(value)?.raw.block as usize)
    }

    fn definitions(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.contents[block].iter().copied().map(Value::Input)
    }

    fn uses(&self, value: Value) -> impl Iterator<Item = (Option<u32>, BlockId)> {
        self.definition(value).into_iter().flat_map(|it| it.readers.iter().copied())
    }

    fn phis(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.definitions(block).filter(|&value| self.has_flag(value, GS_PHI))
    }

    fn incoming(&self, phi: Value) -> impl Iterator<Item = (Value, BlockId)> {
        let pairs = self.definition(phi).into_iter().flat_map(|it| it.operands.iter().zip(it.predecessors));
        pairs.filter_map(|(&value, &from)| Some((Value::Input(value), self.graph.id(from as usize)?)))
    }

    fn condition(&self, block: BlockId) -> Value {
        Value::Input(self.ends[block].0.expect("each branch and switch has an operand"))
    }

    fn case_label(&self, block: BlockId, case: usize) -> Value {
        Value::Input(self.ends[block].1[case])
    }

    fn return_type(&self) -> Option<u32> {
        Some(self.function.return_type).filter(|&ty| ty != GS_NONE)
    }

    fn returned(&self, block: BlockId) -> Option<Value> {
        self.ends[block].0.map(Value::Input)
    }

    fn bool(&self, value: bool) -> Value {
        Value::Bool(value)
    }

    fn integer(&self, value: u32) -> Value {
        Value::Integer(value)
    }

    fn undefined(&self, ty: u32) -> Value {
        Value::Undefined(ty)
    }

    fn forbids_phi(&self, ty: u32) -> bool {
        self.types_without_phis.contains(&ty)
    }

    fn can_copy(&self, value: Value) -> bool {
        self.has_flag(value, GS_CAN_COPY) && !self.has_flag(value, GS_PHI)
    }

    fn operands(&self, value: Value) -> impl Iterator<Item = Value> {
        self.definition(value).into_iter().flat_map(|it| it.operands.iter().copied().map(Value::Input))
    }

    fn user(&self, usage: Option<u32>) -> Option<Value> {
        usage.map(Value::Input)
    }
}
