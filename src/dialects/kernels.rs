//! Which functions a module marks as entry points, and what they require.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{dxil, igc};
use crate::ir::{Function, Module};

pub const SPIR_KERNEL: u32 = 76;
/// With `ptx_kernel` and `amdgpu_kernel`.
const CALLING_CONVENTIONS: &[u32] = &[SPIR_KERNEL, 71, 91];
/// How a triple ends that names another stage.
#[rustfmt::skip]
const OTHER_STAGES: &[&str] = &[
    "vertex", "geometry", "hull", "domain", "compute", "mesh", "amplification",
    "raygeneration", "intersection", "anyhit", "closesthit", "miss", "callable",
];

pub fn marked(module: Module) -> FxHashSet<Function> {
    let listed = dxil::entry_points(module);
    let declared = module.functions().filter(|&function| marks_itself(function));
    listed.chain(declared).filter(|function| function.is_defined()).collect()
}

/// Whether the function's own calling convention or attributes make it an entry point.
pub fn marks_itself(function: Function) -> bool {
    has_kernel_convention(function)
        || function.attribute("hlsl.shader").is_some_and(|stage| stage != "library")
}

pub fn has_kernel_convention(function: Function) -> bool {
    CALLING_CONVENTIONS.contains(&function.calling_convention())
}

/// The first of the functions that are to run before any entry point.
pub fn first_constructor(module: Module) -> Option<Function> {
    module.global("llvm.global_ctors")?.initializer()?.member(0)?.member(1)?.as_function()
}

/// A test that is false if an entry point, or its module, names another stage.
pub fn may_be_pixel_shader(module: Module) -> impl Fn(&Function) -> bool {
    let by_dxil: FxHashMap<Function, bool> = dxil::pixel_shaders(module).collect();
    let by_profile =
        dxil::profile(module).filter(|profile| !profile.is_text("lib")).map(|profile| profile.is_text("ps"));
    let by_triple = !module.triple().rsplit('-').next().is_some_and(|stage| OTHER_STAGES.contains(&stage));
    move |entry| {
        let by_hlsl = entry.attribute("hlsl.shader").map(|stage| stage == "pixel");
        let named = by_hlsl.or(by_dxil.get(entry).copied()).or(by_profile);
        named.unwrap_or_else(|| by_triple && !has_kernel_convention(*entry))
    }
}

/// The one subgroup size that the function can run with.
pub fn required_lanes(function: Function) -> Option<u64> {
    // A range is a least, a most and a preferred size, with 0 for none.
    let exact =
        |least: u64, most: Option<u64>| most.is_none_or(|most| most == 0 || most == least).then_some(least);
    let by_opencl = || function.metadata("intel_reqd_sub_group_size")?.get(0)?.as_integer();
    let by_hlsl = || {
        let sizes = function.attribute("hlsl.wavesize")?;
        let mut sizes = sizes.split(',').map(|size| size.parse().ok());
        exact(sizes.next()??, sizes.next().flatten())
    };
    let by_dxil = || dxil::wave_sizes(function).and_then(|(least, most)| exact(least, most));
    by_opencl().or_else(by_hlsl).or_else(by_dxil).or_else(|| igc::forced_lanes(function))
}

/// The size that `reqd_work_group_size` fixes.
#[cfg(with_vulkan)]
pub fn required_size(kernel: Function) -> Option<[u32; 3]> {
    let sizes = kernel.metadata("reqd_work_group_size")?;
    let size = |dimension: usize| u32::try_from(sizes.get(dimension)?.as_integer()?).ok();
    Some([size(0)?, size(1)?, size(2)?])
}
