//! What a module's triple says about its consumer.

use super::pattern::DXIL_PREFIX;
use super::{dxil, kernels};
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
    module.triple().ends_with("-library") || dxil::is_library(module)
}

/// Whether it is a library that offers more than entry points. clang hides each function of HLSL that is not `export`.
pub fn exports_functions(module: Module) -> bool {
    let is_offered = |function: Function| {
        function.is_defined()
            && function.is_exported()
            && !function.value().is_hidden()
            && !kernels::marks_itself(function)
    };
    is_library(module) && module.functions().any(is_offered)
}

/// Whether the module is for LLVM's SPIR-V back end, for Vulkan or for OpenCL.
pub fn is_spirv(module: Module) -> bool {
    module.triple().starts_with("spirv")
}

/// The note that asks for an older version of SPIR-V, such as `1.3`. A triple for Vulkan can name only 1.5 and 1.6.
pub const SPIRV_VERSION: &std::ffi::CStr = c"gpu.spirv.version";

/// The minor version of SPIR-V that the module asks for, or that its triple names, as `spirv64v1.2` does.
pub fn spirv_version(module: Module) -> Option<u8> {
    let text = module.note(SPIRV_VERSION).unwrap_or_else(|| module.triple());
    text.split('-').next()?.rsplit_once("1.")?.1.parse().ok()
}

pub fn is_before_spirv(module: Module, minor: u8) -> bool {
    spirv_version(module).is_some_and(|version| version < minor)
}
