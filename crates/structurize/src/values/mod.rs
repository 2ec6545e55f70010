//! Plans how values follow the new edges.
//!
//! A rerouted edge passes added blocks on the way to its destination. Three kinds of value must get through
//! those blocks: the selector, the operands of the destination's phis, and values whose definition no longer
//! dominates their uses. Think of the last two as the destination's block *parameters*, and of what an edge
//! brings for them as its *arguments*.
//!
//! A lane has one destination at a time, so the arguments for all destinations share the same few *slots*, and
//! an added block has at most one phi for each slot. Values whose type forbids a phi are computed again at the
//! destination instead.
//!
//! | Step | Finds |
//! |---|---|
//! | `dominance` | which definitions no longer dominate what they did |
//! | `live_ins` | which values each block must therefore receive, or compute again |
//! | `parameters` | each destination's parameters, and their slots |
//! | `selectors` | the type and the constants of each selector |
//! | `propagation` | the phis, in one walk over the plan |

mod dominance;
mod error;
mod live_ins;
mod parameters;
mod propagation;
mod selectors;
mod spill;
mod ssa;

use std::cell::Cell;

use index_vec::{IndexVec, define_index_type};
use smallvec::SmallVec;

pub use error::ValueError;
pub use ssa::{Spill, Ssa};

use crate::graph::BlockId;
use crate::plan::{NodeId, Plan};
use crate::{Input, Structure};
use dominance::Dominance;
use error::check_form;
use live_ins::LiveIns;

define_index_type! {
    /// An instruction to add.
    pub struct AddedId = u32;
}

/// A value that exists, or one that is to be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand<V> {
    /// A value of the input, or a constant.
    Input(V),
    /// The result of an added instruction.
    Added(AddedId),
}

/// The operands of one instruction.
pub type Operands<V> = SmallVec<[Operand<V>; 3]>;

/// An instruction to add.
#[derive(Clone, Debug)]
pub struct Added<V, T> {
    /// The node that holds it.
    pub node: NodeId,
    /// The type of its result.
    pub ty: T,
    /// What it does.
    pub operation: Operation<V>,
    /// For a phi, one for each of the node's [incoming edges](Plan::incoming).
    pub operands: Operands<V>,
    /// Whether its result is a selector.
    pub is_selector: bool,
    /// Whether anything reads it. The others are not to be made.
    pub is_used: bool,
}

/// What an added instruction does, and so where in its node it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation<V> {
    /// A phi.
    Phi,
    /// A copy of this instruction of the input with new operands, after the phis.
    Copy(V),
    /// `condition ? first : second`, before the terminator of a block that reaches one node with several
    /// destinations.
    Select,
    /// Compares such a block's switch value with one label, before the terminator.
    Equal,
}

/// What a two-way branch tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Condition<V> {
    /// The bool is true.
    IsTrue(Operand<V>),
    /// The integer `selector` is `number`.
    Equals { selector: Operand<V>, number: u32 },
    /// `selector - first`, wrapping and unsigned, is less than `count`.
    InRange { selector: Operand<V>, first: u32, count: u32 },
}

impl<V: Copy> Condition<V> {
    /// The same test of another value.
    pub(crate) fn map(mut self, change: impl FnOnce(Operand<V>) -> Operand<V>) -> Self {
        let (Self::IsTrue(selector) | Self::Equals { selector, .. } | Self::InRange { selector, .. }) =
            &mut self;
        *selector = change(*selector);
        self
    }

    /// The value that it tests.
    pub fn operand(self) -> Operand<V> {
        match self {
            Self::IsTrue(selector) | Self::Equals { selector, .. } | Self::InRange { selector, .. } => {
                selector
            }
        }
    }
}

/// The terminator of a guard.
#[derive(Clone, Copy, Debug)]
pub struct GuardBranch<V> {
    /// The test of the selector.
    pub condition: Condition<V>,
    /// Where to go if it holds, and where if not.
    pub targets: [NodeId; 2],
}

/// A use that must read another value, since its definition no longer dominates it.
#[derive(Clone, Copy, Debug)]
pub struct Patch<V, U> {
    /// The use.
    pub usage: U,
    /// The block that reads it.
    pub block: BlockId,
    /// What it reads in the input.
    pub old: V,
    /// What it is to read.
    pub new: Operand<V>,
}

/// All changes to a function's values. [`Structure::emit`] applies them; a caller that edits its function in
/// place reads the fields.
pub struct Values<S: Ssa> {
    /// Operands come before their users, except for those of phis.
    pub added: IndexVec<AddedId, Added<S::Value, S::Type>>,
    /// The uses to change.
    pub patches: Vec<Patch<S::Value, S::Use>>,
    /// Phis of the input, with their node and a new operand for each of its incoming edges.
    pub rewritten: Vec<(S::Value, NodeId, Operands<S::Value>)>,
    /// Phis of the input that move to an added block: the added phi replaces each.
    pub moved: Vec<(S::Value, AddedId)>,
    /// Phis of a forbidden type whose operands are all one value. Each is removed in favour of that value.
    pub aliases: Vec<(S::Value, S::Value)>,
    /// Definitions that move to the entry block. See [`Ssa::can_hoist`].
    pub hoisted: Vec<S::Value>,
    /// Values that lose all their markers. See [`Ssa::is_marker`].
    pub unmarked: Vec<S::Value>,
    /// The terminator of each guard, in the plan's order.
    pub guards: Vec<GuardBranch<S::Value>>,
    /// What the added return of [`Rules::single_exit`](crate::Rules::single_exit) returns.
    pub returned: Option<Operand<S::Value>>,
    /// Whether [`Values::plan_or_spill`] moved values to stack slots.
    pub spilled: bool,
}

type Result<T, S> = std::result::Result<T, ValueError<<S as Ssa>::Value>>;

impl<S: Ssa> Values<S> {
    /// Plans the values of a function, and edits nothing.
    ///
    /// Many values that are live across many guards need quadratically many phi operands. Past the limit,
    /// that is [`ValueError::TooManyPhis`].
    pub fn plan(structure: &Structure, ssa: &S) -> Result<Self, S> {
        check_form(structure, ssa)?;
        Planner::new(structure, &Dominance::new(structure, ssa), ssa).within_budget().run()
    }

    /// Like [`plan`](Self::plan), but past the limit it moves values to stack slots, at a linear cost. It
    /// edits the function only once it has found no error.
    pub fn plan_or_spill(structure: &Structure, ssa: &mut S) -> Result<Self, S>
    where
        S: Spill,
    {
        check_form(structure, ssa)?;
        let dominance = Dominance::new(structure, ssa);
        match Planner::new(structure, &dominance, ssa).within_budget().run() {
            Err(ValueError::TooManyPhis) => {}
            result => return result,
        }
        Planner { only_forbidden: true, ..Planner::new(structure, &dominance, ssa) }.run()?;
        spill::spill(structure, &dominance, ssa);
        Ok(Self { spilled: true, ..Planner::new(structure, &dominance, ssa).run()? })
    }
}

/// One attempt at planning.
struct Planner<'a, S: Ssa> {
    input: &'a Input<'a>,
    plan: &'a Plan,
    dominance: &'a Dominance<'a, S::Value>,
    ssa: &'a S,
    /// Leaves out the values that could be spilled. What remains is cheap to plan, and has all the errors.
    only_forbidden: bool,
    /// The phi operands that may still be planned.
    budget: Cell<usize>,
}

impl<'a, S: Ssa> Planner<'a, S> {
    fn new(structure: &'a Structure, dominance: &'a Dominance<'a, S::Value>, ssa: &'a S) -> Self {
        let Structure { input, plan } = structure;
        Self { input, plan, dominance, ssa, only_forbidden: false, budget: Cell::new(usize::MAX) }
    }

    fn within_budget(self) -> Self {
        let (graph, limits) = (self.input.graph, self.input.options.limits);
        let edges: usize = graph.ids().map(|block| graph.successors(block).len()).sum();
        let linear = limits.phi_operands_per_instruction.saturating_mul(self.ssa.instruction_count() + edges);
        Self { budget: Cell::new(linear.max(limits.min_phi_operands)), ..self }
    }

    fn run(&self) -> Result<Values<S>, S> {
        propagation::propagate(self, &LiveIns::find(self)?)
    }

    fn spend(&self, operands: usize) -> Result<(), S> {
        self.budget.set(self.budget.get().checked_sub(operands).ok_or(ValueError::TooManyPhis)?);
        Ok(())
    }

    fn entry_for(&self, value: S::Value, user: BlockId) -> Option<BlockId> {
        self.dominance.entry_for(self.ssa, value, user)
    }
}

#[cfg(all(test, feature = "petgraph"))]
mod tests {
    use super::*;
    use crate::testing::{Program, Shape, Type, assert_program_right, assert_right};
    use crate::{Convergence, Limits, Options, Rules};

    /// A loop with two exits, whose convergent code must follow it. Block 2 then no longer dominates block 3.
    fn two_exits() -> Shape {
        let mut shape = Shape::new(&[&[1][..], &[2, 4], &[3, 1], &[5], &[5], &[]]);
        shape.blocks.iter_mut().for_each(|block| block.convergence = Convergence::Convergent);
        shape
    }

    fn no_phis() -> Options {
        let limits = Limits { phi_operands_per_instruction: 0, min_phi_operands: 0, ..Limits::SPIRV };
        Options { limits, ..Options::default() }
    }

    #[test]
    fn two_destinations_need_only_a_bool_selector() {
        let shape = two_exits();
        for (rules, expected) in [(Rules::SPIRV, Type::Bool), (Rules::REACHABLE, Type::Integer)] {
            let structure =
                Structure::new(shape.function(), Options { rules, ..Options::default() }).unwrap();
            let values = Values::plan(&structure, &Program::new(&shape)).unwrap();
            let selectors = values.added.iter().filter(|added| added.is_selector && added.is_used);
            assert_eq!(selectors.map(|added| added.ty).collect::<Vec<_>>(), [expected]);
        }
    }

    #[test]
    fn past_the_budget_values_are_spilled_or_refused() {
        let shape = two_exits();
        let structure = Structure::new(shape.function(), no_phis()).unwrap();
        assert_eq!(Values::plan(&structure, &Program::new(&shape)).err(), Some(ValueError::TooManyPhis));

        let values = Values::plan_or_spill(&structure, &mut Program::new(&shape)).unwrap();
        assert!(values.spilled && values.added.iter().all(|added| added.is_selector));
        assert_right(&shape, no_phis());
    }

    #[test]
    fn a_handle_is_computed_again() {
        let shape = two_exits();
        let mut program = Program::new(&shape);
        let handle = program.add_handle(shape.id(2), shape.id(3), true);
        let structure = Structure::new(shape.function(), Options::default()).unwrap();
        let values = Values::plan(&structure, &program).unwrap();
        let handles = values.added.iter().filter(|added| added.ty == Type::Handle);
        assert_eq!(handles.map(|added| added.operation).collect::<Vec<_>>(), [Operation::Copy(handle)]);
        assert_program_right(&shape, &program, Options::default());
        assert_program_right(&shape, &program, no_phis());
    }

    #[test]
    fn a_handle_that_cannot_be_copied_is_refused_before_any_spill() {
        let shape = two_exits();
        let mut program = Program::new(&shape);
        let value = program.add_handle(shape.id(2), shape.id(3), false);
        let (before, structure) =
            (program.instruction_count(), Structure::new(shape.function(), no_phis()).unwrap());
        let error = Values::plan_or_spill(&structure, &mut program).err();
        assert_eq!(error, Some(ValueError::CannotCopy { value, block: 3 }));
        assert_eq!(program.instruction_count(), before);
    }
}
