//! Reads the parameters of a pass as its typed options.

use super::parameters::{Arguments, Parameter, choice, flag};
use crate::analysis::resources;
use crate::dialects::hints::Hint;
use crate::dialects::language::Stage;
use crate::dialects::rays;
use crate::dialects::shapes::Rules;
use crate::dialects::signatures::KeptSignatures;
use crate::dialects::structure::Form;
use crate::dialects::triple::Target;
use crate::dialects::types::TypeRules;
use crate::ir::Module;
use crate::passes::normalize_handles::Conflicts;
use crate::passes::structurize::{self, Extent};
use crate::passes::{Failures, promote_bools};
use crate::{back_ends, front_ends};

pub const TARGET: Parameter = choice("target", &["vulkan", "dxil", "opencl", "amdgpu", "all"]);

pub fn target(module: Module, arguments: &Arguments) -> Target {
    use Target::*;
    arguments.choice("target", &[Vulkan, Dxil, OpenCl, Amdgpu, Other]).unwrap_or_else(|| Target::of(module))
}

pub const STAGE: Parameter =
    choice("stage", &["emitted", "inlined", "simplified", "optimized", "structured"]);

pub fn stage(module: Module, arguments: &Arguments) -> Stage {
    use Stage::*;
    let named = arguments.choice("stage", &[Emitted, Inlined, Simplified, Optimized, Structured]);
    named.unwrap_or_else(|| front_ends::stage_of(module))
}

pub const LAYOUT: Parameter = choice("layout", &["dx", "vulkan", "gl", "scalar"]);

pub fn layout(arguments: &Arguments) -> Option<Rules> {
    arguments.choice("layout", &[Rules::Dx, Rules::Vulkan, Rules::Gl, Rules::Scalar])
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

pub const FORM: Parameter = choice("form", &["metadata", "strict", "spv"]);

pub fn form(arguments: &Arguments) -> Form {
    arguments.choice("form", &[Form::Metadata, Form::Strict, Form::Spv]).unwrap_or_default()
}

pub const STRUCTURIZE: &[Parameter] = &[
    FORM,
    choice("branch", &["flatten", "dont-flatten"]),
    choice("loop", &["unroll", "dont-unroll"]),
    choice("only", &["irreducible", "cycles"]),
    flag("pointer-phis"),
];

pub fn structurize_options(arguments: &Arguments) -> structurize::Options {
    let forced = |name| arguments.choice(name, &[Hint::FlattenOrUnroll, Hint::DontFlattenOrUnroll]);
    let extent = arguments.choice("only", &[Extent::IrreducibleFunctions, Extent::IrreducibleCycles]);
    structurize::Options {
        form: form(arguments),
        branch: forced("branch"),
        loops: forced("loop"),
        extent: extent.unwrap_or_default(),
        forbids_pointer_phis: arguments.flag("pointer-phis") == Some(false),
        ..Default::default()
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
        is_convergent: arguments.flag("divergent") == Some(false),
        skips_barriers: arguments.get("barriers") == Some("skip"),
        skips_simd32: arguments.flag("simd32") == Some(false),
    }
}
