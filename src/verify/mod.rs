//! Checkers. Each shares no logic with the pass whose promise it checks.

pub mod bools;
pub mod dxil;
pub mod handles;
pub mod interlock;
pub mod pointers;
pub mod ray_regions;
pub mod resources;
pub mod structure;
pub mod types;
pub mod vulkan;
