//! The step before code generation, which clang and `llc` offer from LLVM 22 on.

use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use gpu_spirv_fixups::{Binary, Fixups};

use super::host;
use super::pipelines::{self, Linking};
use super::runner::{INTERNAL_ERROR, Instance, Runner, Scope};
use crate::back_ends::spirv::{extensions, opencl};
use crate::dialects::structure::{Annotations, Form};
use crate::dialects::triple::{self, Target};
use crate::ir::{BackEnd, Result, bail};
use crate::passes::request_reconvergence::EXTENSION;
use crate::utils::stand_ins;

/// Two values of LLVM's `CodeGenFileType`.
const ASSEMBLY: c_int = 0;
const OBJECT: c_int = 1;

/// What the callback returns: the host is to run the back end itself, or to skip that.
const HOST_EMITS: bool = false;
const DONE: bool = true;

/// Legalizes the module, and emits it if its binary needs fixups.
///
/// # Safety
/// The arguments are those of LLVM's `PreCodeGenCallback`.
pub unsafe extern "C" fn before(
    module: *mut c_void,
    machine: *mut c_void,
    file_type: c_int,
    stream: *mut c_void,
) -> bool {
    // SAFETY: the caller's promise.
    let back_end = unsafe { BackEnd::new(module, machine, stream) };
    catch_unwind(AssertUnwindSafe(|| legalize_and_emit(&back_end, file_type))).unwrap_or_else(|_| {
        back_end.raise(&format!("gpu-legalize: {INTERNAL_ERROR}"));
        DONE
    })
}

fn legalize_and_emit(back_end: &BackEnd, file_type: c_int) -> bool {
    let module = back_end.module();
    let target = Target::of(module);
    let is_left_alone = matches!(target, Target::Amdgpu | Target::Other) && host::custom_passes().is_none();
    if !host::takes_part() || is_left_alone {
        return HOST_EMITS;
    }
    if target == Target::Vulkan {
        // Above -O0, CodeGenPrepare and MachineCSE undo structured control flow, and LSR access chains.
        back_end.disable_optimization();
        let body = Box::new(|run: &Runner| finish_vulkan(run, back_end));
        let pipeline = Instance { name: c"gpu-legalize", scope: Scope::Pipeline, body, parent: None };
        // SAFETY: the pass is dropped before this returns, and no handle is held across it.
        unsafe { back_end.run_pass(pipeline.into_pass("")) };
    }
    if module.has_errors() {
        return DONE;
    }
    let has_fixups = target == Target::Vulkan || (triple::is_spirv(module) && opencl::needs_fixups(module));
    if !has_fixups || !matches!(file_type, ASSEMBLY | OBJECT) {
        return HOST_EMITS;
    }
    let structurizes = target != Target::Vulkan || !host::hands_over_constructs();
    let fixups = Fixups { version: triple::spirv_version(module), ..stand_ins::fixups(module) };
    // SAFETY: no handle is held across it.
    let Some(object) = (unsafe { back_end.emit_object(structurizes) }) else { return HOST_EMITS };
    match if target == Target::Vulkan { fixups.apply(&object) } else { Binary::for_opencl(&object) } {
        _ if module.has_errors() => {}
        Ok(binary) if file_type == ASSEMBLY => back_end.write(binary.text().as_bytes()),
        Ok(binary) => back_end.write(&binary.bytes()),
        Err(error) => back_end.raise(&format!("gpu-legalize: {error}")),
    }
    DONE
}

fn finish_vulkan(run: &Runner, back_end: &BackEnd) -> Result {
    let module = run.module();
    // A module in `form=spv` already has its merges as intrinsics, which legalizing it again would break.
    let has_merges = Annotations::new(module).calls_intrinsics();
    let form = host::form()?;
    if !has_merges && !has_host_legalized(back_end) {
        pipelines::legalize(run, Target::Vulkan, Linking::Closed, form);
    }
    // A user who has written out `form=spv` for `llc -start-after=spirv-structurizer` has chosen the passes.
    let user_skips_structurizer = has_merges && form == Form::Strict;
    if !user_skips_structurizer {
        run.on_module(c"verify<gpu-vulkan>", crate::verify::vulkan::verify);
        run.request_reconvergence(extensions::allows(back_end, EXTENSION));
    }
    if let Some(problem) = extensions::problem(back_end).filter(|_| !module.has_errors()) {
        bail!("{problem}");
    }
    run.prepare_back_end(user_skips_structurizer);
    // clang 22 emits such IR for some casts of matrices, and the back end makes invalid SPIR-V of it.
    if !module.has_errors()
        && let Some(problem) = back_end.verifier_error()
    {
        bail!(
            "the module is no valid IR; assign to each member in place of a cast, or report this if the shader \
             casts no struct or matrix: {problem}"
        );
    }
    Ok(())
}

/// clang's pipeline ends with `gpu-legalize`, unless the user has replaced that or turned the pipeline off. `llc` has none.
fn has_host_legalized(back_end: &BackEnd) -> bool {
    let clang = back_end.command_line();
    let is_off = ["-disable-llvm-passes", "-disable-llvm-optzns"].iter().any(|flag| clang.contains(flag));
    !clang.is_empty() && !is_off && host::custom_passes().is_none()
}
