//! Structured control flow as it is stored in IR: its metadata, and the passes that check and show it.
//!
//! Nothing here knows how `gpu-structurize` works. The checker starts from SPIR-V's definitions.

mod annotations;
mod constructs;
mod dot;
mod forms;
mod print;
mod reconvergence;
mod rules;

pub use annotations::{Annotations, Merge};
pub use dot::draw;
pub use print::print;

use crate::ir::{Function, Result, Session};
use constructs::Constructs;

/// SPIR-V's limit on the labels of one switch.
pub const MAX_CASES: usize = 16_383;

/// Who reads the structure next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A toolchain's own emitter.
    Metadata,
    /// Stock `llc`, which structurizes again.
    Strict,
    /// `llc -start-after=spirv-structurizer`.
    Spv,
}

/// `verify<gpu-structure>`
pub fn verify(session: &Session, function: Function, form: Form) -> Result {
    let constructs = Constructs::read(session, function)?;
    rules::check(&constructs)?;
    forms::check(&constructs, form)?;
    reconvergence::check(&constructs)
}
