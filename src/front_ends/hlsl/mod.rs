//! HLSL, as clang compiles it.
//!
//! | Folder | Holds |
//! |---|---|
//! | `source` | what clang's syntax tree says and its IR does not |
//! | `interface` | `gpu-hlsl-interface`, which gives a shader the inputs, outputs and bindings that dxc would |
//! | [`repairs`] | `gpu-repair-hlsl`, and its table of clang's faults |

#[cfg(with_vulkan)]
pub mod interface;
pub mod repairs;
#[cfg(with_vulkan)]
pub mod source;

/// Whether clang has shown the plugin a source that `gpu-hlsl-interface` has yet to take. The module is then as emitted.
pub fn has_untaken_source() -> bool {
    #[cfg(with_vulkan)]
    return source::is_remembered();
    #[cfg(not(with_vulkan))]
    false
}
