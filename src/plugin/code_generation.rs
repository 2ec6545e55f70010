//! The step before code generation, which clang and `llc` offer from LLVM 22 on.

use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{adapter, pipelines};
use crate::ir::BackEnd;
use crate::passes::request_reconvergence::EXTENSION;
use crate::spirv::Mends;
use crate::target::ordered::{INTERLOCK_EXTENSION, INTERLOCK_MARKERS};
use crate::target::structure::Annotations;
use crate::target::triple::Target;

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
        for passes in last_passes(back_end) {
            if !back_end.module().has_errors() {
                back_end.run_passes(passes, adapter::add);
            }
        }
        let locks =
            back_end.module().function(INTERLOCK_MARKERS[0]).is_some_and(|begin| begin.value().is_used());
        if locks && !back_end.module().has_errors() && !allows_extension(back_end, INTERLOCK_EXTENSION) {
            back_end.raise(&format!(
                "gpu-legalize: a rasterizer-ordered resource needs the interlock; allow {INTERLOCK_EXTENSION}, \
                 with clang's -fspv-extension= or llc's -spirv-ext=+"
            ));
        }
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
    let mends = Mends::of(back_end.module())
        .filter(|_| target == Target::Vulkan && matches!(file_type, ASSEMBLY | OBJECT));
    let Some(mends) = mends else { return false };

    let Some(object) = back_end.emit_object() else { return false };
    match mends.apply(&object, file_type == ASSEMBLY) {
        Ok(output) => back_end.write(&output),
        Err(error) => back_end.raise(&format!(
            "gpu-legalize: the back end's SPIR-V cannot be read, and so not mended: {error}"
        )),
    }
    true
}

/// `llc` has no pipeline of its own to legalize in. After clang's, `gpu-legalize` finds nothing to do.
fn last_passes(back_end: &BackEnd) -> Vec<&'static str> {
    // Whoever has made `form=spv` goes on to skip part of the back end, and knows what the rest gets.
    if Annotations::new(back_end.module()).calls_intrinsics() {
        return Vec::new();
    }
    let reconvergence = match allows_extension(back_end, EXTENSION) {
        true => "gpu-request-reconvergence",
        false => "gpu-request-reconvergence<no-extension>",
    };
    vec!["gpu-legalize", "verify<gpu-vulkan>", reconvergence, "gpu-prepare-back-end"]
}

/// The back end keeps its list of extensions to itself, so this reads `-spirv-ext` where it does. Its value is a list of
/// `+NAME` and `-NAME`, with `all` or `khr` for many at once.
fn allows_extension(back_end: &BackEnd, name: &str) -> bool {
    let clang = back_end.command_line();
    let words: Vec<String> = match clang.is_empty() {
        true => std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect(),
        false => clang.split([' ', '"']).map(str::to_owned).collect(),
    };
    let value_at = |index: usize| match words[index].trim_start_matches('-').strip_prefix("spirv-ext")? {
        "" => words.get(index + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    };
    let items: Vec<&str> = (0..words.len()).rev().find_map(value_at).unwrap_or_default().split(',').collect();
    let names = |sign: char| items.iter().any(|item| item.strip_prefix(sign) == Some(name));
    let has_group = items.contains(&"all")
        || (name.starts_with("SPV_KHR_") && items.iter().any(|item| item.eq_ignore_ascii_case("khr")));
    (has_group || names('+')) && !names('-')
}
