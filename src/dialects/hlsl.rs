//! What clang's HLSL front end leaves in a module.

use std::ffi::CStr;

use super::kernels::has_kernel_convention;
use super::triple::Target;
use crate::ir::{Function, Metadata, Module, Value};

/// Lists each constant buffer.
pub const CONSTANT_BUFFERS: &CStr = c"hlsl.cbs";

/// clang declares each member of a constant buffer as a global of its own.
pub struct ConstantBuffer {
    /// The global that the buffer's handle is stored in.
    pub handle: Value,
    /// A global for each field of the layout that is no padding. The optimizer removes those that are not used.
    pub members: Vec<Option<Value>>,
}

/// The note of a module from HLSL that does not name its compiler.
pub const NOTE: &CStr = c"gpu.hlsl";

/// Whether it is known to be HLSL. What else clang compiles for a shader's triple has kernels.
pub fn is_source_of(module: Module) -> bool {
    let has = |name: &CStr| !module.named_metadata(name).is_empty();
    let names_clang = |ident: &Metadata| {
        ident.get(0).is_some_and(|text| String::from_utf8_lossy(text.text()).contains("clang version"))
    };
    let is_from_clang = || {
        module.named_metadata(c"llvm.ident").iter().any(names_clang)
            && !has(c"opencl.ocl.version")
            && !module.definitions().any(has_kernel_convention)
    };
    has(NOTE)
        || has(CONSTANT_BUFFERS)
        || (matches!(Target::of(module), Target::Vulkan | Target::Dxil) && is_from_clang())
}

/// Whether it has the marks of a shader, which the back ends want of every language.
pub fn may_be_source_of(module: Module) -> bool {
    module.triple().ends_with("-library")
        || module.functions().any(|function| function.attribute("hlsl.shader").is_some())
}

/// Whether it was compiled with `-enable-16bit-types`.
pub fn has_16_bit_types(module: Module) -> bool {
    module
        .named_metadata(c"llvm.module.flags")
        .iter()
        .any(|flag| flag.get(1).is_some_and(|name| name.is_text("dx.nativelowprec")))
}

/// For a method of one of HLSL's own classes, the mangled name from that of the class on.
pub fn class_of(method: Function) -> Option<String> {
    if !method.name_starts_with("_ZN4hlsl") {
        return None;
    }
    let name = method.name();
    Some(name["_ZN4hlsl".len()..].trim_start_matches(|letter: char| letter.is_ascii_digit()).to_owned())
}

pub fn constant_buffers(module: Module) -> Vec<ConstantBuffer> {
    let read = |node: Metadata| {
        let variable = |index| node.get(index)?.as_value().filter(|global| global.is_variable());
        Some(ConstantBuffer { handle: variable(0)?, members: (1..node.size()).map(variable).collect() })
    };
    module.named_metadata(CONSTANT_BUFFERS).into_iter().filter_map(read).collect()
}

/// Whether the module is as clang emitted it. Every HLSL function is `alwaysinline`, the one behind the
/// entry point too, so a call of one shows that not even the pipeline of `-O0` has run.
pub fn is_unoptimized(module: Module) -> bool {
    let mut helpers =
        module.functions().filter(|function| function.is_defined() && function.has_attribute("alwaysinline"));
    may_be_source_of(module) && helpers.any(|helper| !helper.calls().is_empty())
}
