//! Checkers. Each shares no logic with the pass whose promise it checks.

pub mod bools;
pub mod handles;
pub mod pointers;
pub mod types;
pub mod vulkan;
