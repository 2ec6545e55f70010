//! The function that the caller hands in. The header is made of these declarations.
//!
//! A C caller can put any number in an enum, so the fields that choose are plain integers.

use gpu_structurize::{Limits, Options, Rules};

use crate::writer::Failure;

/// Stands for no block, no value or no type.
pub const GS_NONE: u32 = 0xffff_ffff;

/// One successor, or two: for true, then for false.
pub const GS_BRANCH: u32 = 0;
/// The default, then one successor for each label.
pub const GS_SWITCH: u32 = 1;
/// No successor.
pub const GS_RETURN: u32 = 2;
/// No successor, and no lane goes on. It also stands for `OpKill` and the like.
pub const GS_UNREACHABLE: u32 = 3;

/// A block has a wave operation or a derivative, which the same lanes must still run together.
pub const GS_CONVERGENT: u32 = 1;
/// A block has a barrier. It is convergent, and stays out of continue constructs.
pub const GS_BARRIER: u32 = 2;

/// A value is a phi.
pub const GS_PHI: u32 = 1;
/// No phi of a value's type may be added, as for a resource handle or a logical pointer. It counts for the whole type.
pub const GS_FORBIDS_PHI: u32 = 2;
/// Running a value's instruction again, later and with other lanes, gives the same value.
pub const GS_CAN_COPY: u32 = 4;

/// Each construct gets one exit and a merge of its own, and the function one return.
pub const GS_SINGLE_EXIT: u32 = 1;
/// Each merge block gets a predecessor.
pub const GS_REACHABLE_MERGES: u32 = 2;
/// Selectors are 32-bit integers even where a bool would do, and no select sets them.
pub const GS_CONSTANT_SELECTORS: u32 = 4;

/// A function in SSA form. Blocks and values are named by their indices, and types by any numbers.
#[repr(C)]
pub struct GsFunction {
    /// The first is the entry, and no block may branch to it.
    pub blocks: *const GsBlock,
    /// How many `blocks` there are.
    pub block_count: usize,
    /// Arguments, constants and instructions, also those without a result. Terminators are not among them.
    pub values: *const GsValue,
    /// How many `values` there are.
    pub value_count: usize,
    /// These keep an operation in the loop that its author wrote it in, even if it is on no cycle.
    pub token_uses: *const GsTokenUse,
    /// How many `token_uses` there are.
    pub token_use_count: usize,
    /// The type of a condition.
    pub bool_type: u32,
    /// The type of a 32-bit integer.
    pub integer_type: u32,
    /// `GS_NONE` if the function returns nothing.
    pub return_type: u32,
}

/// A block of the input.
#[repr(C)]
pub struct GsBlock {
    /// `GS_BRANCH`, `GS_SWITCH`, `GS_RETURN` or `GS_UNREACHABLE`.
    pub terminator: u32,
    /// The value that the terminator tests or returns. It is ignored if there is none.
    pub operand: u32,
    /// Blocks, in the terminator's order.
    pub successors: *const u32,
    /// How many `successors` there are.
    pub successor_count: usize,
    /// For a switch, the constant value for each successor after the first.
    pub labels: *const u32,
    /// 0, `GS_CONVERGENT` or `GS_BARRIER`.
    pub convergence: u32,
    /// SPIR-V's selection control for the terminator: 0, 1 to flatten, or 2 not to.
    pub branch_hint: u32,
    /// SPIR-V's loop control for the loop that the block heads: 0, 1 to unroll, or 2 not to.
    pub loop_hint: u32,
    /// How many times to unroll that loop if it has no hint, or 0.
    pub unroll_count: u32,
}

/// An argument, a constant or an instruction.
#[repr(C)]
pub struct GsValue {
    /// Its type.
    pub type_id: u32,
    /// The block that holds it, or `GS_NONE` for an argument or a constant.
    pub block: u32,
    /// Any of `GS_PHI`, `GS_FORBIDS_PHI` and `GS_CAN_COPY`.
    pub flags: u32,
    /// The values that it reads.
    pub operands: *const u32,
    /// How many `operands` there are.
    pub operand_count: usize,
    /// For a phi, the block that each operand comes from.
    pub predecessors: *const u32,
}

/// The innermost loop around the block that defines a convergence token grows to hold the block that uses it.
#[repr(C)]
pub struct GsTokenUse {
    /// The block that defines the token. It must dominate the other.
    pub defined: u32,
    /// The block that uses it.
    pub used: u32,
}

/// With all fields 0, the result follows SPIR-V's own rules and limits.
#[repr(C)]
#[derive(Default)]
pub struct GsOptions {
    /// Any of `GS_SINGLE_EXIT`, `GS_REACHABLE_MERGES` and `GS_CONSTANT_SELECTORS`.
    pub rules: u32,
    /// How deep constructs may nest. 0 stands for 1,023.
    pub max_nesting: usize,
    /// How many labels a switch may have. 0 stands for 16,383.
    pub max_cases: usize,
    /// How many operands added phis may have, or 32 for each value and edge if that is more. 0 stands for 100,000.
    pub max_phi_operands: usize,
}

impl GsOptions {
    pub(crate) fn read(&self) -> Result<Options, Failure> {
        if self.rules & !(GS_SINGLE_EXIT | GS_REACHABLE_MERGES | GS_CONSTANT_SELECTORS) != 0 {
            return Err(Failure::malformed("the options have an unknown rule"));
        }
        let rules = Rules {
            single_exit: self.rules & GS_SINGLE_EXIT != 0,
            reachable_merges: self.rules & GS_REACHABLE_MERGES != 0,
            constant_selectors: self.rules & GS_CONSTANT_SELECTORS != 0,
        };
        let or = |given: usize, default: usize| if given == 0 { default } else { given };
        let limits = Limits {
            nesting: or(self.max_nesting, Limits::SPIRV.nesting),
            cases: or(self.max_cases, Limits::SPIRV.cases),
            min_phi_operands: or(self.max_phi_operands, Limits::SPIRV.min_phi_operands),
            ..Limits::SPIRV
        };
        Ok(Options { rules, limits, ..Options::default() })
    }
}
