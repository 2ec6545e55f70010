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
mod call;
mod cfg;
mod constant;
mod editor;
mod function;
mod graph;
mod inst;
mod layout;
mod metadata;
mod module;
mod namer;
mod retype;
mod session;

mod types;
mod value;

pub use analysis::{MAX_NESTING, NaturalLoops};
pub use block::Block;
pub use builder::Builder;
pub use cfg::{BlockId, Cfg};
pub use editor::Editor;
pub use function::Function;
pub use graph::{Lists, Tree, reverse_postorder};
pub use inkwell::IntPredicate;
pub use inkwell::values::InstructionOpcode as Opcode;
pub use inst::Inst;
pub use layout::Offset;
pub use metadata::{Metadata, MetadataKind};
pub use module::Module;
pub use namer::Namer;
pub use retype::Retyper;
pub use session::{Error, Remark, Result, Session};
pub use types::Type;
pub use value::{Kind, Use, Value};
