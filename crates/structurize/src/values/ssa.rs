//! The caller's IR, as far as the planning of values needs to see it.

use std::hash::Hash;

use crate::graph::BlockId;

/// Read access to a function in SSA form. Unreachable blocks, and the uses in them, are left out.
///
/// The methods with a default are for IRs in which some values cannot pass through a phi.
pub trait Ssa {
    /// An instruction's result, an argument or a constant. Equal constants should compare equal: otherwise
    /// they get phis that they do not need.
    type Value: Copy + Eq + Hash;
    /// The type of a value.
    type Type: Copy + Eq + Hash;
    /// One operand of one instruction. A caller that only emits, and does not edit in place, can use `()`.
    type Use: Copy;

    /// The count of instructions, which sets the budget for phis.
    fn instruction_count(&self) -> usize;
    /// The type of a value.
    fn type_of(&self, value: Self::Value) -> Self::Type;
    /// The block that defines a value. `None` for an argument or a constant.
    fn defining_block(&self, value: Self::Value) -> Option<BlockId>;
    /// The values that a block defines, phis included.
    fn definitions(&self, block: BlockId) -> impl Iterator<Item = Self::Value>;
    /// Each use of a value, by phis and terminators too, with the block that reads it. A phi reads its
    /// operand at the end of the predecessor.
    fn uses(&self, value: Self::Value) -> impl Iterator<Item = (Self::Use, BlockId)>;
    /// The phis of a block.
    fn phis(&self, block: BlockId) -> impl Iterator<Item = Self::Value>;
    /// A phi's operand for each predecessor. A predecessor with several edges may be listed once or for each.
    fn incoming(&self, phi: Self::Value) -> impl Iterator<Item = (Self::Value, BlockId)>;

    /// What a block's conditional branch or switch tests.
    fn condition(&self, block: BlockId) -> Self::Value;
    /// The label of a switch's case. Case 0 is successor 1.
    fn case_label(&self, block: BlockId, case: usize) -> Self::Value;
    /// `None` if the function returns nothing.
    fn return_type(&self) -> Option<Self::Type>;
    /// What a block without successors returns, if anything.
    fn returned(&self, block: BlockId) -> Option<Self::Value>;

    /// The constant `true` or `false`.
    fn bool(&self, value: bool) -> Self::Value;
    /// A 32-bit integer constant.
    fn integer(&self, value: u32) -> Self::Value;
    /// Any value of the type, for a phi operand that no lane reads.
    fn undefined(&self, ty: Self::Type) -> Self::Value;

    /// Whether no phi of this type may be added, as for a token, a resource handle or a logical pointer.
    fn forbids_phi(&self, _ty: Self::Type) -> bool {
        false
    }
    /// Whether to compute the value again where it is needed, and not carry it there in phis. It must be true
    /// for each value whose type forbids a phi.
    fn wants_copy(&self, value: Self::Value) -> bool {
        self.forbids_phi(self.type_of(value))
    }
    /// Whether running the value's instruction again, later and with other lanes, gives the same value.
    fn can_copy(&self, _value: Self::Value) -> bool {
        false
    }
    /// The operands of an instruction that can be copied.
    fn operands(&self, _value: Self::Value) -> impl Iterator<Item = Self::Value> {
        std::iter::empty()
    }
    /// The result of the instruction that a use belongs to, if it has one. It lets the planner skip uses by
    /// phis that it removes.
    fn user(&self, _usage: Self::Use) -> Option<Self::Value> {
        None
    }
    /// Whether a definition outside all loops can move to the entry block, as a stack slot of fixed size can.
    /// The caller must then move those in [`Values::hoisted`](super::Values::hoisted).
    fn can_hoist(&self, _value: Self::Value) -> bool {
        false
    }
    /// Whether a phi counts a loop's rounds. On their way, its operands share added phis only with those of other
    /// counters, so that a driver can still tell that all lanes have the same count.
    fn is_counter(&self, _phi: Self::Value) -> bool {
        false
    }
    /// Whether a use is only a marker, which should be removed if it would need a phi. The caller must then
    /// remove the markers of [`Values::unmarked`](super::Values::unmarked).
    fn is_marker(&self, _usage: Self::Use) -> bool {
        false
    }
}

/// Edits that move values to stack slots, for when phis would be too many. They must not change the graph.
pub trait Spill: Ssa {
    /// Replaces each of these phis with a load at the start of `block`, and a store at the end of each
    /// predecessor.
    fn spill_phis(&mut self, block: BlockId, phis: &[Self::Value]);
    /// Makes one use read `value` from a load in `block`, of a slot that is stored after the definition.
    fn spill_use(&mut self, usage: Self::Use, value: Self::Value, block: BlockId);
}
