//! What only reads IR.

pub mod calls;
pub mod convergence;
pub mod counters;
pub mod divergence;
pub mod entry_points;
pub mod idioms;
pub mod memory;
pub mod numbers;
pub mod paths;
pub mod pointer_uses;
pub mod points_to;
pub mod resources;
pub mod slots;
pub mod source_loops;
pub mod structure;
pub mod tracker;
pub mod traps;
