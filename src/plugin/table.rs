//! The one table of passes and their parameters.

use std::ffi::CStr;

use super::options::*;
use super::parameters::{Arguments, Parameter, Takes, choice, flag, text};
use super::pipelines::{self, Linking};
use super::runner::{Runner, Scope};
use crate::analysis::{resources, structure};
use crate::back_ends::spirv;
#[cfg(with_vulkan)]
use crate::dialects::language::Stage;
use crate::dialects::shapes::Rules;
use crate::dialects::triple::Target;
use crate::dialects::types;
use crate::front_ends::hlsl::repairs;
use crate::front_ends::{language_of, may_be_hlsl, stage_of};
use crate::ir::{Function, LLVM_VERSION, Result, Session};
use crate::passes::dispatch_resources::DEFAULT_LIMIT;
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
    /// Calls one of the [steps](super::steps), or a pipeline.
    Transform(Scope, fn(&Runner, &Arguments)),
    /// A checker or a printer.
    InspectFunction(fn(&Session, Function, &Arguments) -> Result),
    InspectModule(fn(&Session, &Arguments) -> Result),
}

const TARGET: Parameter = choice("target", &["vulkan", "dxil", "opencl", "amdgpu", "all"]);
const LAYOUT: Parameter = choice("layout", Rules::NAMES);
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
        job: Job::Transform(Scope::Pipeline, |run, arguments| {
            let target = target(run.module(), arguments);
            match arguments.flag("gpu-only") {
                Some(true) if target == Target::Other && arguments.get("target").is_none() => {}
                Some(true) => pipelines::legalize(run, target, Linking::Open),
                _ => pipelines::legalize(run, target, Linking::Closed),
            }
        }),
    },
    Pass {
        name: c"gpu-prepare",
        summary: "Runs the passes that the module's target needs before the optimizer",
        parameters: &[TARGET],
        job: Job::Transform(Scope::Pipeline, |run, arguments| {
            pipelines::prepare(run, target(run.module(), arguments))
        }),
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
        job: Job::Transform(Scope::Function, |run, arguments| {
            run.structurize(structurize_options(arguments))
        }),
    },
    Pass {
        name: c"gpu-interlock",
        summary: "Puts one fragment interlock around all rasterizer-ordered accesses",
        parameters: &[],
        job: Job::Transform(Scope::Module, |run, _| run.place_interlock()),
    },
    Pass {
        name: c"gpu-promote-bools",
        summary: "Takes i1 out of memory, signatures, phis and aggregates",
        parameters: BOOLS,
        job: Job::Transform(Scope::Module, |run, arguments| run.promote_bools(&bool_options(arguments))),
    },
    Pass {
        name: c"gpu-normalize-handles",
        summary: "Takes resource handles out of stack slots, phis and selects",
        parameters: &[flag("strict"), flag("warn")],
        job: Job::Transform(Scope::Function, |run, arguments| run.normalize_handles(conflicts(arguments))),
    },
    Pass {
        name: c"gpu-resolve-resources",
        summary: "Replaces image and sampler operands with their sources",
        parameters: RESOURCES,
        job: Job::Transform(Scope::Module, |run, arguments| {
            run.resolve_resources(&resource_options(arguments))
        }),
    },
    Pass {
        name: c"gpu-dispatch-resources",
        summary: "Turns each choice between resources into a switch at its accesses",
        parameters: &[Parameter { name: "limit", takes: Takes::Count }],
        job: Job::Transform(Scope::Module, |run, arguments| {
            run.dispatch_resources(arguments.count("limit").unwrap_or(DEFAULT_LIMIT))
        }),
    },
    Pass {
        name: c"gpu-ray-regions",
        summary: "Puts a check and a release around ray queries",
        parameters: RAYS,
        job: Job::Transform(Scope::Function, |run, arguments| run.place_ray_regions(ray_policy(arguments))),
    },
    Pass {
        name: c"gpu-lower-pointers",
        summary: "Makes every access a typed access chain from one variable",
        parameters: &[flag("strict")],
        job: Job::Transform(Scope::Function, |run, arguments| {
            run.lower_pointers(language_of(run.module()), failures(arguments))
        }),
    },
    Pass {
        name: c"gpu-pack-buffers",
        summary: "Gives buffers HLSL's layouts",
        parameters: &[LAYOUT],
        job: Job::Transform(Scope::Module, |run, arguments| {
            if may_be_hlsl(run.module()) {
                run.pack_buffers(arguments.get("layout").and_then(Rules::named), language_of(run.module()));
            }
        }),
    },
    Pass {
        name: c"gpu-legalize-types",
        summary: "Leaves only the integers, vectors and operations that the target has",
        parameters: &[flag("strict"), WIDTHS, LANES],
        job: Job::Transform(Scope::Module, |run, arguments| {
            run.legalize_types(|module| type_rules(module, arguments), failures(arguments))
        }),
    },
    #[cfg(with_vulkan)]
    Pass {
        name: c"gpu-lower-kernels",
        summary: "Makes each kernel, of any language, a Vulkan entry point with clspv's interface",
        parameters: super::kernel_options::PARAMETERS,
        job: Job::Transform(Scope::Pipeline, |run, arguments| {
            let stage =
                if arguments.get("stage") == Some("emitted") { Stage::Emitted } else { Stage::Optimized };
            pipelines::lower_kernels(run, stage, &super::kernel_options::read(arguments))
        }),
    },
    Pass {
        name: c"gpu-inline-helpers",
        summary: "Inlines and removes a shader's helpers",
        parameters: &[],
        job: Job::Transform(Scope::Module, |run, _| run.inline_helpers()),
    },
    Pass {
        name: c"gpu-repair-hlsl",
        summary: "Corrects what clang emits wrongly for HLSL",
        parameters: &[choice("stage", &["emitted", "inlined", "optimized", "structured"])],
        job: Job::Transform(Scope::Module, |run, arguments| {
            if may_be_hlsl(run.module()) {
                run.repair_hlsl(stage(run.module(), arguments));
            }
        }),
    },
    #[cfg(with_vulkan)]
    Pass {
        name: c"gpu-hlsl-interface",
        summary: "Gives a shader the inputs, outputs, bindings and names that dxc does",
        parameters: super::hlsl_options::PARAMETERS,
        job: Job::Transform(Scope::Module, |run, arguments| {
            run.build_hlsl_interface(|| super::hlsl_options::read(arguments))
        }),
    },
    Pass {
        name: c"gpu-pin-convergence",
        summary: "Keeps each wave operation in its loop through the optimizer",
        parameters: &[],
        job: Job::Transform(Scope::Module, |run, _| run.pin_convergence(stage_of(run.module()))),
    },
    Pass {
        name: c"gpu-pin-accesses",
        summary: "Keeps the optimizer from hiding which resource and which member an access reaches",
        parameters: &[],
        job: Job::Transform(Scope::Function, |run, _| run.pin_accesses(language_of(run.module()))),
    },
    Pass {
        name: c"gpu-drop-tokens",
        summary: "Takes out the tokens and attributes that gpu-prepare added for a target that has none",
        parameters: &[],
        job: Job::Transform(Scope::Module, |run, _| {
            run.unprotect_dxil();
            run.drop_tokens();
        }),
    },
    Pass {
        name: c"gpu-request-reconvergence",
        summary: "Asks for maximal reconvergence where the result depends on it",
        parameters: &[flag("extension")],
        job: Job::Transform(Scope::Module, |run, arguments| {
            run.request_reconvergence(arguments.flag("extension") != Some(false))
        }),
    },
    Pass {
        name: c"gpu-prepare-back-end",
        summary: "Steers round the faults of LLVM's SPIR-V back end, just before it runs",
        parameters: &[choice("only", &["interlock"])],
        job: Job::Transform(Scope::Module, |run, arguments| {
            run.prepare_back_end(arguments.get("only").is_some())
        }),
    },
    Pass {
        name: c"verify<gpu-structure>",
        summary: "Checks SPIR-V's rules for control flow, and reconvergence",
        parameters: &[FORM],
        job: Job::InspectFunction(|session, function, arguments| {
            verify::structure::verify(session, function, form(arguments))
        }),
    },
    Pass {
        name: c"verify<gpu-interlock>",
        summary: "Checks the interlock along all paths",
        parameters: &[],
        job: Job::InspectModule(|session, _| verify::interlock::verify(session)),
    },
    Pass {
        name: c"verify<gpu-bools>",
        summary: "Checks that i1 is only in registers and fixed signatures",
        parameters: BOOLS,
        job: Job::InspectModule(|session, arguments| {
            verify::bools::verify(session, &kept_signatures(arguments))
        }),
    },
    Pass {
        name: c"verify<gpu-handles>",
        summary: "Checks that no handle is in a stack slot, a phi or a select",
        parameters: &[flag("memory")],
        job: Job::InspectFunction(|session, function, arguments| {
            verify::handles::verify(session, function, arguments.flag("memory") != Some(false))
        }),
    },
    Pass {
        name: c"verify<gpu-resources>",
        summary: "Checks that image and sampler operands do not hide their sources",
        parameters: RESOURCES,
        job: Job::InspectModule(|session, arguments| {
            verify::resources::verify(session, &resource_options(arguments))
        }),
    },
    Pass {
        name: c"verify<gpu-ray-regions>",
        summary: "Checks the state of ray queries along all paths",
        parameters: RAYS,
        job: Job::InspectFunction(|_, function, arguments| {
            verify::ray_regions::verify(function, ray_policy(arguments))
        }),
    },
    Pass {
        name: c"verify<gpu-pointers>",
        summary: "Checks that every access follows a declared type",
        parameters: &[],
        job: Job::InspectFunction(|session, function, _| verify::pointers::verify(session, function)),
    },
    Pass {
        name: c"verify<gpu-types>",
        summary: "Checks that the target has every integer, vector and operation",
        parameters: &[WIDTHS, LANES],
        job: Job::InspectFunction(|session, function, arguments| {
            verify::types::verify(type_rules(session.module(), arguments), function)
        }),
    },
    Pass {
        name: c"verify<gpu-vulkan>",
        summary: "Checks for what LLVM's SPIR-V back end crashes on or miscompiles",
        parameters: &[],
        job: Job::InspectModule(|session, _| verify::vulkan::verify(session)),
    },
    Pass {
        name: c"verify<gpu-dxil>",
        summary: "Checks for what Microsoft's validator rejects",
        parameters: &[],
        job: Job::InspectModule(|session, _| verify::dxil::verify(session)),
    },
    Pass {
        name: c"print<gpu-structure>",
        summary: "Prints the tree of constructs in emission order",
        parameters: &[],
        job: Job::InspectFunction(|session, function, _| structure::print(session, function)),
    },
    Pass {
        name: c"print<gpu-resources>",
        summary: "Prints the source of each image and sampler operand",
        parameters: RESOURCES,
        job: Job::InspectModule(|session, arguments| resources::print(session, &resource_options(arguments))),
    },
    Pass {
        name: c"dot-gpu-structure",
        summary: "Draws the constructs for Graphviz",
        parameters: &[text("prefix", "PATH")],
        job: Job::InspectFunction(|session, function, arguments| {
            structure::draw(session, function, arguments.get("prefix").unwrap_or("gpu-structure"))
        }),
    },
    Pass {
        name: c"print<gpu-passes>",
        summary: "Lists these passes on standard output",
        parameters: &[],
        job: Job::InspectModule(|_, _| print(&PASSES.iter().map(Pass::describe).collect::<String>())),
    },
    Pass {
        name: c"print<gpu-quirks>",
        summary: "Lists the faults of this LLVM that the plugin answers, on standard output",
        parameters: &[],
        job: Job::InspectModule(|_, _| {
            let rows = repairs::TABLES.iter().chain(spirv::TABLES).copied().flat_map(quirks::active);
            print(&rows.map(|quirk| format!("{:<27}{}\n", quirk.name, quirk.fault)).collect::<String>())
        }),
    },
    Pass {
        name: c"print<gpu-version>",
        summary: "Prints the plugin's version on standard output",
        parameters: &[],
        job: Job::InspectModule(|_, _| {
            let version = env!("CARGO_PKG_VERSION");
            let llvm = LLVM_VERSION;
            print(&format!("gpu-legalize {version}, built for LLVM {llvm}\n"))
        }),
    },
];

fn print(text: &str) -> Result {
    // A reader that has seen enough, such as `head`, is no error.
    let _ = std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes());
    Ok(())
}

impl Pass {
    pub fn name(&self) -> &'static str {
        self.name.to_str().expect("names are ASCII")
    }

    pub fn scope(&self) -> Scope {
        match self.job {
            Job::Transform(scope, _) => scope,
            Job::InspectFunction(_) => Scope::Function,
            Job::InspectModule(_) => Scope::Module,
        }
    }

    pub fn run(&self, run: &Runner, arguments: &Arguments) -> Result {
        match self.job {
            Job::Transform(_, job) => job(run, arguments),
            Job::InspectFunction(job) => {
                job(&run.session, run.function.expect("its scope is a function"), arguments)?
            }
            Job::InspectModule(job) => job(&run.session, arguments)?,
        }
        Ok(())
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
