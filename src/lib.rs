//! An LLVM pass plugin that makes ordinary IR legal for GPU back ends.
//!
//! Imports point one way: `plugin`; `front_ends`; `back_ends`; `passes` and `verify`, which do not import each other;
//! `utils`; `analysis`; `target`; `ir`; and from there to the bridge in `llvm/`.

#![deny(unsafe_code)]

mod analysis;
mod back_ends;
mod front_ends;
#[allow(unsafe_code)]
mod ir;
mod passes;
#[allow(unsafe_code)]
mod plugin;
mod target;
mod utils;
mod verify;
