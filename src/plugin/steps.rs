//! Each transform that has a checker or several callers, as a typed call: its name, its options and its checker.
//!
//! A checker runs only in [checked runs](crate::ir::Session::check).

use super::runner::Runner;
use crate::analysis::resources;
use crate::back_ends::spirv;
use crate::dialects::language::{Language, Stage};
use crate::dialects::rays;
use crate::dialects::shapes::Rules;
use crate::dialects::types::TypeRules;
#[cfg(with_vulkan)]
use crate::front_ends::hlsl::interface;
use crate::front_ends::hlsl::repairs;
use crate::ir::Module;
use crate::passes::normalize_handles::Conflicts;
use crate::passes::structurize::Extent;
use crate::passes::*;
use crate::verify;

impl Runner {
    pub fn repair_hlsl(&self, stage: Stage) {
        self.on_module(c"gpu-repair-hlsl", |session| repairs::run(session, stage));
    }

    #[cfg(with_vulkan)]
    pub fn build_hlsl_interface(&self, options: impl Fn() -> crate::ir::Result<interface::Options>) {
        self.on_module(c"gpu-hlsl-interface", |session| interface::run(session, &options()?));
    }

    pub fn pin_convergence(&self, stage: Stage) {
        self.on_module(c"gpu-pin-convergence", |session| pin_convergence::run(session, stage));
    }

    pub fn pin_accesses(&self, language: Language) {
        self.on_functions(c"gpu-pin-accesses", |session, function| {
            pin_accesses::run(session, function, language)
        });
    }

    pub fn inline_helpers(&self) {
        self.on_module(c"gpu-inline-helpers", |session| inline_helpers::run(session, &spirv::HELPERS));
    }

    pub fn normalize_handles(&self, conflicts: Conflicts) {
        self.on_functions(c"gpu-normalize-handles", |session, function| {
            normalize_handles::run(session, function, conflicts)?;
            session.check(|| verify::handles::verify(session, function, true))
        });
    }

    pub fn resolve_resources(&self, options: &resources::Options) {
        self.on_module(c"gpu-resolve-resources", |session| {
            resolve_resources::run(session, options)?;
            session.check(|| verify::resources::verify(session, options))
        });
    }

    pub fn dispatch_resources(&self, limit: usize) {
        self.on_module(c"gpu-dispatch-resources", |session| {
            dispatch_resources::run(session, limit)?;
            session.check_functions(|function| verify::handles::verify_merges(session, function))
        });
    }

    pub fn promote_bools(&self, options: &promote_bools::Options) {
        self.on_module(c"gpu-promote-bools", |session| {
            promote_bools::run(session, options)?;
            session.check(|| verify::bools::verify(session, &options.signatures))
        });
    }

    /// An earlier step may change what the module says of its types, so `rules` is asked when this one starts.
    pub fn legalize_types(&self, rules: impl Fn(Module) -> TypeRules, failures: Failures) {
        self.on_module(c"gpu-legalize-types", |session| {
            let rules = rules(session.module());
            legalize_types::run(session, rules, failures)?;
            session.check_functions(|function| verify::types::verify(rules, function))
        });
    }

    pub fn pack_buffers(&self, rules: Option<Rules>, language: Language) {
        self.on_module(c"gpu-pack-buffers", |session| pack_buffers::run(session, rules, language));
    }

    pub fn lower_pointers(&self, language: Language, failures: Failures) {
        self.on_functions(c"gpu-lower-pointers", |session, function| {
            lower_pointers::run(session, function, language, failures)?;
            session.check(|| verify::pointers::verify(session, function))
        });
    }

    pub fn place_ray_regions(&self, policy: rays::Policy) {
        self.on_functions(c"gpu-ray-regions", |session, function| {
            ray_regions::run(session, function, policy)?;
            session.check(|| verify::ray_regions::verify(function, policy))
        });
    }

    pub fn place_interlock(&self) {
        self.on_module(c"gpu-interlock", |session| {
            interlock::run(session)?;
            session.check(|| verify::interlock::verify(session))
        });
    }

    pub fn drop_tokens(&self) {
        self.on_module(c"gpu-drop-tokens", drop_tokens::run);
    }

    pub fn structurize(&self, options: structurize::Options) {
        self.on_functions(c"gpu-structurize", |session, function| {
            structurize::run(session, function, options)?;
            if options.extent != Extent::Everything {
                return Ok(());
            }
            session.check(|| verify::structure::verify(session, function, options.form))
        });
    }

    pub fn request_reconvergence(&self, has_extension: bool) {
        self.on_module(c"gpu-request-reconvergence", |session| {
            request_reconvergence::run(session, has_extension)
        });
    }

    pub fn prepare_back_end(&self, only_interlock: bool) {
        let prepare = if only_interlock { spirv::replace_interlock } else { spirv::prepare };
        self.on_module(c"gpu-prepare-back-end", prepare);
    }
}
