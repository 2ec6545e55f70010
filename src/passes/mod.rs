//! The transforms. Each folder holds one pass.

pub mod dispatch_resources;
pub mod drop_tokens;
pub mod inline_helpers;
pub mod interlock;
pub mod legalize_types;
#[cfg(with_vulkan)]
pub mod lower_kernels;
pub mod lower_pointers;
pub mod normalize_handles;
pub mod pack_buffers;
pub mod pin_accesses;
pub mod pin_convergence;
pub mod promote_bools;
pub mod ray_regions;
pub mod request_reconvergence;
pub mod resolve_resources;
pub mod structurize;

/// What a pass does with code that it cannot make legal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failures {
    Refuse,
    /// It leaves the code as it is, with a remark.
    Leave,
}
