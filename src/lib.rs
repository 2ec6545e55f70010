//! An LLVM pass plugin that makes ordinary IR legal for GPU back ends.
//!
//! Imports point one way: `plugin`; `passes`, `verify` and `spirv`, which do not import each other; `utils`;
//! `analysis`; `target`; `ir`; and from there to the bridge in `llvm/`.

#![deny(unsafe_code)]

mod analysis;
#[allow(unsafe_code)]
mod ir;
mod passes;
#[allow(unsafe_code)]
mod plugin;
#[cfg(feature = "llvm22")]
mod spirv;
mod target;
mod utils;
mod verify;
