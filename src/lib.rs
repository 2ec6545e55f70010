//! An LLVM pass plugin that makes ordinary IR legal for GPU back ends.
//!
//! Imports point one way: `plugin`, `passes`, `target`, `ir`, and from there to the bridge in `llvm/`.

#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod ir;
mod passes;
#[allow(unsafe_code)]
mod plugin;
mod target;
