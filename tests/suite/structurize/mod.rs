mod lanes;
mod properties;
#[cfg(with_vulkan)]
mod shaders;
mod skeleton;
