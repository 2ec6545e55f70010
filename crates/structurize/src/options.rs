//! What the caller can choose: rules beyond SPIR-V's, limits, and forced hints.

use crate::Hint;

/// All choices. The default is SPIR-V's own rules and limits, and the hints of the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// What the result must obey beyond SPIR-V's rules.
    pub rules: Rules,
    /// How large the result may get.
    pub limits: Limits,
    /// Replaces the hint of every selection and switch.
    pub forced_branch_hint: Option<Hint>,
    /// Replaces the hint of every loop.
    pub forced_loop_hint: Option<Hint>,
}

/// Rules for consumers that handle less than SPIR-V allows. Any combination is valid. Each rule costs added
/// blocks or wider phis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    /// Each construct has one exit and a merge of its own. So there is no `continue`, no fallthrough, no case
    /// with two labels, one `break` for each loop, and one return. Each loop has a header and a latch that do
    /// nothing else.
    pub single_exit: bool,
    /// Every merge block has a predecessor. The latch of an endless loop gets an edge that no lane takes.
    pub reachable_merges: bool,
    /// Selectors are 32-bit integers even where a bool would do, and a switch sets them in added cases, not
    /// with `select`s. Mesa 22's lavapipe loses other selectors on the way out of a loop.
    pub constant_selectors: bool,
}

impl Rules {
    /// SPIR-V's rules and no others.
    pub const SPIRV: Self = Self { single_exit: false, reachable_merges: false, constant_selectors: false };
    /// For a consumer that drops unreachable blocks, as LLVM's SPIR-V back end does.
    pub const REACHABLE: Self = Self { single_exit: false, reachable_merges: true, constant_selectors: true };
    /// For a consumer that finds the structure again by itself, and needs the simplest shapes for that.
    pub const STRICT: Self = Self { single_exit: true, reachable_merges: true, constant_selectors: true };
}

/// Bounds on the size of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// How deep constructs may nest. Past it, chains are cut; if that is not enough, it is an error.
    pub nesting: usize,
    /// How many labels a switch may have.
    pub cases: usize,
    /// How many links of an `else if` ladder, or of a row of early exits, stay nested between two cuts.
    pub chain_length: usize,
    /// How many operands added phis may have for each instruction and edge of the input.
    pub phi_operands_per_instruction: usize,
    /// How many operands added phis may have in a function of any size.
    pub min_phi_operands: usize,
}

impl Limits {
    /// SPIR-V's universal limits on nesting and cases, and a linear budget for phis.
    pub const SPIRV: Self = Self {
        nesting: 1023,
        cases: 16_383,
        chain_length: 32,
        phi_operands_per_instruction: 32,
        min_phi_operands: 100_000,
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self::SPIRV
    }
}
