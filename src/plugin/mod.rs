//! What a host sees: the entry point, the table of passes, their parameters, and the hooks into its pipeline.

mod adapter;
#[cfg(with_vulkan)]
mod code_generation;
mod entry;
#[cfg(with_vulkan)]
mod hlsl_options;
mod parameters;
mod pipelines;
mod table;
