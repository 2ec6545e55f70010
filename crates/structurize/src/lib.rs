#![doc = include_str!("../README.md")]
//!
//! ## The modules
//!
//! | Phase | Decides |
//! |---|---|
//! | [`nest`] | which blocks each loop holds |
//! | `placement` | in which construct each block goes |
//! | `layout` | the new graph, a [`plan::Plan`] |
//! | [`values`] | which phis carry values along the new edges |
//! | [`emit`] | nothing: it hands the result to the caller, block by block |
//!
//! [`check`] validates any structured graph against SPIR-V's rules. It uses none of the phases.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod check;
pub mod emit;
mod error;
mod function;
pub mod graph;
mod layout;
pub mod nest;
mod options;
mod placement;
pub mod plan;
mod structure;
#[cfg(all(test, feature = "petgraph"))]
mod testing;
pub mod values;

/// The crates whose types this one's API names.
pub use {index_vec, rustc_hash, smallvec};

pub use error::Error;
pub use function::{BlockInfo, Convergence, Function, Hint, LoopHint, Merge, Terminator};
pub use options::{Limits, Options, Rules};
use structure::Input;
pub use structure::Structure;
