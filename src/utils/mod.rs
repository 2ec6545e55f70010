//! Edits that passes share.

pub mod access_chains;
pub mod aggregates;
pub mod bits;
pub mod control_flow;
pub mod cut_points;
pub mod inliner;
pub mod markers;
pub mod resources;
pub mod structure;
pub mod structured_layout;
pub mod terminators;
pub mod tidy;
pub mod tokens;
