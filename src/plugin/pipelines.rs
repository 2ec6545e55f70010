//! Which passes each target gets, and where in the host's pipeline.

use crate::target::triple::Target;

#[derive(Clone, Copy)]
pub enum Stage {
    /// `gpu-prepare`, before the optimizer.
    Prepare,
    /// `gpu-legalize`, after it.
    Legalize,
}

pub struct Pipeline {
    /// For `target=`.
    pub name: &'static str,
    pub target: Target,
    prepare: &'static [&'static str],
    legalize: &'static [&'static str],
}

/// In `gpu-prepare`, its parameters are those in `GPU_LEGALIZE_HLSL`.
const INTERFACE: &str = "gpu-hlsl-interface";
/// Undoes what `gpu-prepare` has done only for the optimizer to see.
const REVEAL: &str = "gpu-repair-hlsl<stage=optimized>";

pub const PIPELINES: &[Pipeline] = &[
    Pipeline {
        name: "vulkan",
        target: Target::Vulkan,
        prepare: &[
            "gpu-repair-hlsl<hlsl-only>",
            "gpu-pin-convergence",
            #[cfg(with_vulkan)]
            INTERFACE,
            "gpu-inline-helpers",
            "gpu-repair-hlsl<stage=inlined;hlsl-only>",
            "gpu-pin-accesses",
        ],
        // With `no-strict` or `no-warn`, a pass leaves what it cannot lower, since another SPIR-V writer may accept
        // that. `verify<gpu-vulkan>` reports it before LLVM's back end runs.
        legalize: &[
            REVEAL,
            "gpu-repair-hlsl<hlsl-only>",
            "gpu-inline-helpers",
            "gpu-normalize-handles<no-warn>",
            "gpu-dispatch-resources",
            "gpu-legalize-types<no-strict>",
            "gpu-pack-buffers<hlsl-only>",
            "gpu-lower-pointers<no-strict>",
            // An access of part of a member has become shifts and casts.
            "gpu-legalize-types<no-strict>",
            "gpu-interlock",
            "gpu-structurize<form=strict>",
            "gpu-repair-hlsl<stage=structured;hlsl-only>",
        ],
    },
    Pipeline {
        name: "dxil",
        target: Target::Dxil,
        prepare: &["gpu-pin-convergence"],
        legalize: &[
            "gpu-normalize-handles<no-warn>",
            "gpu-dispatch-resources",
            "gpu-promote-bools<linkage=internal>",
            "gpu-legalize-types<no-strict>",
            "gpu-interlock",
            "gpu-drop-tokens",
            "gpu-structurize",
        ],
    },
    Pipeline {
        name: "opencl",
        target: Target::OpenCl,
        prepare: &[],
        legalize: &[
            "gpu-resolve-resources",
            "gpu-dispatch-resources",
            "gpu-promote-bools",
            "gpu-legalize-types<no-strict>",
            "gpu-ray-regions",
        ],
    },
    Pipeline {
        name: "amdgpu",
        target: Target::Amdgpu,
        prepare: &[],
        legalize: &["gpu-structurize<form=strict;only=cycles>"],
    },
    Pipeline {
        name: "all",
        target: Target::Other,
        prepare: &[],
        legalize: &[
            "gpu-normalize-handles<no-warn>",
            "gpu-resolve-resources",
            "gpu-dispatch-resources",
            "gpu-promote-bools",
            "gpu-ray-regions",
            "gpu-interlock",
            "gpu-structurize",
        ],
    },
];

impl Pipeline {
    /// `in_host` is for the pipeline that runs by itself, on a module that may be linked with others that it did not see.
    pub fn passes(&self, stage: Stage, in_host: bool) -> impl Iterator<Item = String> {
        let passes = match stage {
            Stage::Prepare => self.prepare,
            Stage::Legalize => self.legalize,
        };
        passes.iter().map(move |&pass| match pass {
            "gpu-promote-bools" if in_host => format!("{pass}<linkage=internal>"),
            INTERFACE => format!("{pass}<{}>", std::env::var("GPU_LEGALIZE_HLSL").unwrap_or_default()),
            _ => pass.to_owned(),
        })
    }
}

fn custom() -> Option<String> {
    std::env::var_os("GPU_LEGALIZE_PASSES").map(|text| text.to_string_lossy().trim().to_owned())
}

#[cfg(with_vulkan)]
pub fn is_custom() -> bool {
    custom().is_some()
}

/// What the host's default pipelines start with, and the pipelines that they end with. `None` if the user
/// has turned off all that the plugin does by itself.
pub fn of_host() -> Option<(&'static str, Vec<String>)> {
    let end = match custom() {
        None => vec!["gpu-legalize<gpu-only>".to_owned()],
        Some(text) if text.is_empty() => return None,
        // The user's passes need not know of the tokens that `gpu-prepare` adds.
        Some(text) => vec![REVEAL.to_owned(), text, "gpu-drop-tokens".to_owned()],
    };
    Some(("gpu-prepare", end))
}
