//! What one language means, and what its compiler gets wrong.

pub mod hlsl;

use crate::dialects;
use crate::dialects::language::{Language, Stage};
use crate::dialects::triple::Target;
use crate::ir::{Inst, Kind, Module, Opcode, Use};

pub fn language_of(module: Module) -> Language {
    if hlsl::has_untaken_source() || dialects::hlsl::is_source_of(module) {
        Language::Hlsl
    } else {
        Language::Other
    }
}

/// The stage of a module as the host hands it over: as it was emitted, or else optimized.
pub fn stage_of(module: Module) -> Stage {
    if hlsl::has_untaken_source() || dialects::hlsl::is_unoptimized(module) || is_unoptimized_kernel(module) {
        Stage::Emitted
    } else {
        Stage::Optimized
    }
}

/// A front end keeps each argument in a slot, and no optimizer leaves one that is only loaded and stored whole.
fn is_unoptimized_kernel(module: Module) -> bool {
    let keeps_argument = |store: Inst| {
        let is_whole = |usage: &Use| {
            matches!((usage.user.opcode(), usage.operand), (Opcode::Load, _) | (Opcode::Store, 1))
        };
        store.opcode() == Opcode::Store
            && !store.is_volatile()
            && store.operand(0).kind() == Kind::Argument
            && store.operand(1).casts().any(|slot| slot.opcode() == Some(Opcode::Alloca))
            && store.operand(1).uses().iter().all(is_whole)
    };
    matches!(Target::of(module), Target::OpenCl | Target::Amdgpu)
        && module.definitions().any(|function| function.entry().insts().any(keeps_argument))
}

/// Whether a pass for HLSL that the user has named has anything to do. Any shader then counts as HLSL.
pub fn may_be_hlsl(module: Module) -> bool {
    language_of(module) == Language::Hlsl || dialects::hlsl::may_be_source_of(module)
}
