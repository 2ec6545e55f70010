//! The function that the caller gets back. The header is made of these declarations.

use std::ffi::c_char;

/// How a call has ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GsStatus {
    /// The result has blocks.
    Ok,
    /// The input breaks a rule of this header, or of SSA form.
    Malformed,
    /// The function is past one of the options' limits.
    PastLimit,
    /// A value whose type forbids a phi would need one.
    NeedsPhi,
    /// The library has a fault.
    InternalError,
}

/// A structured function, or an error.
#[repr(C)]
pub struct GsResult {
    /// Which of the two it is.
    pub status: GsStatus,
    /// Says what is wrong. It is never null.
    pub message: *const c_char,
    /// The block of the input that is at fault, or `GS_NONE`.
    pub block: u32,
    /// The value of the input that is at fault, or `GS_NONE`.
    pub value: u32,
    /// In an order that SPIR-V accepts. A block's label is its index here.
    pub blocks: *const GsNewBlock,
    /// How many `blocks` there are.
    pub block_count: usize,
    /// Each added value has an id below this.
    pub added_count: usize,
}

/// What the id of an operand means.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GsOperandKind {
    /// There is no operand.
    None,
    /// It is the index of a value of the input.
    Input,
    /// It names the result of an added instruction or phi.
    Added,
    /// It is a constant of the bool type, 0 or 1.
    Bool,
    /// It is a constant of the integer type.
    Integer,
    /// It is a type. Any value of that will do, since no lane reads it.
    Undefined,
}

/// A value of the output.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GsOperand {
    /// What `id` means.
    pub kind: GsOperandKind,
    /// An index, a constant or a type.
    pub id: u32,
}

/// A block of the output. Its fields are in the order in which to write them.
#[repr(C)]
pub struct GsNewBlock {
    /// All its phis, and then copies of values that cannot come through a phi. Write no other phi.
    pub prologue: *const GsInstruction,
    /// How many instructions the `prologue` has.
    pub prologue_count: usize,
    /// The block of the input whose instructions go here, without its phis and its terminator, or `GS_NONE`.
    pub body: u32,
    /// What those instructions must read in place of a value. All other operands here are already replaced.
    pub replacements: *const GsReplacement,
    /// How many `replacements` there are.
    pub replacement_count: usize,
    /// Selects and comparisons that compute arguments for the next block.
    pub epilogue: *const GsInstruction,
    /// How many instructions the `epilogue` has.
    pub epilogue_count: usize,
    /// The label of the merge block, or `GS_NONE` if it heads no construct.
    pub merge: u32,
    /// The label of the continue target, or `GS_NONE` if it heads no loop.
    pub continue_target: u32,
    /// The selection control or the loop control.
    pub hint: u32,
    /// How many times to unroll the loop, or 0.
    pub unroll_count: u32,
    /// Its terminator.
    pub exit: GsExit,
}

/// A value that the body of one block must no longer read.
#[repr(C)]
pub struct GsReplacement {
    /// The value of the input.
    pub from: u32,
    /// What takes its place.
    pub to: GsOperand,
}

/// What an instruction of the output does.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GsOperation {
    /// A phi, of the input or added. An operand may be defined in a later block.
    Phi,
    /// What the instruction `original` does, with these operands.
    Copy,
    /// The second operand if the first is true, and else the third.
    Select,
    /// Whether its two operands, which are integers, are equal.
    Equal,
}

/// A phi, or an added instruction.
#[repr(C)]
pub struct GsInstruction {
    /// What it does.
    pub operation: GsOperation,
    /// The value that it defines. A phi of the input may now be in an added block.
    pub result: GsOperand,
    /// The type of that value.
    pub type_id: u32,
    /// For a copy, the value of the input. Otherwise `GS_NONE`.
    pub original: u32,
    /// What it reads.
    pub operands: *const GsOperand,
    /// How many `operands` there are.
    pub operand_count: usize,
    /// For a phi, the label that each operand comes from.
    pub predecessors: *const u32,
}

/// What a terminator of the output does.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GsExitKind {
    /// It goes to its one target.
    Branch,
    /// It goes to the first target if the operand is true, and else to the second.
    IfTrue,
    /// It goes to the first target if `operand - first`, wrapping and unsigned, is less than `count`.
    IfInRange,
    /// It goes to the target after the first whose label equals the operand, and else to the first.
    Switch,
    /// It returns the operand, if there is one.
    Return,
    /// No lane goes on. If the block has a body, write that block's own terminator.
    Unreachable,
}

/// A terminator of the output.
#[repr(C)]
pub struct GsExit {
    /// What it does.
    pub kind: GsExitKind,
    /// What it tests or returns.
    pub operand: GsOperand,
    /// The start of a range.
    pub first: u32,
    /// The length of a range.
    pub count: u32,
    /// Labels of blocks. A switch has its cases in the order that SPIR-V's fallthrough needs.
    pub targets: *const u32,
    /// How many `targets` there are.
    pub target_count: usize,
    /// For a switch, the value of the input for each target after the first.
    pub labels: *const u32,
}
