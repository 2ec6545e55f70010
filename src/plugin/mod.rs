//! What a host sees: the entry point, the table of passes, their parameters, and the hooks into its pipeline.

mod adapter;
#[cfg(feature = "llvm22")]
mod code_generation;
mod entry;
mod parameters;
mod pipelines;
mod table;
#[cfg(feature = "llvm22")]
mod vetoes;
