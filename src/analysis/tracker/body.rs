//! A function in the tracker's own instruction set.

use std::cell::OnceCell;
use std::ops::Range;

use index_vec::IndexVec;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::answer::{Reason, Source};
use super::bytes::Bytes;
use super::memory::Slot;
use crate::analysis::slots::is_private;
use crate::ir::{BlockId, Function, Inst, IntPredicate, Opcode, Value};

/// An argument's or an instruction's place among the values of a call.
pub type Register = usize;

#[derive(Clone)]
pub enum Input {
    Register(Register),
    Constant(Bytes),
}

#[derive(Clone)]
pub struct Operand {
    pub input: Input,
    pub size: u32,
    /// The value's width as an integer or a pointer.
    pub bits: u32,
}

/// `size` bytes of `from`, which start at `start` there and at `at` in the result.
pub struct Piece {
    pub at: u32,
    pub from: Operand,
    pub start: u32,
    pub size: u32,
}

/// What gives a value without touching memory.
pub enum Compute {
    Copy(Operand),

    Resize {
        from: Operand,
        bits: u32,
        signed: bool,
    },
    /// From one address space to another.
    CastToSpace(Operand, [Option<u32>; 2]),
    Offset {
        base: Operand,
        constant: i64,
        terms: Vec<(Operand, u64)>,
        may_wrap: bool,
    },
    Binary(Opcode, Box<[Operand; 2]>),
    Compare(IntPredicate, Box<[Operand; 2]>),
    Select(Box<[Operand; 3]>),
    /// A select by a vector, with each lane of that which is a constant.
    SelectLanes(Box<[Operand; 3]>, Vec<Option<bool>>),
    Build(Vec<Piece>),
    /// A vector and an index.
    ExtractLane(Box<[Operand; 2]>),
    /// A vector, a lane and an index.
    InsertLane(Box<[Operand; 3]>),
    Source(Source),
    /// The call that makes a sampler, and its bits.
    Sampler(Source, Operand),
    Unknown(Vec<Operand>, Reason),
}

/// What code that we cannot see may do with a pointer that it gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exposure {
    Read,
    Written,
    Kept,
}

pub enum Action {
    Compute(Compute),
    /// An `insertvalue` that is the only reader of its aggregate, and so can take that register's cells without a copy.
    Insert {
        whole: Register,
        at: u32,
        member: Operand,
    },
    /// The address of the function's slot of that number.
    Slot(usize, Option<u32>),
    Load {
        pointer: Operand,
        is_volatile: bool,
    },
    Store(Box<[Operand; 2]>),
    /// A destination, a source and a length.
    Copy(Box<[Operand; 3]>),
    /// A destination, a byte and a length.
    Fill(Box<[Operand; 3]>),
    Clear(Operand),
    Call(Function, Vec<Operand>),
    /// Why slots are unknown afterwards, and why the result is.
    Expose(Vec<(Operand, Exposure)>, Reason, Reason),
    Observe(usize, Operand),
}

pub struct Step {
    pub inst: Inst,
    pub action: Action,
    pub result: Option<Register>,
    /// The size of the result.
    pub size: u32,
}

pub struct Edge {
    pub to: BlockId,
    /// The value of the condition that takes this edge; `None` for all other values.
    pub label: Option<u64>,
    pub phis: Vec<(Register, Operand)>,
}

pub struct Block {
    pub steps: Range<usize>,
    pub is_on_cycle: bool,
    pub is_header: bool,
    pub edges: SmallVec<[Edge; 1]>,
    pub condition: Option<Operand>,
    /// `Some` for a return, with its value if it has one.
    pub returns: Option<Option<Operand>>,
}

pub struct Parameter {
    pub source: Source,
    pub size: u32,
    /// The slot that holds its copy, if it is `byval`.
    pub copy: Option<usize>,
}

#[derive(Default)]
pub struct Body {
    /// Their registers come first.
    pub parameters: Vec<Parameter>,
    pub registers: usize,
    pub calls_itself: bool,
    pub slots: Vec<Slot>,
    pub steps: Vec<Step>,
    /// In reverse postorder.
    pub blocks: IndexVec<BlockId, Block>,
    /// The instructions on cycles that are sources, and so have a new value in each iteration.
    pub repeated: FxHashSet<Value>,
    pub private_slots: OnceCell<Vec<usize>>,
}

impl Body {
    /// The slots that no other call can reach. Only recursive functions are asked.
    pub fn private_slots(&self) -> &[usize] {
        let private = |step: &Step| match step.action {
            Action::Slot(index, _) if is_private(step.inst.value()) => Some(index),
            _ => None,
        };
        self.private_slots.get_or_init(|| self.steps.iter().filter_map(private).collect())
    }

    pub fn size(&self) -> usize {
        self.steps.len() + self.blocks.len()
    }
}
