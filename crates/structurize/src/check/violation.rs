//! The ways in which a structure can be invalid.

use std::fmt;

use super::Id;

/// A broken rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The block at fault.
    pub block: Id,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// It names this block, which is past the last. A function without blocks lacks its entry so.
    UnknownBlock(Id),
    /// It lies in more constructs than this limit.
    TooDeep(usize),
    /// Its successors do not fit its kind of terminator.
    WrongSuccessorCount,
    /// A loop header ends in something other than a branch.
    LoopWithoutBranch,
    /// A selection header has nothing to select.
    SelectionWithoutChoice,
    /// It declares a block that another declaration has taken.
    AlreadyDeclared(Declared, Id),
    /// It declares a block that it does not strictly dominate.
    DoesNotDominate(Declared, Id),
    /// Its switch declares no merge.
    SwitchWithoutMerge,
    /// Its switch has more labels than this limit.
    TooManyCases(usize),
    /// Both edges of its conditional branch lead to one block.
    EqualTargets,
    /// Its conditional branch declares no merge, and is no break or continue.
    BranchWithoutMerge,
    /// It has no successor, so the back edge does not post-dominate the continue target.
    EndsInContinueConstruct,
    /// It has a back edge to this block, which is no loop header.
    UndeclaredLoop(Id),
    /// Its edge to this block is none of the exits that SPIR-V allows.
    LeavesConstruct(Id),
    /// Its case falls into two others.
    FallsIntoTwo,
    /// Two cases fall into it.
    TwoFallInto,
    /// Its loop has this many back edges.
    BackEdges(usize),
    /// It has several predecessors, and lanes would not reconverge there.
    UndeclaredJoin,
    /// Its switch lists other labels between those of this target.
    ScatteredLabels(Id),
    /// Its switch lists this case out of order.
    FallthroughOrder(Id),
    /// It is listed too early.
    BeforeDominator,
    /// It is an entry of an irreducible cycle.
    Irreducible,
    /// It is unreachable, or out of reverse postorder.
    NoEarlierPredecessor,
    /// The edge from this later block is no back edge.
    BeforePredecessor(Id),
    /// Single exit: two labels of its switch have one target.
    SharedCase,
    /// Single exit: its loop's header or latch has another job too.
    SharedHeaderOrLatch,
    /// Single exit: its loop has several breaks.
    SeveralExits,
    /// Single exit: it is an early return, or unreachable.
    EarlyEnd,
    /// Single exit: it is a second return.
    SecondEnd,
    /// Single exit: its conditional branch relies on another header's merge.
    SharedMerge,
    /// Single exit: its edge to this block leaves a construct early.
    Jump(Id),
    /// Its convergent operation would run with the lanes of other iterations.
    WrongLoop,
    /// Its convergent operation is in a case of this switch that has several ways in.
    SplitBySwitch(Id),
}

/// What a header declares a block to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    /// Its merge block.
    Merge,
    /// Its continue target.
    Continue,
    /// A case of its switch.
    Case,
}

impl Problem {
    pub(super) fn at(self, block: Id) -> Violation {
        Violation { block, problem: self }
    }
}

impl Violation {
    /// A sentence about it, with the caller's names for blocks.
    pub fn describe(&self, name: impl Fn(Id) -> String) -> String {
        let predicate = match self.problem {
            Problem::UnknownBlock(_) => "names a block that the function lacks".to_owned(),
            Problem::TooDeep(limit) => format!("is more than {limit} constructs deep"),
            Problem::WrongSuccessorCount => "has successors that do not fit its terminator".to_owned(),
            Problem::LoopWithoutBranch => "declares a loop but does not end in a branch".to_owned(),
            Problem::SelectionWithoutChoice => {
                "declares a selection but ends in no conditional branch or switch".to_owned()
            }
            Problem::AlreadyDeclared(what, other) => format!(
                "has {} as its {what}, which is already a merge, continue target or case",
                name(other)
            ),
            Problem::DoesNotDominate(what, other) => {
                format!("does not strictly dominate its {what} {}", name(other))
            }
            Problem::SwitchWithoutMerge => "ends in a switch without a selection merge".to_owned(),
            Problem::TooManyCases(limit) => format!("has more than {limit} cases"),
            Problem::EqualTargets => "has two equal targets".to_owned(),
            Problem::BranchWithoutMerge => {
                "ends in a conditional branch without a selection merge".to_owned()
            }
            Problem::EndsInContinueConstruct => "ends the function inside a continue construct".to_owned(),
            Problem::UndeclaredLoop(other) => {
                format!("branches back to {}, which declares no loop", name(other))
            }
            Problem::LeavesConstruct(other) => format!("may not leave its construct for {}", name(other)),
            Problem::FallsIntoTwo => "is a case that falls into two others".to_owned(),
            Problem::TwoFallInto => "is a case that two others fall into".to_owned(),
            Problem::BackEdges(count) => format!("declares a loop with {count} back edges, not one"),
            Problem::UndeclaredJoin => {
                "joins paths but is no merge block, continue target, case or loop header".to_owned()
            }
            Problem::ScatteredLabels(other) => {
                format!("does not list the labels of {} together", name(other))
            }
            Problem::FallthroughOrder(other) => {
                format!("does not list {} right before the case it falls into", name(other))
            }
            Problem::BeforeDominator => "comes before its dominator".to_owned(),
            Problem::Irreducible => "is on a cycle that has several entries".to_owned(),
            Problem::NoEarlierPredecessor => "follows none of its predecessors".to_owned(),
            Problem::BeforePredecessor(other) => format!("comes before its predecessor {}", name(other)),
            Problem::SharedCase => "has two labels for one case".to_owned(),
            Problem::SharedHeaderOrLatch => "is a loop without a header and a latch of its own".to_owned(),
            Problem::SeveralExits => "is a loop with several exits".to_owned(),
            Problem::EarlyEnd => "ends the function, but is not a return outside all constructs".to_owned(),
            Problem::SecondEnd => "is a second end of the function".to_owned(),
            Problem::SharedMerge => "ends in a conditional branch without a merge of its own".to_owned(),
            Problem::Jump(other) => format!("breaks, continues or falls through to {}", name(other)),
            Problem::WrongLoop => {
                "holds a convergent call that belongs to another loop than its construct".to_owned()
            }
            Problem::SplitBySwitch(other) => {
                format!("holds a convergent call whose lanes may be split by the switch in {}", name(other))
            }
        };
        format!("{} {predicate}", name(self.block))
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.describe(|block| format!("block {}", block.index())))
    }
}

impl std::error::Error for Violation {}

impl fmt::Display for Declared {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Merge => "merge block",
            Self::Continue => "continue target",
            Self::Case => "case",
        })
    }
}
