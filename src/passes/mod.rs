//! The passes. Each folder holds one pass, or what several share.

pub mod bools;
pub mod drop_tokens;
pub mod handles;
pub mod inline_helpers;
pub mod legalize_types;
pub mod lower_pointers;
mod numbers;
pub mod pack_buffers;
pub mod pin_accesses;
pub mod pin_convergence;
pub mod prepare_back_end;
pub mod regions;
pub mod repair_hlsl;
pub mod request_reconvergence;
pub mod resources;
mod slots;
pub mod structure;
pub mod structurize;
mod tracker;
