//! What the plugin adds to the host's default pipelines.

use crate::dialects::structure::Form;
use crate::ir::bridge::ExtensionPoint;
use crate::ir::{Result, bail};

/// The passes that the user wants those pipelines to end with, in place of `gpu-legalize`.
pub fn custom_passes() -> Option<String> {
    std::env::var_os("GPU_LEGALIZE_PASSES").map(|text| text.to_string_lossy().trim().to_owned())
}

/// False if the user has turned off all that the plugin does by itself.
pub fn takes_part() -> bool {
    custom_passes().is_none_or(|text| !text.is_empty())
}

/// The form that the back end for Vulkan gets. With `form=spv`, it runs without its structurizer.
pub fn form() -> Result<Form> {
    match std::env::var_os("GPU_LEGALIZE_FORM").unwrap_or_default().to_str() {
        Some("" | "strict") => Ok(Form::Strict),
        Some("spv") => Ok(Form::Spv),
        _ => bail!("GPU_LEGALIZE_FORM must be strict or spv"),
    }
}

pub fn hands_over_constructs() -> bool {
    matches!(form(), Ok(Form::Spv))
}

/// Each entry is parsed by itself, so that an error in the user's text spoils no other.
pub fn extensions() -> Vec<(ExtensionPoint, String)> {
    use ExtensionPoint::*;
    let custom = custom_passes();
    let mut passes = vec![(Start, "gpu-prepare")];
    if cfg!(with_vulkan) {
        passes.push((Middle, "gpu-repair-hlsl<stage=simplified>"));
    }
    match &custom {
        None if hands_over_constructs() => passes.push((End, "gpu-legalize<gpu-only;form=spv>")),
        None => passes.push((End, "gpu-legalize<gpu-only>")),
        // The user's passes need not know what `gpu-prepare` has added for the optimizer.
        Some(text) => {
            passes.extend([(End, "gpu-repair-hlsl<stage=optimized>"), (End, text), (End, "gpu-drop-tokens")])
        }
    }
    passes.into_iter().map(|(point, text)| (point, text.to_owned())).collect()
}
