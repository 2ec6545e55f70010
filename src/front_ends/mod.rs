//! What one language means, and what its compiler gets wrong.

pub mod hlsl;
