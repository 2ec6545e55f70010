//! The passes that each target gets: [`prepare`] before the optimizer, and [`legalize`] after it.

use super::runner::Runner;
use crate::back_ends;
use crate::dialects::dxil;
use crate::dialects::language::{Language, Stage};
use crate::dialects::signatures::KeptSignatures;
use crate::dialects::structure::Form;
use crate::dialects::triple::Target;
use crate::front_ends::{language_of, stage_of};
use crate::passes::dispatch_resources::DEFAULT_LIMIT;
#[cfg(with_vulkan)]
use crate::passes::lower_kernels;
use crate::passes::normalize_handles::Conflicts;
use crate::passes::structurize::{self, Extent};
use crate::passes::{Failures, promote_bools};

/// Whether the module may be linked with others that the plugin does not see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linking {
    Closed,
    Open,
}

pub fn prepare(run: &Runner, target: Target) {
    let language = language_of(run.module());
    let stage = stage_of(run.module());
    match target {
        Target::Vulkan => prepare_vulkan(run, language, stage),
        Target::Dxil if dxil::is_finished(run.module()) => {
            run.on_module(c"gpu-protect-dxil", back_ends::dxil::protect)
        }
        Target::Dxil | Target::OpenCl | Target::Amdgpu => run.pin_convergence(stage),
        Target::Other => {}
    }
}

/// Only Vulkan's pipeline looks at `form`.
pub fn legalize(run: &Runner, target: Target, linking: Linking, form: Form) {
    match target {
        Target::Vulkan => legalize_vulkan(run, language_of(run.module()), stage_of(run.module()), form),
        Target::Dxil => legalize_dxil(run),
        Target::OpenCl => legalize_opencl(run, linking),
        Target::Amdgpu => legalize_amdgpu(run),
        Target::Other => legalize_for_any(run, linking),
    }
}

/// At [`Stage::Emitted`] it stops where the optimizer is to run.
#[cfg(with_vulkan)]
pub fn lower_kernels(run: &Runner, stage: Stage, options: &lower_kernels::Options) {
    if !lower_kernels::has_work(run.module(), options) {
        return;
    }
    run.on_module(c"gpu-lower-kernels", |session| lower_kernels::open(session, options));
    if stage != Stage::Emitted {
        // Each image and sampler must name its argument.
        run.resolve_resources(&Default::default());
        run.dispatch_resources(DEFAULT_LIMIT);
        run.on_module(c"gpu-lower-kernels", |session| lower_kernels::close(session, options));
    }
}

fn prepare_vulkan(run: &Runner, language: Language, stage: Stage) {
    #[cfg(with_vulkan)]
    if language != Language::Hlsl && Target::of(run.module()) == Target::Vulkan {
        lower_kernels(run, Stage::Emitted, &Default::default());
    }
    // The repairs and the pins rely on the instructions and the loops that the front end has emitted.
    if language == Language::Hlsl {
        run.repair_hlsl(stage);
    }
    run.pin_convergence(stage);
    // It inlines what an entry point calls, and runs the repairs that need the source, which are no rows of quirks.
    #[cfg(with_vulkan)]
    run.build_hlsl_interface(super::hlsl_options::from_environment);
    run.inline_helpers();
    // Only after inlining does each access show which resource it reaches.
    if language == Language::Hlsl {
        run.repair_hlsl(Stage::Inlined);
    }
    run.pin_accesses(language);
}

/// A pass leaves what it cannot lower, since another writer of SPIR-V may accept that. `verify<gpu-vulkan>` reports it
/// before LLVM's back end runs.
fn legalize_vulkan(run: &Runner, language: Language, stage: Stage, form: Form) {
    if language == Language::Hlsl {
        run.repair_hlsl(stage);
    }
    #[cfg(with_vulkan)]
    if language != Language::Hlsl && Target::of(run.module()) == Target::Vulkan {
        lower_kernels(run, Stage::Optimized, &Default::default());
    }
    run.inline_helpers();
    // Handles of one resource merge by their index. Only the rest need a switch.
    run.normalize_handles(Conflicts::Leave);
    run.dispatch_resources(DEFAULT_LIMIT);
    // The passes on memory take only legal types apart, and need each handle straight from its creation.
    legalize_types(run, Target::Vulkan);
    if language == Language::Hlsl {
        run.pack_buffers(None, language);
    }
    run.lower_pointers(language, Failures::Leave);
    // An access of part of a member has become shifts and casts.
    legalize_types(run, Target::Vulkan);
    run.place_interlock();
    if back_ends::spirv::discards::may_kill(run.module()) {
        run.on_module(c"gpu-prepare-back-end", back_ends::spirv::prepare_branches);
    }
    // Each pass above may add blocks.
    run.structurize(structurize::Options { defers_long_exits: true, ..structurize::Options::new(form) });
    if language == Language::Hlsl {
        run.repair_hlsl(Stage::Structured);
    }
}

fn legalize_dxil(run: &Runner) {
    // Any other module has LLVM's back end for DirectX still ahead of it.
    let is_finished = dxil::is_finished(run.module());
    if is_finished {
        run.on_module(c"gpu-restore-dxil", back_ends::dxil::restore);
    }
    run.normalize_handles(Conflicts::Leave);
    run.dispatch_resources(DEFAULT_LIMIT);
    run.promote_bools(&bool_options(Linking::Open));
    legalize_types(run, Target::Dxil);
    if is_finished && back_ends::dxil::has_untyped_pointers(run.module()) {
        run.lower_pointers(Language::Other, Failures::Leave);
        legalize_types(run, Target::Dxil);
    }
    run.drop_tokens();
    // DXIL wants only reducible control flow.
    run.structurize(structurize::Options {
        extent: Extent::IrreducibleFunctions,
        forbids_pointer_phis: true,
        omits_metadata: true,
        ..structurize::Options::new(Form::Metadata)
    });
    if is_finished {
        run.on_module(c"gpu-finish-dxil", back_ends::dxil::finish);
    }
}

fn legalize_amdgpu(run: &Runner) {
    run.drop_tokens();
    // The back end structurizes by itself, and does that badly only for irreducible cycles.
    run.structurize(structurize::Options {
        extent: Extent::IrreducibleCycles,
        ..structurize::Options::new(Form::Strict)
    });
}

fn legalize_opencl(run: &Runner, linking: Linking) {
    run.drop_tokens();
    // An image with one source needs no switch.
    run.resolve_resources(&Default::default());
    run.dispatch_resources(DEFAULT_LIMIT);
    run.promote_bools(&bool_options(linking));
    // A repair may leave casts that the back end gets wrong in turn.
    #[cfg(with_vulkan)]
    if crate::dialects::triple::is_spirv(run.module()) {
        run.on_module(c"gpu-prepare-back-end", back_ends::spirv::opencl::repair);
    }
    legalize_types(run, Target::OpenCl);
    run.place_ray_regions(Default::default());
}

fn legalize_for_any(run: &Runner, linking: Linking) {
    run.normalize_handles(Conflicts::Leave);
    run.resolve_resources(&Default::default());
    run.dispatch_resources(DEFAULT_LIMIT);
    run.promote_bools(&bool_options(linking));
    run.place_ray_regions(Default::default());
    run.place_interlock();
    run.structurize(structurize::Options::new(Form::Metadata));
}

fn legalize_types(run: &Runner, target: Target) {
    run.legalize_types(|module| back_ends::type_rules(module, target), Failures::Leave);
}

fn bool_options(linking: Linking) -> promote_bools::Options<'static> {
    let signatures = KeptSignatures { prefixes: Vec::new(), keeps_external: linking == Linking::Open };
    promote_bools::Options { widens_vectors: false, signatures }
}
