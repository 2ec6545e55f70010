//! Plans how values follow the new edges. Nothing is edited, so what cannot follow is an early error.
//!
//! A lane on its way to a goal carries *cargo*: its selector, the operands of the goal's phis, and
//! values whose definition no longer dominates the goal. A lane has one goal at a time, so all goals
//! share the same few slots, and an added block has at most one phi for each slot.
//!
//! Tokens, resource handles and logical pointers cannot be cargo. They are computed again at the goal.

mod cargo;
mod dominance;
mod needs;
mod parameters;
mod restrictions;
mod selectors;
mod spill;

use index_vec::{IndexVec, define_index_type};
use smallvec::SmallVec;

pub use selectors::Selectors;

use super::Input;
use super::plan::{NodeId, Plan};
use crate::ir::{Error, Inst, Result, Type, Use, Value};
use dominance::Dominance;
use needs::Needs;
use restrictions::Restrictions;

/// Phi operands allowed for each instruction and edge of the input, before values go through memory.
const OPERANDS_FOR_EACH: usize = 32;
const OPERANDS_AT_LEAST: usize = 100_000;

define_index_type! {
    pub struct StepId = u32;
}

/// A value that exists, or one that a step will make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Ir(Value),
    Step(StepId),
}

/// An instruction to add.
pub struct Step {
    pub node: NodeId,
    pub ty: Type,
    pub kind: StepKind,
    pub is_selector: bool,
    /// For a phi, one for each incoming edge of the node.
    pub operands: SmallVec<[Source; 3]>,
    pub is_used: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepKind {
    Phi,
    /// At the end of a block that reaches one node with several goals.
    Select,
    /// Tests such a block's switch for one label.
    Equal,
    /// At the start of a goal.
    Copy(Inst),
}

#[derive(Default)]
pub struct Values {
    /// Operands come before their users, except for those of phis.
    pub steps: IndexVec<StepId, Step>,
    /// Operands whose definition no longer dominates them.
    pub patches: Vec<(Use, Source)>,
    /// Phis of the input, with an operand for each incoming edge of their node.
    pub rewritten: Vec<(Inst, NodeId, SmallVec<[Source; 3]>)>,
    /// Phis of the input that an added phi takes over from, name and all.
    pub moved: Vec<(Inst, StepId)>,
    /// Phis of the input that only renamed a restricted value.
    pub aliases: Vec<(Inst, Value)>,
    /// Stack slots that move to the entry.
    pub hoisted: Vec<Inst>,
    /// Stack slots that lose their lifetime markers.
    pub unmarked: Vec<Value>,
    /// The selector that each guard tests.
    pub tested: Vec<(NodeId, Source)>,
    pub returned: Option<Source>,
    pub selectors: Selectors,
    pub went_through_memory: bool,
}

/// Why planning stopped.
enum Failure {
    Refused(Error),
    OverBudget,
}

/// What one attempt at planning works from.
struct Planner<'a> {
    input: &'a Input<'a>,
    plan: &'a Plan,
    dominance: Dominance<'a>,
    restrictions: Restrictions,
    /// Leaves out all that could go through memory, to find the errors alone.
    only_restricted: bool,
    /// The phi operands that may still be planned.
    budget: std::cell::Cell<usize>,
}

impl Planner<'_> {
    fn spend(&self, operands: usize) -> std::result::Result<(), Failure> {
        self.budget.set(self.budget.get().checked_sub(operands).ok_or(Failure::OverBudget)?);
        Ok(())
    }

    fn attempt(&mut self, budget: usize, only_restricted: bool) -> Result<Option<Values>> {
        (self.budget, self.only_restricted) = (budget.into(), only_restricted);
        match Needs::find(self).and_then(|needs| cargo::ship(self, &needs)) {
            Ok(values) => Ok(Some(values)),
            Err(Failure::OverBudget) => Ok(None),
            Err(Failure::Refused(error)) => Err(error),
        }
    }
}

/// Values live across many guards would need quadratically many phis. Past a budget, and only once no
/// error is possible, they are moved to stack slots instead.
pub fn plan(input: &Input, plan: &Plan) -> Result<Values> {
    let mut planner = Planner {
        input,
        plan,
        dominance: Dominance::new(input, plan),
        restrictions: Restrictions::new(input.session.module()),
        only_restricted: false,
        budget: 0.into(),
    };
    let budget = OPERANDS_AT_LEAST.max(OPERANDS_FOR_EACH * input.survey.size);
    if let Some(values) = planner.attempt(budget, false)? {
        return Ok(values);
    }
    planner.attempt(usize::MAX, true)?;
    spill::spill(&planner);
    let values = planner.attempt(usize::MAX, false)?.expect("there is no budget");
    Ok(Values { went_through_memory: true, ..values })
}
