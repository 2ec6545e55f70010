//! An LLVM pass plugin that makes ordinary IR legal for GPU back ends.
//!
//! Imports point one way: `plugin`; `front_ends`; `back_ends`; `passes` and `verify`, which do not import each other;
//! `utils`; `analysis`; `dialects`; `ir`; and from there to the bridge in `llvm/`.

#![deny(unsafe_code)]

mod analysis;
mod back_ends;
mod dialects;
mod front_ends;
#[allow(unsafe_code)]
mod ir;
mod passes;
mod plugin;
mod utils;
mod verify;
