//! What a call, a type or a piece of metadata means in each toolchain's IR.
//!
//! The facts are rows in tables, so that supporting another toolchain is adding rows.

pub mod convergence;
pub mod handles;
pub mod hints;
mod pattern;
pub mod target;
