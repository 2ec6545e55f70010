//! What the caller says about a function's control flow, and what a header declares in return.

use crate::Error;
use crate::graph::{BlockId, Graph, NaturalLoops, Tree};

/// A function's control flow, with the analyses that the structurizer needs.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    /// The blocks and their edges.
    pub graph: &'a Graph,
    /// The dominator tree of `graph`, with siblings in the order of their ids, as [`Tree::new`] makes it.
    pub dominators: &'a Tree<BlockId>,
    /// The natural loops of `graph`.
    pub loops: &'a NaturalLoops,
    /// One for each reachable block, in the order of [`Graph::ids`].
    pub blocks: &'a [BlockInfo],
    /// Pairs of a block that defines a convergence token and a block that uses it. The innermost loop around
    /// the first is extended to hold the second. This is how to keep the `wave()` of
    /// `if (c) { wave(); break; }` inside its loop, although it is on no cycle.
    pub token_uses: &'a [(BlockId, BlockId)],
}

impl Function<'_> {
    /// Refuses what no later phase could handle.
    pub(crate) fn validate(&self, max_cases: usize) -> Result<(), Error> {
        self.graph.check()?;
        if self.blocks.len() != self.graph.len() {
            return Err(Error::WrongBlockCount { found: self.blocks.len(), expected: self.graph.len() });
        } else if !self.graph.predecessors(Graph::ENTRY).is_empty() {
            return Err(Error::BranchToEntry);
        }
        for (block, info) in self.graph.ids().zip(self.blocks) {
            let count = self.graph.successors(block).len();
            let block = self.graph.original(block);
            if !info.terminator.may_have(count) {
                return Err(Error::WrongSuccessorCount { block });
            } else if info.terminator == Terminator::Switch && count - 1 > max_cases {
                return Err(Error::TooManyCases { block, cases: count - 1, limit: max_cases });
            }
        }
        Ok(())
    }

    /// Computes the analyses again, and compares them.
    pub(crate) fn check_analyses(&self) -> Result<(), Error> {
        let Self { graph, dominators, loops, token_uses, .. } = *self;
        if !graph.has_dominators(dominators) {
            return Err(Error::WrongDominators);
        } else if NaturalLoops::find(graph, dominators) != *loops {
            return Err(Error::WrongLoops);
        }
        for (index, &(defined, used)) in token_uses.iter().enumerate() {
            if defined.max(used) >= graph.len() {
                return Err(Error::UnknownTokenBlock { index });
            } else if !dominators.contains(defined, used) {
                return Err(Error::TokenOutOfReach {
                    defined: graph.original(defined),
                    used: graph.original(used),
                });
            }
        }
        Ok(())
    }
}

/// What the instructions of one block mean for its placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockInfo {
    /// How the block ends.
    pub terminator: Terminator,
    /// Whether it matters which lanes run the block together.
    pub convergence: Convergence,
    /// What the source asked for the block's conditional branch or switch.
    pub branch_hint: Hint,
    /// What the source asked for the natural loop that the block heads.
    pub loop_hint: LoopHint,
}

impl BlockInfo {
    /// A block without convergent operations or hints.
    pub fn new(terminator: Terminator) -> Self {
        Self {
            terminator,
            convergence: Convergence::None,
            branch_hint: Hint::None,
            loop_hint: LoopHint::default(),
        }
    }

    pub(crate) fn is_convergent(&self) -> bool {
        self.convergence != Convergence::None
    }
}

/// The kind of instruction that ends a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terminator {
    /// One successor, or two for a conditional branch: true, then false.
    Branch,
    /// The default, then one successor for each label.
    Switch,
    /// No successor.
    Return,
    /// No successor, and no lane goes on.
    Unreachable,
}

impl Terminator {
    pub(crate) fn may_have(self, successors: usize) -> bool {
        match self {
            Self::Branch => matches!(successors, 1 | 2),
            Self::Switch => successors > 0,
            Self::Return | Self::Unreachable => successors == 0,
        }
    }
}

/// The most demanding operation in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Convergence {
    /// No result depends on other lanes.
    None,
    /// A wave operation, a derivative or the like. The same lanes must run it together afterwards.
    Convergent,
    /// A barrier. It is convergent, and also stays out of continue constructs, which translators may copy.
    Barrier,
}

/// Whether to remove a construct's branches. The numbers are those of SPIR-V's selection and loop controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub enum Hint {
    /// The driver chooses.
    #[default]
    None = 0,
    /// Flatten the selection, or unroll the loop.
    FlattenOrUnroll = 1,
    /// Keep the branches.
    DontFlattenOrUnroll = 2,
}

impl Hint {
    /// All hints, in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::None, Self::FlattenOrUnroll, Self::DontFlattenOrUnroll];
}

/// What the source asked for a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub struct LoopHint {
    /// Whether to unroll it in full, or not at all.
    pub hint: Hint,
    /// How many times to unroll it. Only for a loop whose `hint` is `None`.
    pub unroll_count: Option<u32>,
}

impl From<Hint> for LoopHint {
    fn from(hint: Hint) -> Self {
        Self { hint, unroll_count: None }
    }
}

/// What a header declares: an `OpSelectionMerge` or an `OpLoopMerge`. `B` names a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Merge<B> {
    /// Where the lanes of the construct meet again.
    pub block: B,
    /// Present for a loop.
    pub continue_target: Option<B>,
    /// The selection control or loop control.
    pub hint: Hint,
    /// Only for a loop without a hint.
    pub unroll_count: Option<u32>,
}

impl<B> Merge<B> {
    /// The same declaration with other names for its blocks. `name` gets the merge block first.
    pub fn map<T>(self, mut name: impl FnMut(B) -> T) -> Merge<T> {
        let Self { block, continue_target, hint, unroll_count } = self;
        Merge { block: name(block), continue_target: continue_target.map(name), hint, unroll_count }
    }

    /// Whether it declares a loop, and not a selection or a switch.
    pub fn is_loop(&self) -> bool {
        self.continue_target.is_some()
    }
}
