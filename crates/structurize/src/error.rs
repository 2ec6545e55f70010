//! Why a graph cannot be structurized.

use std::fmt;

/// Why [`Structure::new`](crate::Structure::new) refused a function. Each block is named by the caller's own number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Error {
    /// The graph has not even an entry.
    NoBlock,
    /// The graph has more blocks than the `limit`.
    TooManyBlocks { limit: usize },
    /// One end of the edge `from` a block `to` another is past the last block.
    UnknownBlock { from: usize, to: usize },
    /// [`Function::blocks`](crate::Function::blocks) has `found` entries for `expected` reachable blocks.
    WrongBlockCount { found: usize, expected: usize },
    /// Some block branches to the entry, which SPIR-V forbids.
    BranchToEntry,
    /// `block` has more or fewer successors than its kind of terminator can.
    WrongSuccessorCount { block: usize },
    /// The dominator tree is not that of the graph.
    WrongDominators,
    /// The natural loops are not those of the graph.
    WrongLoops,
    /// The pair at this `index` of [`Function::token_uses`](crate::Function::token_uses) has an id that is no block's.
    UnknownTokenBlock { index: usize },
    /// A token is `used` in a block that the one where it is `defined` does not dominate.
    TokenOutOfReach { defined: usize, used: usize },
    /// The switch of `block` has more `cases` than the `limit`.
    TooManyCases { block: usize, cases: usize, limit: usize },
    /// Loops alone nest deeper than the `limit`.
    LoopsTooDeep { limit: usize },
    /// Constructs nest `depth` deep even with chains cut, which is past the `limit`.
    ConstructsTooDeep { depth: usize, limit: usize },
}

impl Error {
    /// The block at fault, if there is one.
    pub fn block(self) -> Option<usize> {
        match self {
            Self::UnknownBlock { from: block, .. }
            | Self::WrongSuccessorCount { block }
            | Self::TokenOutOfReach { used: block, .. }
            | Self::TooManyCases { block, .. } => Some(block),
            _ => None,
        }
    }

    /// Whether the function is too large, and not malformed.
    pub fn is_past_limit(self) -> bool {
        use Error::*;
        matches!(
            self,
            TooManyBlocks { .. } | TooManyCases { .. } | LoopsTooDeep { .. } | ConstructsTooDeep { .. }
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoBlock => write!(f, "the function has no block"),
            Self::TooManyBlocks { limit } => write!(f, "the function has over {limit} blocks"),
            Self::UnknownBlock { from, to } => {
                write!(f, "the edge from block {from} to block {to} leaves the function")
            }
            Self::WrongBlockCount { found, expected } => {
                write!(f, "{found} blocks are described, and the graph reaches {expected}")
            }
            Self::BranchToEntry => write!(f, "a block branches to the entry"),
            Self::WrongSuccessorCount { block } => {
                write!(f, "the successors of block {block} do not fit its terminator")
            }
            Self::WrongDominators => write!(f, "the dominator tree is not that of the graph"),
            Self::WrongLoops => write!(f, "the natural loops are not those of the graph"),
            Self::UnknownTokenBlock { index } => {
                write!(f, "token use {index} names a block that the graph lacks")
            }
            Self::TokenOutOfReach { defined, used } => {
                write!(f, "block {used} uses a token of block {defined}, which does not dominate it")
            }
            Self::TooManyCases { block, cases, limit } => {
                write!(f, "block {block} ends in a switch of {cases} cases, and SPIR-V allows {limit}")
            }
            Self::LoopsTooDeep { limit } => write!(f, "loops nest more than {limit} deep"),
            Self::ConstructsTooDeep { depth, limit } => {
                write!(f, "constructs nest {depth} deep, and SPIR-V allows {limit}")
            }
        }
    }
}

impl std::error::Error for Error {}
