//! Which functions a module marks as entry points, and what they require.

use rustc_hash::FxHashSet;

use super::{igc, triple};
use crate::ir::{Function, Metadata, Module};

/// `ptx_kernel`, `spir_kernel` and `amdgpu_kernel`.
const CALLING_CONVENTIONS: &[u32] = &[71, 76, 91];
/// The tags of a wave size, and of a range of them, among the properties of a DXIL entry point.
const WAVE_SIZE_TAGS: &[u64] = &[11, 23];

/// The tag of the stage among them, and the number of a pixel shader.
const STAGE_TAG: u64 = 8;
const PIXEL_STAGE: u64 = 0;
/// How a triple ends that names another stage.
#[rustfmt::skip]
const OTHER_STAGES: &[&str] = &[
    "vertex", "geometry", "hull", "domain", "compute", "mesh", "amplification",
    "raygeneration", "intersection", "anyhit", "closesthit", "miss", "callable",
];

pub fn marked(module: Module) -> FxHashSet<Function> {
    let listed = module.named_metadata(c"dx.entryPoints").into_iter().filter_map(function_of);
    let declared = module.functions().filter(|function| {
        CALLING_CONVENTIONS.contains(&function.calling_convention())
            || function.attribute("hlsl.shader").is_some_and(|stage| stage != "library")
    });
    listed.chain(declared).filter(|function| function.is_defined()).collect()
}

fn function_of(entry: Metadata) -> Option<Function> {
    entry.get(0)?.as_value()?.as_function()
}

/// The value that follows one of these tags among the entry point's properties.
fn dxil_property(function: Function, tags: &[u64]) -> Option<Metadata> {
    let entries = function.module().named_metadata(c"dx.entryPoints");
    let properties = entries.into_iter().find(|&entry| function_of(entry) == Some(function))?.get(4)?;
    let has_tag = |&index: &usize| {
        properties.get(index).and_then(Metadata::as_integer).is_some_and(|tag| tags.contains(&tag))
    };
    properties.get((0..properties.size()).step_by(2).find(has_tag)? + 1)
}

/// False if the entry point, or its module, names another stage.
pub fn may_be_pixel_shader(entry: Function) -> bool {
    let module = entry.module();
    let by_hlsl = || entry.attribute("hlsl.shader").map(|stage| stage == "pixel");
    let by_dxil = || dxil_property(entry, &[STAGE_TAG])?.as_integer().map(|stage| stage == PIXEL_STAGE);
    let by_profile = || {
        triple::dxil_profile(module)
            .filter(|profile| !profile.is_text("lib"))
            .map(|profile| profile.is_text("ps"))
    };
    by_hlsl().or_else(by_dxil).or_else(by_profile).unwrap_or_else(|| {
        !CALLING_CONVENTIONS.contains(&entry.calling_convention())
            && !module.triple().rsplit('-').next().is_some_and(|stage| OTHER_STAGES.contains(&stage))
    })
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
    let by_dxil = || {
        let sizes = dxil_property(function, WAVE_SIZE_TAGS)?;
        exact(sizes.get(0)?.as_integer()?, sizes.get(1).and_then(Metadata::as_integer))
    };
    by_opencl().or_else(by_hlsl).or_else(by_dxil).or_else(|| igc::forced_lanes(function))
}
