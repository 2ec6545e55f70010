//! Edits that passes share.

pub mod access_chains;
pub mod bits;
pub mod control_flow;
pub mod markers;
pub mod spine;
pub mod tidy;
pub mod tokens;
