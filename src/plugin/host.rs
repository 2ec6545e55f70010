//! What the plugin adds to the host's default pipelines.

/// The passes that the user wants those pipelines to end with, in place of `gpu-legalize`.
pub fn custom_passes() -> Option<String> {
    std::env::var_os("GPU_LEGALIZE_PASSES").map(|text| text.to_string_lossy().trim().to_owned())
}

/// False if the user has turned off all that the plugin does by itself.
pub fn takes_part() -> bool {
    custom_passes().is_none_or(|text| !text.is_empty())
}

pub const FIRST_PASS: &str = "gpu-prepare";

pub fn last_passes() -> Vec<String> {
    match custom_passes() {
        None => vec!["gpu-legalize<gpu-only>".to_owned()],
        // The user's passes need not know what `gpu-prepare` has added for the optimizer.
        Some(text) => vec!["gpu-repair-hlsl<stage=optimized>".to_owned(), text, "gpu-drop-tokens".to_owned()],
    }
}
