//! The step before code generation, which clang and `llc` offer from LLVM 22 on.

use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use gpu_spirv_fixups::Fixups;

use super::{adapter, pipelines};
use crate::back_ends::spirv::extensions;
use crate::ir::BackEnd;
use crate::passes::request_reconvergence::EXTENSION;
use crate::target::structure::Annotations;
use crate::target::triple::{self, Target};
use crate::utils::stand_ins;

/// Of LLVM's `CodeGenFileType`.
const ASSEMBLY: c_int = 0;
const OBJECT: c_int = 1;

/// Says whether the host is to skip its own run of the back end.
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
        back_end.raise(&format!("gpu-legalize: {}", adapter::INTERNAL_ERROR));
        true
    })
}

fn legalize_and_emit(back_end: &BackEnd, file_type: c_int) -> bool {
    let target = Target::of(back_end.module());
    if pipelines::of_host().is_none()
        || (matches!(target, Target::Amdgpu | Target::Other) && !pipelines::is_custom())
    {
        return false;
    }
    if target == Target::Vulkan {
        // Above -O0, CodeGenPrepare and MachineCSE undo structured control flow, and LSR access chains.
        back_end.disable_optimization();
        let run = |passes: &str| {
            if !back_end.module().has_errors() {
                back_end.run_passes(passes, adapter::add);
            }
        };
        let (legalize, prepare) = last_passes(back_end);
        legalize.into_iter().for_each(run);
        if let Some(problem) = extensions::problem(back_end).filter(|_| !back_end.module().has_errors()) {
            back_end.raise(&format!("gpu-legalize: {problem}"));
        }
        run(prepare);
        // clang 22 emits such IR for some casts of matrices, and the back end makes invalid SPIR-V of it.
        if let Some(problem) = (!back_end.module().has_errors()).then(|| back_end.verifier_error()).flatten()
        {
            back_end.raise(&format!(
                "gpu-legalize: the module is no valid IR; assign to each member in place of a cast, or report \
                 this if the shader casts no struct or matrix: {problem}"
            ));
        }
    }
    if back_end.module().has_errors() {
        return true;
    }
    if target != Target::Vulkan || !matches!(file_type, ASSEMBLY | OBJECT) {
        return false;
    }
    let fixups =
        Fixups { version: triple::spirv_version(back_end.module()), ..stand_ins::fixups(back_end.module()) };
    let Some(object) = back_end.emit_object() else { return false };
    match fixups.apply(&object) {
        _ if back_end.module().has_errors() => {}
        Ok(binary) if file_type == ASSEMBLY => back_end.write(binary.text().as_bytes()),
        Ok(binary) => back_end.write(&binary.bytes()),
        Err(error) => back_end.raise(&format!("gpu-legalize: {error}")),
    }
    true
}

/// The passes that make the module legal, and the one that prepares it for the back end.
///
/// `llc` has no pipeline of its own to legalize in. After clang's, `gpu-legalize` finds nothing to do.
fn last_passes(back_end: &BackEnd) -> (Vec<&'static str>, &'static str) {
    // Whoever has made `form=spv` goes on to skip part of the back end, and knows what the rest gets.
    if Annotations::new(back_end.module()).calls_intrinsics() {
        return (Vec::new(), "gpu-prepare-back-end<only=interlock>");
    }
    let reconvergence = match extensions::allows(back_end, EXTENSION) {
        true => "gpu-request-reconvergence",
        false => "gpu-request-reconvergence<no-extension>",
    };
    (vec!["gpu-legalize", "verify<gpu-vulkan>", reconvergence], "gpu-prepare-back-end")
}
