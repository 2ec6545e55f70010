//! Safe wrappers over inkwell and the C++ bridge.
//!
//! [`Value`], [`Inst`], [`Block`], [`Function`] and their kin are copyable handles. Two rules keep
//! them valid, and every `unsafe` block here that says "live" relies on both:
//!
//! - A handle comes only from the [`Session`] of a running pass, and passes keep no state between runs.
//! - Nothing is freed during a run. The [`Editor`] detaches what it removes; the session frees it last.

mod analysis;
mod block;
pub mod bridge;
mod builder;
mod cfg;
mod editor;
mod function;
mod graph;
mod inst;
mod metadata;
mod module;
mod namer;
mod session;
mod ssa;
mod types;
mod value;

pub use analysis::{MAX_NESTING, NaturalLoops};
pub use block::Block;
pub use cfg::{BlockId, Cfg};
pub use editor::Editor;
pub use function::Function;
pub use graph::{Lists, Tree, reverse_postorder};
pub use inkwell::IntPredicate;
pub use inkwell::values::InstructionOpcode as Opcode;
pub use inst::Inst;
pub use metadata::{Metadata, MetadataKind};
pub use module::Module;
pub use namer::Namer;
pub use session::{Error, Remark, Result, Session};
pub use types::Type;
pub use value::{Use, Value};
