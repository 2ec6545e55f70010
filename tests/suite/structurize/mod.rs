mod lanes;
mod properties;
#[cfg(feature = "llvm22")]
mod shaders;
mod skeleton;
