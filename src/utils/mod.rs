//! Edits that passes share.

pub mod access_chains;
pub mod aggregates;
pub mod bits;
pub mod control_flow;
#[cfg(with_vulkan)]
pub mod conversions;
pub mod cut_points;
pub mod data_layout;
pub mod formula;
pub mod handles;
pub mod indices;
pub mod inliner;
pub mod markers;
pub mod merges;
pub mod quirks;
pub mod retype;
pub mod same_layout;
pub mod stand_ins;
pub mod structure;
pub mod terminators;
pub mod tidy;
pub mod tokens;
