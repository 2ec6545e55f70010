//! Property tests and end-to-end tests. They drive the plugin through `opt`, as its users do.
//!
//! `GPU_TEST_SEED` picks other inputs, and `GPU_TEST_SCALE` multiplies their number.

mod bools;
mod handles;
#[cfg(with_vulkan)]
mod hlsl;
#[cfg(with_vulkan)]
mod intrinsics;
#[cfg(with_vulkan)]
mod kernels;
mod limits;
mod pointers;
mod real_programs;
mod regions;
mod resources;
mod structurize;
mod support;
mod trust;
mod types;
