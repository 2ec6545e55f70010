//! The passes. Each folder holds one pass, or what several share.

pub mod bools;
mod calls;
pub mod handles;
mod numbers;
pub mod regions;
pub mod resources;
mod slots;
pub mod structure;
pub mod structurize;
mod tracker;
