//! Reads the parameters of a pass as its typed options.

use super::parameters::Arguments;
use crate::analysis::resources;
use crate::dialects::hints::Hint;
use crate::dialects::language::Stage;
use crate::dialects::rays;
use crate::dialects::signatures::KeptSignatures;
use crate::dialects::structure::Form;
use crate::dialects::triple::Target;
use crate::dialects::types::TypeRules;
use crate::ir::Module;
use crate::passes::normalize_handles::Conflicts;
use crate::passes::structurize::{self, Extent};
use crate::passes::{Failures, promote_bools};
use crate::{back_ends, front_ends};

pub fn target(module: Module, arguments: &Arguments) -> Target {
    match arguments.get("target") {
        Some("vulkan") => Target::Vulkan,
        Some("dxil") => Target::Dxil,
        Some("opencl") => Target::OpenCl,
        Some("amdgpu") => Target::Amdgpu,
        Some(_) => Target::Other,
        None => Target::of(module),
    }
}

pub fn stage(module: Module, arguments: &Arguments) -> Stage {
    match arguments.get("stage") {
        Some("emitted") => Stage::Emitted,
        Some("inlined") => Stage::Inlined,
        Some("optimized") => Stage::Optimized,
        Some(_) => Stage::Structured,
        None => front_ends::stage_of(module),
    }
}

pub fn failures(arguments: &Arguments) -> Failures {
    if arguments.flag("strict") == Some(false) { Failures::Leave } else { Failures::Refuse }
}

pub fn conflicts(arguments: &Arguments) -> Conflicts {
    match (arguments.flag("strict"), arguments.flag("warn")) {
        (Some(true), _) => Conflicts::Refuse,
        (_, Some(false)) => Conflicts::Leave,
        _ => Conflicts::Warn,
    }
}

pub fn type_rules(module: Module, arguments: &Arguments) -> TypeRules {
    let rules = back_ends::type_rules(module, crate::dialects::triple::Target::of(module));
    let rules = arguments.numbers("widths").map_or(rules, |widths| rules.with_widths(&widths));
    arguments.numbers("lanes").map_or(rules, |lanes| rules.with_lanes(&lanes))
}

pub fn form(arguments: &Arguments) -> Form {
    match arguments.get("form") {
        Some("strict") => Form::Strict,
        Some("spv") => Form::Spv,
        _ => Form::Metadata,
    }
}

pub fn structurize_options(arguments: &Arguments) -> structurize::Options {
    let forced = |name| {
        arguments.get(name).map(|word| {
            if word.starts_with("dont-") { Hint::DontFlattenOrUnroll } else { Hint::FlattenOrUnroll }
        })
    };
    structurize::Options {
        form: form(arguments),
        branch: forced("branch"),
        loops: forced("loop"),
        extent: match arguments.get("only") {
            Some("irreducible") => Extent::IrreducibleFunctions,
            Some("cycles") => Extent::IrreducibleCycles,
            _ => Extent::Everything,
        },
        pointer_phis: arguments.flag("pointer-phis") != Some(false),
        declares: true,
    }
}

pub fn kept_signatures(arguments: &Arguments) -> KeptSignatures<'_> {
    KeptSignatures {
        prefixes: arguments.all("keep"),
        keeps_external: arguments.get("linkage") == Some("internal"),
    }
}

pub fn bool_options(arguments: &Arguments) -> promote_bools::Options<'_> {
    promote_bools::Options {
        widens_vectors: arguments.get("vectors") == Some("widen"),
        signatures: kept_signatures(arguments),
    }
}

pub fn resource_options(arguments: &Arguments) -> resources::Options<'_> {
    resources::Options { callees: arguments.all("callee"), strict: arguments.flag("strict") == Some(true) }
}

pub fn ray_policy(arguments: &Arguments) -> rays::Policy {
    rays::Policy {
        covers_lifetime: arguments.get("cover") == Some("lifetime"),
        stays_in_loops: arguments.get("hoist") == Some("inner"),
        divergent: arguments.flag("divergent") != Some(false),
        skips_barriers: arguments.get("barriers") == Some("skip"),
        simd32: arguments.flag("simd32") != Some(false),
    }
}
