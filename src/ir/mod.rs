//! Safe wrappers over inkwell and the C++ bridge.
//!
//! [`Value`], [`Inst`], [`Block`], [`Function`] and their kin are copyable handles. Two rules keep
//! them valid, and every `unsafe` block here that says "live" relies on both:
//!
//! - A handle comes only from the [`Session`] of a running pass, and passes keep no state between runs.
//! - Nothing is freed during a run. The [`Editor`] detaches what it removes; the session frees it last.
//!   LLVM's own utilities, which do free, get only copies.

mod analysis;
#[cfg(with_vulkan)]
mod back_end;
mod block;
pub mod bridge;
mod builder;
mod call;
mod cfg;
#[cfg(with_vulkan)]
pub mod clang;
mod constant;
mod diagnostics;
mod editor;
mod entities;
mod facts;
mod function;
mod globals;
mod inst;
#[cfg(with_vulkan)]
mod kernels;
mod layout;
mod metadata;
mod module;
mod namer;
mod retype;
mod session;
mod types;
mod value;
mod walk;

#[cfg(with_vulkan)]
pub use back_end::BackEnd;
pub use bridge::{Interval, Memory, Remark};
pub use builder::Builder;
pub use cfg::Cfg;
#[cfg(with_vulkan)]
pub use diagnostics::PREPROCESSED;
pub(crate) use diagnostics::bail;
pub use diagnostics::{Error, Outcome, Result};
pub use editor::Editor;
pub use entities::{Block, Function, Inst, Metadata, Module, Type, Value};
pub use gpu_structurize::graph::{BlockId, Graph, Lists, NaturalLoops, Tree};
pub use inkwell::values::InstructionOpcode as Opcode;
pub use inkwell::{AtomicRMWBinOp, FloatPredicate, IntPredicate};
pub use layout::Offset;
pub use metadata::MetadataKind;
pub use module::LLVM_VERSION;
pub use namer::Namer;
pub use retype::Retyper;
pub use session::Session;
pub use value::{Kind, Use};
pub use walk::{chain, reachable};
