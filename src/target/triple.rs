//! What a module's triple says about its consumer.

use super::pattern::DXIL_PREFIX;
use crate::ir::Module;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// Logical SPIR-V.
    Vulkan,
    Dxil,
    OpenCl,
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

/// Whether the module is DXIL. Old LLVMs open DXIL only without its triple, so the calls count too.
pub fn holds_dxil(module: Module) -> bool {
    match Target::of(module) {
        Target::Dxil => true,
        Target::Vulkan | Target::OpenCl => false,
        Target::Other => module.functions().any(|function| function.name_starts_with(DXIL_PREFIX)),
    }
}

/// Whether other modules call into this one, as for HLSL's `lib_6_x` profiles.
pub fn is_library(module: Module) -> bool {
    module.triple().ends_with("-library")
}
