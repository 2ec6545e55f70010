//! What a module's triple says about its consumer.

use super::dxil;
use super::pattern::DXIL_PREFIX;
use crate::ir::{Function, Inst, Module};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// Logical SPIR-V.
    Vulkan,
    Dxil,
    OpenCl,
    Amdgpu,
    Other,
}

/// Architectures, which may be followed by a version as in `spirv1.6` and `dxilv1.8`.
const ARCHITECTURES: &[(&str, Target)] = &[
    ("spirv32", Target::OpenCl),
    ("spirv64", Target::OpenCl),
    ("spirv", Target::Vulkan),
    ("spir64", Target::OpenCl),
    ("spir", Target::OpenCl),
    ("igil", Target::OpenCl),
    ("dxil", Target::Dxil),
    ("amdgcn", Target::Amdgpu),
];

impl Target {
    pub fn of(module: Module) -> Self {
        let triple = module.triple();
        // LLVM 14 opens DXIL only if its architecture is replaced, as `gpu-opt` does.
        if triple.ends_with("-ms-dx") {
            return Self::Dxil;
        }
        // The system outranks the pointer width: `spirv64-unknown-vulkan` is no OpenCL.
        if triple.starts_with("spirv") && triple.split('-').any(|part| part.starts_with("vulkan")) {
            return Self::Vulkan;
        }
        ARCHITECTURES.iter().find(|(prefix, _)| triple.starts_with(prefix)).map_or(Self::Other, |row| row.1)
    }
}

/// Whether the function is DXIL. Old LLVMs open DXIL only without its triple, so metadata and calls count too.
pub fn is_dxil(function: Function) -> bool {
    let module = function.module();
    match Target::of(module) {
        Target::Dxil => true,
        Target::Vulkan | Target::OpenCl | Target::Amdgpu => false,
        Target::Other => {
            [c"dx.version", c"dx.shaderModel", c"dx.entryPoints"]
                .iter()
                .any(|name| !module.named_metadata(name).is_empty())
                || function
                    .insts()
                    .filter_map(Inst::callee)
                    .any(|callee| callee.name_starts_with(DXIL_PREFIX))
        }
    }
}

/// Whether other modules call into this one, as for HLSL's `lib_6_x` profiles.
pub fn is_library(module: Module) -> bool {
    module.triple().ends_with("-library")
        || dxil::profile(module).is_some_and(|profile| profile.is_text("lib"))
}

/// Whether the module is for LLVM's SPIR-V back end, for Vulkan or for OpenCL.
pub fn is_spirv(module: Module) -> bool {
    module.triple().starts_with("spirv")
}

/// Whether the triple names a version, as in `spirv1.3` or `spirv64v1.2`, that is older than 1.4.
pub fn is_before_spirv_1_4(module: Module) -> bool {
    let triple = module.triple();
    let architecture = triple.split('-').next().unwrap_or_default();
    ["1.0", "1.1", "1.2", "1.3"].iter().any(|version| architecture.ends_with(version))
}
