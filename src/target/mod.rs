//! What a call, a type or a piece of metadata means in each toolchain's IR.
//!
//! The facts are rows in tables, so that supporting another toolchain is adding rows.

pub mod convergence;
pub mod handles;
pub mod hints;
pub mod hlsl;
pub mod igc;
pub mod images;
pub mod intrinsics;
pub mod kernels;
pub mod ordered;
pub mod pattern;
pub mod rays;
pub mod signatures;
pub mod triple;
pub mod vulkan;
