//! What a host sees of the plugin. Start with [`pipelines`], which lists the passes of each target.
//!
//! | File | Holds |
//! |---|---|
//! | [`pipelines`] | the order of the passes |
//! | [`steps`] | each transform as a typed call, with its checker |
//! | [`table`], [`parameters`], [`options`], [`parser`] | the names and parameters that `-passes=` takes |
//! | [`runner`] | one run of a pass under LLVM's manager |
//! | [`entry`], [`host`], `code_generation` | the entry point, and the hooks into the host |

#[cfg(with_vulkan)]
#[allow(unsafe_code)]
mod code_generation;
#[allow(unsafe_code)]
mod entry;
#[cfg(with_vulkan)]
mod hlsl_options;
mod host;
#[cfg(with_vulkan)]
mod kernel_options;
mod options;
mod parameters;
#[allow(unsafe_code)]
mod parser;
mod pipelines;
#[allow(unsafe_code)]
mod runner;
mod steps;
mod table;
