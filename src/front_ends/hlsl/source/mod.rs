//! The declarations of an HLSL source, with what clang's IR leaves out.
//!
//! clang shows the plugin its syntax tree before there is a module, and has freed the tree when the first pass runs. So
//! [`remember`] keeps what is needed for the thread, and `gpu-hlsl-interface` [takes](take) it.

mod attributes;
mod checks;
mod expressions;
mod literals;
mod reader;
mod syntax;
mod truncations;
mod types;

use std::cell::RefCell;
use std::rc::Rc;

pub use attributes::Attributes;
pub use reader::GLOBALS;
pub use truncations::Truncation;

use crate::dialects::hlsl;
use crate::dialects::shapes::Shape;
use crate::ir::clang::{Node, Unit};
use crate::ir::{PREPROCESSED, Session};

thread_local! {
    static LAST: RefCell<Option<TranslationUnit>> = const { RefCell::new(None) };
}

#[derive(Default)]
pub struct TranslationUnit {
    /// The resources in the order of their declarations, which decides on implicit bindings.
    pub resources: Vec<Resource>,
    pub push_constants: Option<Declaration>,
    pub constants: Vec<Declaration>,
    pub entries: Vec<Entry>,
    /// Whether `gpu-clang` has compiled it, with its header.
    pub has_header: bool,
    pub is_precise: bool,
    /// The widths other than 32 of the integers that it names.
    pub widths: Vec<u32>,
    /// Whether the language is older than HLSL 2021, and so evaluates all operands of `?:`, `&&` and `||`.
    pub is_eager: bool,
    /// The literals that have another type before HLSL 202x.
    pub literals: Vec<literals::Literal>,
    pub truncations: Vec<Truncation>,
    /// What cannot be compiled rightly.
    pub problems: Vec<Problem>,
}

/// A variable, a parameter, a field, or the result of a function.
#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    pub shape: Shape,
    /// The fields of its struct, or of the struct that it is an array of.
    pub fields: Rc<[Declaration]>,
    pub attributes: Attributes,
    /// `file:line:column`.
    pub position: String,
}

/// What takes a descriptor, or an array of them.
pub struct Resource {
    /// The shape is that of a buffer's contents, or of a texel.
    pub declaration: Declaration,
    /// HLSL's name for its kind, such as `RWTexture2D`, or `cbuffer`.
    pub class: String,
    /// As dxc names its type for reflection, such as `texture2d:<float4>`.
    pub spelling: String,
    /// Whether the texel is a `half` or has a minimum precision, whatever its width.
    pub is_narrow: bool,
}

pub struct Entry {
    /// The name of the entry point that `gpu-clang` gives clang in this one's place. That passes the user's function to
    /// one that has no body.
    pub placeholder: Option<String>,
    /// The function's name and attributes, and the shape of its result.
    pub result: Declaration,
    pub parameters: Vec<Declaration>,
}

pub struct Problem {
    pub position: String,
    pub message: String,
    /// The function or the buffer that it is in. It counts only if the shader uses that. With `None` it always counts.
    pub scope: Option<String>,
}

impl Problem {
    fn at(node: Node, message: &str, scope: Option<&str>) -> Self {
        Self { position: node.position(), message: message.to_owned(), scope: scope.map(str::to_owned) }
    }
}

pub fn remember(unit: Unit) {
    // No panic may cross into clang. The first pass raises the error.
    let source = std::panic::catch_unwind(|| reader::read(unit)).unwrap_or_else(|_| {
        let message =
            "internal error in reading the source; please report it with the message above".to_owned();
        Some(TranslationUnit {
            problems: vec![Problem { position: "<source>".to_owned(), message, scope: None }],
            ..TranslationUnit::default()
        })
    });
    LAST.set(source);
}

/// Whether the module that is being compiled comes straight from clang.
pub fn is_remembered() -> bool {
    LAST.with_borrow(Option::is_some)
}

/// Tells the passes what they cannot see in the module that clang has made.
pub fn leave_notes(session: &Session) {
    let Some(has_header) = LAST.with_borrow(|source| Some(source.as_ref()?.has_header)) else { return };
    if !hlsl::is_source_of(session.module()) {
        session.set_note(hlsl::NOTE, "");
    }
    if has_header {
        session.set_note(PREPROCESSED, "");
    }
}

pub fn take() -> Option<TranslationUnit> {
    LAST.take()
}
