//! Why values cannot follow the new edges, and the check that they are in SSA form.

use std::fmt;

use super::Ssa;
use crate::Structure;
use crate::graph::BlockId;

/// Why values cannot follow the new edges. Each block is named by the caller's own number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum ValueError<V> {
    /// The `phi` has no operand for one `predecessor` of its block.
    MissingOperand { phi: V, predecessor: usize },
    /// The `phi` has an operand for a block that is no predecessor, or no operand at all.
    StrayOperand { phi: V },
    /// `value` is read in a `block` that its definition does not dominate. That is `None` for an id that is no block's.
    UseOutOfReach { value: V, block: Option<usize> },
    /// `value` may not pass through a phi to reach `block`, and cannot be computed again there.
    CannotCopy { value: V, block: usize },
    /// The type of the input's `phi` forbids phis, and its operands would have to meet in a second one.
    SecondPhi { phi: V },
    /// The return type forbids phis, and the one return would need one.
    ReturnNeedsPhi,
    /// The added phis would have more operands than the [limits](crate::Limits) allow.
    TooManyPhis,
}

impl<V: Copy> ValueError<V> {
    /// The value at fault, if there is one.
    pub fn value(self) -> Option<V> {
        match self {
            Self::MissingOperand { phi, .. } | Self::StrayOperand { phi } | Self::SecondPhi { phi } => {
                Some(phi)
            }
            Self::UseOutOfReach { value, .. } | Self::CannotCopy { value, .. } => Some(value),
            Self::ReturnNeedsPhi | Self::TooManyPhis => None,
        }
    }

    /// The block at fault, if there is one.
    pub fn block(self) -> Option<usize> {
        match self {
            Self::MissingOperand { predecessor: block, .. } | Self::CannotCopy { block, .. } => Some(block),
            Self::UseOutOfReach { block, .. } => block,
            _ => None,
        }
    }
}

impl<V: fmt::Debug> fmt::Display for ValueError<V> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MissingOperand { phi, predecessor } => {
                write!(f, "the phi {phi:?} has no operand for block {predecessor}")
            }
            Self::StrayOperand { phi } => {
                write!(f, "the operands of the phi {phi:?} do not fit its predecessors")
            }
            Self::UseOutOfReach { value, block: Some(block) } => {
                write!(f, "block {block} reads {value:?}, whose definition does not dominate it")
            }
            Self::UseOutOfReach { value, block: None } => {
                write!(f, "a block that the graph lacks reads {value:?}")
            }
            Self::CannotCopy { value, block } => {
                write!(f, "{value:?} would need a phi to reach block {block}, and cannot be repeated")
            }
            Self::SecondPhi { phi } => {
                write!(f, "{phi:?} is a phi of different values, and would need a second one")
            }
            Self::ReturnNeedsPhi => write!(f, "one return would need a phi of a type that forbids it"),
            Self::TooManyPhis => write!(f, "values cross too many guards for phis"),
        }
    }
}

impl<V: fmt::Debug> std::error::Error for ValueError<V> {}

/// Whether each phi fits its predecessors, and each definition dominates its uses.
pub(super) fn check_form<S: Ssa>(
    Structure { input, .. }: &Structure,
    ssa: &S,
) -> Result<(), ValueError<S::Value>> {
    if input.is_trusted {
        return Ok(());
    }
    let graph = input.graph;
    let reach = |value: S::Value, reader: BlockId| match ssa.defining_block(value) {
        Some(definer) if !input.dominators.contains(definer, reader) => {
            let block = (reader < graph.len()).then(|| graph.original(reader));
            Err(ValueError::UseOutOfReach { value, block })
        }
        _ => Ok(()),
    };
    for block in graph.ids() {
        let predecessors = graph.predecessors(block);
        for phi in ssa.phis(block) {
            let mut sources: Vec<BlockId> = ssa.incoming(phi).map(|(_, from)| from).collect();
            sources.sort_unstable();
            if let Some(&from) = predecessors.iter().find(|from| sources.binary_search(from).is_err()) {
                return Err(ValueError::MissingOperand { phi, predecessor: graph.original(from) });
            } else if sources.is_empty()
                || sources.iter().any(|from| predecessors.binary_search(from).is_err())
            {
                return Err(ValueError::StrayOperand { phi });
            }
            ssa.incoming(phi).try_for_each(|(value, from)| reach(value, from))?;
        }
        for value in ssa.definitions(block) {
            ssa.uses(value).try_for_each(|(_, reader)| reach(value, reader))?;
        }
    }
    Ok(())
}
