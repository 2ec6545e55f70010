//! The passes. Each folder holds one pass, or what several share.

pub mod structure;
pub mod structurize;
