//! Which functions a module marks as entry points, and what they require.

use rustc_hash::FxHashSet;

use super::igc;
use crate::ir::{Function, Metadata, Module};

/// `ptx_kernel`, `spir_kernel` and `amdgpu_kernel`.
const CALLING_CONVENTIONS: &[u32] = &[71, 76, 91];
/// The tags of a wave size, and of a range of them, among the properties of a DXIL entry point.
const WAVE_SIZE_TAGS: &[u64] = &[11, 23];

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
        let entries = function.module().named_metadata(c"dx.entryPoints");
        let properties = entries.into_iter().find(|&entry| function_of(entry) == Some(function))?.get(4)?;
        let has_tag = |&index: &usize| {
            properties
                .get(index)
                .and_then(Metadata::as_integer)
                .is_some_and(|tag| WAVE_SIZE_TAGS.contains(&tag))
        };
        let sizes = properties.get((0..properties.size()).step_by(2).find(has_tag)? + 1)?;
        exact(sizes.get(0)?.as_integer()?, sizes.get(1).and_then(Metadata::as_integer))
    };
    by_opencl().or_else(by_hlsl).or_else(by_dxil).or_else(|| igc::forced_lanes(function))
}
