//! What one language means, and what its compiler gets wrong.

pub mod hlsl;

use crate::dialects;
use crate::dialects::language::{Language, Stage};
use crate::ir::Module;

pub fn language_of(module: Module) -> Language {
    if hlsl::is_being_compiled() || dialects::hlsl::is_source_of(module) {
        Language::Hlsl
    } else {
        Language::Other
    }
}

/// The stage of a module as the host hands it over: as it was emitted, or else optimized.
pub fn stage_of(module: Module) -> Stage {
    if hlsl::is_being_compiled() || dialects::hlsl::is_unoptimized(module) {
        Stage::Emitted
    } else {
        Stage::Optimized
    }
}

/// Whether a pass for HLSL that the user has named has anything to do. Any shader then counts as HLSL.
pub fn may_be_hlsl(module: Module) -> bool {
    language_of(module) == Language::Hlsl || dialects::hlsl::may_be_source_of(module)
}
