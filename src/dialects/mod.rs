//! What a call, a type or a piece of metadata means in each toolchain's IR.
//!
//! [`tables`] has a table of calls for each toolchain. The other files answer questions by topic, from those
//! tables and from each toolchain's types and metadata.

pub mod convergence;
pub mod dxil;
pub mod handles;
pub mod hints;
pub mod hlsl;
pub mod igc;
pub mod images;
pub mod intrinsics;
pub mod kernels;
pub mod language;
pub mod layout;
#[cfg(with_vulkan)]
pub mod opencl;
pub mod ordered;
pub mod pattern;
pub mod rays;
pub mod shapes;
pub mod signatures;
pub mod stand_ins;
pub mod structure;
mod tables;
pub mod triple;
pub mod types;
pub mod vulkan;
