//! What only reads IR.

pub mod calls;
pub mod convergence;
pub mod divergence;
pub mod memory;
pub mod source_loops;
pub mod traps;
