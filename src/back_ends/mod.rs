//! What one consumer of the IR needs, and what it gets wrong.

pub mod spirv;
#[cfg(with_vulkan)]
pub mod vetoes;
