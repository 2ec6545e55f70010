//! What one consumer of the IR needs, and what it gets wrong.

pub mod dxil;
mod operations;
pub mod spirv;
#[cfg(with_vulkan)]
pub mod vetoes;

use crate::dialects::triple::{self, Target};
use crate::dialects::types::TypeRules;
use crate::ir::Module;

/// The types of the module's target, and the operations that its back end lacks or gets wrong.
pub fn type_rules(module: Module, target: Target) -> TypeRules {
    let rules = TypeRules::of(module, target);
    rules.without_operations(match rules.target {
        Target::Dxil => return dxil::type_rules(module, rules),
        Target::OpenCl if triple::is_spirv(module) => spirv::operations::lacks_for_opencl,
        Target::OpenCl => operations::lacks_everywhere,
        _ => spirv::operations::lacks_for_vulkan,
    })
}
