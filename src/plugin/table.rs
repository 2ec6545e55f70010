//! The one table of passes and their parameters.

use std::ffi::CStr;

use super::parameters::{Arguments, Parameter, Takes};
use super::pipelines::Stage;
use crate::analysis::resources;
use crate::analysis::structure;
use crate::back_ends::spirv;
use crate::front_ends::hlsl::repairs;
use crate::ir::{Function, LLVM_VERSION, Result, Session};
use crate::passes::normalize_handles::Conflicts;
use crate::passes::structurize::Extent;
use crate::passes::{
    dispatch_resources, drop_tokens, inline_helpers, interlock, legalize_types, lower_pointers,
    normalize_handles, pack_buffers, pin_accesses, pin_convergence, promote_bools, ray_regions,
    request_reconvergence, resolve_resources, structurize,
};
use crate::target::hints::Hint;
use crate::target::layout::Rules;
use crate::target::rays;
use crate::target::signatures::KeptSignatures;
use crate::target::structure::Form;
use crate::target::types::{self, TypeRules};
use crate::utils::quirks;
use crate::verify;

pub struct Pass {
    pub name: &'static CStr,
    pub summary: &'static str,
    pub parameters: &'static [Parameter],
    pub job: Job,
}

#[derive(Clone, Copy)]
pub enum Job {
    Function(fn(&Session, Function, &Arguments) -> Result),
    Module(fn(&Session, &Arguments) -> Result),
    /// The passes of this stage for the module's target.
    Pipeline(Stage),
}

const TARGET: Parameter = choice("target", &["vulkan", "dxil", "opencl", "amdgpu", "all"]);
pub const LAYOUT: Parameter = choice("layout", Rules::NAMES);
const HLSL_ONLY: &str = "hlsl-only";
const FORM: Parameter = choice("form", &["metadata", "strict", "spv"]);
const BOOLS: &[Parameter] = &[
    choice("vectors", &["pack", "widen"]),
    choice("linkage", &["all", "internal"]),
    Parameter { name: "keep", takes: Takes::FunctionPrefix },
];
const WIDTHS: Parameter =
    Parameter { name: "widths", takes: Takes::Numbers("8+16+32+64", |bits| types::WIDTHS.contains(&bits)) };
const LANES: Parameter =
    Parameter { name: "lanes", takes: Takes::Numbers("N+N", |lanes| (1..=64).contains(&lanes)) };
const RESOURCES: &[Parameter] = &[Parameter { name: "callee", takes: Takes::FunctionName }, flag("strict")];
const RAYS: &[Parameter] = &[
    choice("cover", &["proceed", "lifetime"]),
    choice("hoist", &["outer", "inner"]),
    flag("divergent"),
    choice("barriers", &["split", "skip"]),
    flag("simd32"),
];

pub const PASSES: &[Pass] = &[
    Pass {
        name: c"gpu-legalize",
        summary: "Runs the passes that the module's target needs",
        parameters: &[TARGET, flag("gpu-only")],
        job: Job::Pipeline(Stage::Legalize),
    },
    Pass {
        name: c"gpu-prepare",
        summary: "Runs the passes that the module's target needs before the optimizer",
        parameters: &[TARGET],
        job: Job::Pipeline(Stage::Prepare),
    },
    Pass {
        name: c"gpu-structurize",
        summary: "Turns any control flow into SPIR-V's structured control flow",
        parameters: &[
            FORM,
            choice("branch", &["flatten", "dont-flatten"]),
            choice("loop", &["unroll", "dont-unroll"]),
            choice("only", &["irreducible", "cycles"]),
            flag("pointer-phis"),
        ],
        job: Job::Function(|session, function, arguments| {
            structurize::run(session, function, structurize_options(arguments))
        }),
    },
    Pass {
        name: c"gpu-interlock",
        summary: "Puts one fragment interlock around all rasterizer-ordered accesses",
        parameters: &[],
        job: Job::Module(|session, _| interlock::run(session)),
    },
    Pass {
        name: c"gpu-promote-bools",
        summary: "Takes i1 out of memory, signatures, phis and aggregates",
        parameters: BOOLS,
        job: Job::Module(|session, arguments| promote_bools::run(session, &bool_options(arguments))),
    },
    Pass {
        name: c"gpu-normalize-handles",
        summary: "Takes resource handles out of stack slots, phis and selects",
        parameters: &[flag("strict"), flag("warn")],
        job: Job::Function(|session, function, arguments| {
            let conflicts = match (arguments.flag("strict"), arguments.flag("warn")) {
                (Some(true), _) => Conflicts::Refuse,
                (_, Some(false)) => Conflicts::Leave,
                _ => Conflicts::Warn,
            };
            normalize_handles::run(session, function, conflicts)
        }),
    },
    Pass {
        name: c"gpu-resolve-resources",
        summary: "Replaces image and sampler operands with their sources",
        parameters: RESOURCES,
        job: Job::Module(|session, arguments| resolve_resources::run(session, &resource_options(arguments))),
    },
    Pass {
        name: c"gpu-dispatch-resources",
        summary: "Turns each choice between resources into a switch at its accesses",
        parameters: &[Parameter { name: "limit", takes: Takes::Count }],
        job: Job::Module(|session, arguments| {
            dispatch_resources::run(
                session,
                arguments.count("limit").unwrap_or(dispatch_resources::DEFAULT_LIMIT),
            )
        }),
    },
    Pass {
        name: c"gpu-ray-regions",
        summary: "Puts a check and a release around ray queries",
        parameters: RAYS,
        job: Job::Function(|session, function, arguments| {
            ray_regions::run(session, function, ray_policy(arguments))
        }),
    },
    Pass {
        name: c"gpu-lower-pointers",
        summary: "Makes every access a typed access chain from one variable",
        parameters: &[flag("strict")],
        job: Job::Function(|session, function, arguments| {
            lower_pointers::run(session, function, arguments.flag("strict") != Some(false))
        }),
    },
    Pass {
        name: c"gpu-pack-buffers",
        summary: "Gives buffers HLSL's layouts",
        parameters: &[LAYOUT, flag(HLSL_ONLY)],
        job: Job::Module(|session, arguments| {
            pack_buffers::run(
                session,
                arguments.get("layout").and_then(Rules::named),
                arguments.flag(HLSL_ONLY) == Some(true),
            )
        }),
    },
    Pass {
        name: c"gpu-legalize-types",
        summary: "Leaves only the integers, vectors and operations that the target has",
        parameters: &[flag("strict"), WIDTHS, LANES],
        job: Job::Module(|session, arguments| {
            legalize_types::run(
                session,
                type_rules(session, arguments),
                arguments.flag("strict") != Some(false),
            )
        }),
    },
    Pass {
        name: c"gpu-inline-helpers",
        summary: "Inlines and removes a shader's helpers",
        parameters: &[],
        job: Job::Module(|session, _| inline_helpers::run(session)),
    },
    Pass {
        name: c"gpu-repair-hlsl",
        summary: "Corrects what clang emits wrongly for HLSL",
        parameters: &[choice("stage", &["emitted", "inlined", "optimized", "structured"]), flag(HLSL_ONLY)],
        job: Job::Module(|session, arguments| {
            let stage = match arguments.get("stage") {
                Some("inlined") => repairs::Stage::Inlined,
                Some("optimized") => repairs::Stage::Optimized,
                Some("structured") => repairs::Stage::Structured,
                _ => repairs::Stage::Emitted,
            };
            repairs::run(session, stage, arguments.flag(HLSL_ONLY) == Some(true))
        }),
    },
    #[cfg(with_vulkan)]
    Pass {
        name: c"gpu-hlsl-interface",
        summary: "Gives a shader the inputs, outputs, bindings and names that dxc does",
        parameters: super::hlsl_options::PARAMETERS,
        job: Job::Module(|session, arguments| {
            crate::front_ends::hlsl::interface::run(session, &super::hlsl_options::read(arguments)?)
        }),
    },
    Pass {
        name: c"gpu-pin-convergence",
        summary: "Keeps each wave operation in its loop through the optimizer",
        parameters: &[],
        job: Job::Module(|session, _| pin_convergence::run(session)),
    },
    Pass {
        name: c"gpu-pin-accesses",
        summary: "Keeps the optimizer from hiding which resource and which member an access reaches",
        parameters: &[],
        job: Job::Function(|session, function, _| pin_accesses::run(session, function)),
    },
    Pass {
        name: c"gpu-drop-tokens",
        summary: "Takes out the tokens that gpu-pin-convergence added for DXIL",
        parameters: &[],
        job: Job::Module(|session, _| drop_tokens::run(session)),
    },
    Pass {
        name: c"gpu-request-reconvergence",
        summary: "Asks for maximal reconvergence where the result depends on it",
        parameters: &[flag("extension")],
        job: Job::Module(|session, arguments| {
            request_reconvergence::run(session, arguments.flag("extension") != Some(false))
        }),
    },
    Pass {
        name: c"gpu-prepare-back-end",
        summary: "Steers round the faults of LLVM's SPIR-V back end, just before it runs",
        parameters: &[choice("only", &["interlock"])],
        job: Job::Module(|session, arguments| match arguments.get("only") {
            Some(_) => spirv::replace_interlock(session),
            None => spirv::prepare(session),
        }),
    },
    Pass {
        name: c"verify<gpu-structure>",
        summary: "Checks SPIR-V's rules for control flow, and reconvergence",
        parameters: &[FORM],
        job: Job::Function(|session, function, arguments| {
            verify::structure::verify(session, function, form(arguments))
        }),
    },
    Pass {
        name: c"verify<gpu-interlock>",
        summary: "Checks the interlock along all paths",
        parameters: &[],
        job: Job::Module(|session, _| verify::interlock::verify(session)),
    },
    Pass {
        name: c"verify<gpu-bools>",
        summary: "Checks that i1 is only in registers and fixed signatures",
        parameters: BOOLS,
        job: Job::Module(|session, arguments| verify::bools::verify(session, &kept_signatures(arguments))),
    },
    Pass {
        name: c"verify<gpu-handles>",
        summary: "Checks that no handle is in a stack slot, a phi or a select",
        parameters: &[flag("memory")],
        job: Job::Function(|session, function, arguments| {
            verify::handles::verify(session, function, arguments.flag("memory") != Some(false))
        }),
    },
    Pass {
        name: c"verify<gpu-resources>",
        summary: "Checks that image and sampler operands do not hide their sources",
        parameters: RESOURCES,
        job: Job::Module(|session, arguments| {
            verify::resources::verify(session, &resource_options(arguments))
        }),
    },
    Pass {
        name: c"verify<gpu-ray-regions>",
        summary: "Checks the state of ray queries along all paths",
        parameters: RAYS,
        job: Job::Function(|_, function, arguments| {
            verify::ray_regions::verify(function, ray_policy(arguments))
        }),
    },
    Pass {
        name: c"verify<gpu-pointers>",
        summary: "Checks that every access follows a declared type",
        parameters: &[],
        job: Job::Function(|session, function, _| verify::pointers::verify(session, function)),
    },
    Pass {
        name: c"verify<gpu-types>",
        summary: "Checks that the target has every integer, vector and operation",
        parameters: &[WIDTHS, LANES],
        job: Job::Function(|session, function, arguments| {
            verify::types::verify(type_rules(session, arguments), function)
        }),
    },
    Pass {
        name: c"verify<gpu-vulkan>",
        summary: "Checks for what LLVM's SPIR-V back end crashes on or miscompiles",
        parameters: &[],
        job: Job::Module(|session, _| verify::vulkan::verify(session)),
    },
    Pass {
        name: c"print<gpu-structure>",
        summary: "Prints the tree of constructs in emission order",
        parameters: &[],
        job: Job::Function(|session, function, _| structure::print(session, function)),
    },
    Pass {
        name: c"print<gpu-resources>",
        summary: "Prints the source of each image and sampler operand",
        parameters: RESOURCES,
        job: Job::Module(|session, arguments| resources::print(session, &resource_options(arguments))),
    },
    Pass {
        name: c"dot-gpu-structure",
        summary: "Draws the constructs for Graphviz",
        parameters: &[text("prefix", "PATH")],
        job: Job::Function(|session, function, arguments| {
            structure::draw(session, function, arguments.get("prefix").unwrap_or("gpu-structure"))
        }),
    },
    Pass {
        name: c"print<gpu-passes>",
        summary: "Lists these passes on standard output",
        parameters: &[],
        job: Job::Module(|_, _| print(&PASSES.iter().map(Pass::describe).collect::<String>())),
    },
    Pass {
        name: c"print<gpu-quirks>",
        summary: "Lists the faults of this LLVM that the plugin answers, on standard output",
        parameters: &[],
        job: Job::Module(|_, _| {
            let rows = repairs::TABLES.into_iter().chain([spirv::QUIRKS]).flat_map(quirks::active);
            print(&rows.map(|quirk| format!("{:<27}{}\n", quirk.name, quirk.fault)).collect::<String>())
        }),
    },
    Pass {
        name: c"print<gpu-version>",
        summary: "Prints the plugin's version on standard output",
        parameters: &[],
        job: Job::Module(|_, _| {
            let (version, llvm) = (env!("CARGO_PKG_VERSION"), LLVM_VERSION);
            print(&format!("gpu-legalize {version}, built for LLVM {llvm}\n"))
        }),
    },
];

fn print(text: &str) -> Result {
    // A reader that has seen enough, such as `head`, is no error.
    let _ = std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes());
    Ok(())
}

pub const fn choice(name: &'static str, words: &'static [&'static str]) -> Parameter {
    Parameter { name, takes: Takes::Choice(words) }
}

pub const fn text(name: &'static str, placeholder: &'static str) -> Parameter {
    Parameter { name, takes: Takes::Text(placeholder) }
}

pub const fn flag(name: &'static str) -> Parameter {
    Parameter { name, takes: Takes::Flag }
}

fn type_rules(session: &Session, arguments: &Arguments) -> TypeRules {
    let rules = TypeRules::of(session.module());
    let rules = arguments.numbers("widths").map_or(rules, |widths| rules.with_widths(&widths));
    arguments.numbers("lanes").map_or(rules, |lanes| rules.with_lanes(&lanes))
}

fn form(arguments: &Arguments) -> Form {
    match arguments.get("form") {
        Some("strict") => Form::Strict,
        Some("spv") => Form::Spv,
        _ => Form::Metadata,
    }
}

fn structurize_options(arguments: &Arguments) -> structurize::Options {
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
    }
}

fn kept_signatures(arguments: &Arguments) -> KeptSignatures<'_> {
    KeptSignatures {
        prefixes: arguments.all("keep"),
        keeps_external: arguments.get("linkage") == Some("internal"),
    }
}

fn bool_options(arguments: &Arguments) -> promote_bools::Options<'_> {
    promote_bools::Options {
        widens_vectors: arguments.get("vectors") == Some("widen"),
        signatures: kept_signatures(arguments),
    }
}

fn resource_options(arguments: &Arguments) -> resources::Options<'_> {
    resources::Options { callees: arguments.all("callee"), strict: arguments.flag("strict") == Some(true) }
}

fn ray_policy(arguments: &Arguments) -> rays::Policy {
    rays::Policy {
        covers_lifetime: arguments.get("cover") == Some("lifetime"),
        stays_in_loops: arguments.get("hoist") == Some("inner"),
        divergent: arguments.flag("divergent") != Some(false),
        skips_barriers: arguments.get("barriers") == Some("skip"),
        simd32: arguments.flag("simd32") != Some(false),
    }
}

impl Pass {
    pub fn name(&self) -> &'static str {
        self.name.to_str().expect("names are ASCII")
    }

    fn describe(&self) -> String {
        let parameters = self.parameters.iter().map(|parameter| format!("      {parameter}\n"));
        format!("{:<27}{}\n{}", self.name(), self.summary, parameters.collect::<String>())
    }
}

/// The pass that an element of a pipeline names, and the text of its parameters.
pub fn find(text: &str) -> Option<(&'static Pass, &str)> {
    PASSES.iter().find_map(|pass| {
        let rest = text.strip_prefix(pass.name())?;
        (rest.is_empty() || rest.starts_with('<')).then_some((pass, rest))
    })
}
