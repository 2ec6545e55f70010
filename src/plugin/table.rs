//! The one table of passes and their parameters.

use std::ffi::CStr;

use super::options::*;
use super::parameters::{Arguments, Parameter, Takes, choice, flag, text};
use super::pipelines::{self, Linking};
use super::runner::{Runner, Scope};
#[cfg(with_vulkan)]
use super::{hlsl_options, kernel_options};
use crate::analysis::{resources, structure};
use crate::back_ends::dxil;
use crate::back_ends::spirv;
use crate::dialects::structure::Form;
use crate::dialects::triple::Target;
use crate::dialects::types;
use crate::front_ends::hlsl::repairs;
use crate::front_ends::{language_of, may_be_hlsl, stage_of};
use crate::ir::{LLVM_VERSION, Outcome, Result};
use crate::passes::dispatch_resources::DEFAULT_LIMIT;
use crate::utils::quirks;
use crate::verify;

pub struct Pass {
    pub name: &'static CStr,
    pub scope: Scope,
    pub parameters: &'static [Parameter],
    pub summary: &'static str,
    /// Calls one of the [steps](super::steps), a pipeline, a checker or a printer.
    pub run: fn(&Runner, &Arguments) -> Result,
}

/// Writes the table of passes. Each row is a name, a scope and the parameters, and below those the summary and the job.
macro_rules! passes {
    ($($(#[$cfg:meta])* $name:literal, $scope:ident, $parameters:expr, $summary:literal,
       |$run:pat_param, $arguments:pat_param| $job:expr;)*) => {
        &[$($(#[$cfg])* Pass {
            name: $name,
            scope: Scope::$scope,
            parameters: $parameters,
            summary: $summary,
            run: |$run, $arguments| Outcome::into_result($job),
        }),*]
    };
}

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

pub const PASSES: &[Pass] = passes! {
    c"gpu-legalize", Pipeline, &[TARGET, flag("gpu-only"), choice("form", &["strict", "spv"])],
        "Runs the passes that the module's target needs",
        |run, arguments| legalize(run, arguments);
    c"gpu-prepare", Pipeline, &[TARGET],
        "Runs the passes that the module's target needs before the optimizer",
        |run, arguments| pipelines::prepare(run, target(run.module(), arguments));
    c"gpu-structurize", Function, STRUCTURIZE,
        "Turns any control flow into SPIR-V's structured control flow",
        |run, arguments| run.structurize(structurize_options(arguments));
    c"gpu-interlock", Module, &[],
        "Puts one fragment interlock around all rasterizer-ordered accesses",
        |run, _| run.place_interlock();
    c"gpu-promote-bools", Module, BOOLS,
        "Takes i1 out of memory, signatures, phis and aggregates",
        |run, arguments| run.promote_bools(&bool_options(arguments));
    c"gpu-normalize-handles", Function, &[flag("strict"), flag("warn")],
        "Takes resource handles out of stack slots, phis and selects",
        |run, arguments| run.normalize_handles(conflicts(arguments));
    c"gpu-resolve-resources", Module, RESOURCES,
        "Replaces image and sampler operands with their sources",
        |run, arguments| run.resolve_resources(&resource_options(arguments));
    c"gpu-dispatch-resources", Module, &[Parameter { name: "limit", takes: Takes::Count }],
        "Turns each choice between resources into a switch at its accesses",
        |run, arguments| run.dispatch_resources(arguments.count("limit").unwrap_or(DEFAULT_LIMIT));
    c"gpu-ray-regions", Function, RAYS,
        "Puts a check and a release around ray queries",
        |run, arguments| run.place_ray_regions(ray_policy(arguments));
    c"gpu-lower-pointers", Function, &[flag("strict")],
        "Makes every access a typed access chain from one variable",
        |run, arguments| run.lower_pointers(language_of(run.module()), failures(arguments));
    c"gpu-pack-buffers", Module, &[LAYOUT],
        "Gives buffers HLSL's layouts",
        |run, arguments| if may_be_hlsl(run.module()) {
            run.pack_buffers(layout(arguments), language_of(run.module()))
        };
    c"gpu-legalize-types", Module, &[flag("strict"), WIDTHS, LANES],
        "Leaves only the integers, vectors and operations that the target has",
        |run, arguments| run.legalize_types(|module| type_rules(module, arguments), failures(arguments));
    #[cfg(with_vulkan)]
    c"gpu-lower-kernels", Pipeline, kernel_options::PARAMETERS,
        "Makes each kernel, of any language, a Vulkan entry point with clspv's interface",
        |run, arguments| {
            pipelines::lower_kernels(run, kernel_options::stage(arguments), &kernel_options::read(arguments))
        };
    c"gpu-inline-helpers", Module, &[],
        "Inlines and removes a shader's helpers",
        |run, _| run.inline_helpers();
    c"gpu-repair-hlsl", Module, &[STAGE],
        "Corrects what clang emits wrongly for HLSL",
        |run, arguments| if may_be_hlsl(run.module()) { run.repair_hlsl(stage(run.module(), arguments)) };
    #[cfg(with_vulkan)]
    c"gpu-hlsl-interface", Module, hlsl_options::PARAMETERS,
        "Gives a shader the inputs, outputs, bindings and names that dxc does",
        |run, arguments| run.build_hlsl_interface(|| hlsl_options::read(arguments));
    c"gpu-pin-convergence", Module, &[],
        "Keeps each wave operation in its loop through the optimizer",
        |run, _| run.pin_convergence(stage_of(run.module()));
    c"gpu-pin-accesses", Function, &[],
        "Keeps the optimizer from hiding which resource and which member an access reaches",
        |run, _| run.pin_accesses(language_of(run.module()));
    c"gpu-drop-tokens", Module, &[],
        "Takes out the tokens and attributes that gpu-prepare added for a target that has none",
        |run, _| {
            if dxil::is_protected(run.module()) {
                run.on_module(c"gpu-unprotect-dxil", dxil::unprotect);
            }
            run.drop_tokens()
        };
    c"gpu-request-reconvergence", Module, &[flag("extension")],
        "Asks for maximal reconvergence where the result depends on it",
        |run, arguments| run.request_reconvergence(arguments.flag("extension") != Some(false));
    c"gpu-prepare-back-end", Module, &[choice("only", &["interlock"])],
        "Steers round the faults of LLVM's SPIR-V back end, just before it runs",
        |run, arguments| run.prepare_back_end(arguments.get("only").is_some());
    c"verify<gpu-structure>", Function, &[FORM],
        "Checks SPIR-V's rules for control flow, and reconvergence",
        |run, arguments| verify::structure::verify(&run.session, run.function(), form(arguments));
    c"verify<gpu-interlock>", Module, &[],
        "Checks the interlock along all paths",
        |run, _| verify::interlock::verify(&run.session);
    c"verify<gpu-bools>", Module, BOOLS,
        "Checks that i1 is only in registers and fixed signatures",
        |run, arguments| verify::bools::verify(&run.session, &kept_signatures(arguments));
    c"verify<gpu-handles>", Function, &[flag("memory")],
        "Checks that no handle is in a stack slot, a phi or a select",
        |run, arguments| {
            verify::handles::verify(&run.session, run.function(), arguments.flag("memory") != Some(false))
        };
    c"verify<gpu-resources>", Module, RESOURCES,
        "Checks that image and sampler operands do not hide their sources",
        |run, arguments| verify::resources::verify(&run.session, &resource_options(arguments));
    c"verify<gpu-ray-regions>", Function, RAYS,
        "Checks the state of ray queries along all paths",
        |run, arguments| verify::ray_regions::verify(run.function(), ray_policy(arguments));
    c"verify<gpu-pointers>", Function, &[],
        "Checks that every access follows a declared type",
        |run, _| verify::pointers::verify(&run.session, run.function());
    c"verify<gpu-types>", Function, &[WIDTHS, LANES],
        "Checks that the target has every integer, vector and operation",
        |run, arguments| verify::types::verify(type_rules(run.module(), arguments), run.function());
    c"verify<gpu-vulkan>", Module, &[],
        "Checks for what LLVM's SPIR-V back end crashes on or miscompiles",
        |run, _| verify::vulkan::verify(&run.session);
    c"verify<gpu-dxil>", Module, &[],
        "Checks for what Microsoft's validator rejects",
        |run, _| verify::dxil::verify(&run.session);
    c"print<gpu-structure>", Function, &[],
        "Prints the tree of constructs in emission order",
        |run, _| structure::print(&run.session, run.function());
    c"print<gpu-resources>", Module, RESOURCES,
        "Prints the source of each image and sampler operand",
        |run, arguments| resources::print(&run.session, &resource_options(arguments));
    c"dot-gpu-structure", Function, &[text("prefix", "PATH")],
        "Draws the constructs for Graphviz",
        |run, arguments| {
            structure::draw(&run.session, run.function(), arguments.get("prefix").unwrap_or("gpu-structure"))
        };
    c"print<gpu-passes>", Module, &[],
        "Lists these passes on standard output",
        |_, _| print(&PASSES.iter().map(Pass::describe).collect::<String>());
    c"print<gpu-quirks>", Module, &[],
        "Lists the faults of this LLVM that the plugin answers, on standard output",
        |_, _| print_quirks();
    c"print<gpu-version>", Module, &[],
        "Prints the plugin's version on standard output",
        |_, _| print(&format!("gpu-legalize {}, built for LLVM {LLVM_VERSION}\n", env!("CARGO_PKG_VERSION")));
};

fn print(text: &str) {
    // A reader that has seen enough, such as `head`, is no error.
    let _ = std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes());
}

fn print_quirks() {
    let rows = repairs::TABLES.iter().chain(spirv::TABLES).copied().flat_map(quirks::active);
    print(&rows.map(|quirk| format!("{:<27}{}\n", quirk.name, quirk.fault)).collect::<String>())
}

fn legalize(run: &Runner, arguments: &Arguments) {
    let form = arguments.choice("form", &[Form::Strict, Form::Spv]).unwrap_or(Form::Strict);
    let target = target(run.module(), arguments);
    match arguments.flag("gpu-only") {
        Some(true) if target == Target::Other && arguments.get("target").is_none() => {}
        Some(true) => pipelines::legalize(run, target, Linking::Open, form),
        _ => pipelines::legalize(run, target, Linking::Closed, form),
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
