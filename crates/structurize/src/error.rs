//! Why a graph cannot be structurized.

use std::fmt;

use crate::graph::BlockId;

/// Why [`Structure::new`](crate::Structure::new) refused a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Error {
    /// [`Function::blocks`](crate::Function::blocks) has `found` entries for `expected` reachable blocks.
    WrongBlockCount { found: usize, expected: usize },
    /// Some block branches to the entry, which SPIR-V forbids.
    BranchToEntry,
    /// `block` has more or fewer successors than its kind of terminator can.
    WrongSuccessorCount { block: BlockId },
    /// The switch of `block` has more `cases` than the `limit`.
    TooManyCases { block: BlockId, cases: usize, limit: usize },
    /// Loops alone nest deeper than the `limit`.
    LoopsTooDeep { limit: usize },
    /// Constructs nest `depth` deep even with chains cut, which is past the `limit`.
    ConstructsTooDeep { depth: usize, limit: usize },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::WrongBlockCount { found, expected } => {
                write!(f, "{found} blocks are described, and the graph reaches {expected}")
            }
            Self::BranchToEntry => write!(f, "a block branches to the entry"),
            Self::WrongSuccessorCount { block } => {
                write!(f, "the successors of block {} do not fit its terminator", block.index())
            }
            Self::TooManyCases { block, cases, limit } => {
                write!(
                    f,
                    "block {} ends in a switch of {cases} cases, and SPIR-V allows {limit}",
                    block.index()
                )
            }
            Self::LoopsTooDeep { limit } => write!(f, "loops nest more than {limit} deep"),
            Self::ConstructsTooDeep { depth, limit } => {
                write!(f, "constructs nest {depth} deep, and SPIR-V allows {limit}")
            }
        }
    }
}

impl std::error::Error for Error {}
