//! The types of HLSL, with what LLVM's types lack: signs, the shapes of matrices, and the names and offsets of members.

use std::ffi::CStr;
use std::rc::Rc;

pub use gpu_spirv_fixups::Scalar;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ir::{Module, Type};

/// The note in which `gpu-hlsl-interface` leaves [`Buffers`] for `gpu-pack-buffers`.
pub const BUFFERS: &CStr = c"gpu.hlsl.buffers";

#[derive(Clone, Serialize, Deserialize)]
pub enum Shape {
    Scalar(Scalar),
    Vector(Scalar, u32),
    Matrix(Matrix),
    /// A count of 0 is unknown.
    Array(Rc<Shape>, u32),
    Struct(Rc<Struct>),
    /// What holds no numbers, such as a resource. The text names it in messages.
    Opaque(String),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Matrix {
    pub scalar: Scalar,
    pub rows: u32,
    pub columns: u32,
    /// Whether a buffer holds it row by row.
    pub is_row_major: bool,
    /// Whether clang's IR does.
    pub is_row_major_in_ir: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Struct {
    pub name: String,
    /// A base comes first, as a field without a name.
    pub fields: Vec<Field>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub shape: Shape,
    /// In bytes, from `packoffset`, `register(c0)` or `vk::offset`.
    pub offset: Option<u32>,
    /// For bit-fields that share a word, how many bits they have together.
    pub bits: Option<u32>,
}

/// The buffers that a source declares.
#[derive(Serialize, Deserialize)]
pub struct Buffers {
    pub rules: Rules,
    /// Whether the user has named the rules, and so has turned on the feature of the device that they need.
    pub is_chosen: bool,
    pub buffers: Vec<Buffer>,
}

#[derive(Serialize, Deserialize)]
pub struct Buffer {
    /// The name that its handle is made with. `None` for the push constants.
    pub name: Option<String>,
    /// What reflection calls its block.
    pub block: String,
    /// One element of a structured buffer, or all of any other.
    pub contents: Shape,
    /// Where it is declared, as `file:line:column`.
    pub position: String,
}

/// The data that a pass has left in a note.
pub fn read_note<T: DeserializeOwned>(module: Module, name: &CStr) -> Option<T> {
    let text = module.note(name)?;
    let mut reader = serde_json::Deserializer::from_str(&text);
    // Types nest deeper than the default allows. `MAX_DEPTH` bounds them.
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).ok()
}

impl Shape {
    /// Whether it takes room in a buffer. A resource and an empty struct take none.
    pub fn has_data(&self) -> bool {
        self.find_leaf(&|leaf| !matches!(leaf, Self::Opaque(_))).is_some()
    }

    /// The first member, at any depth, that is no array or struct and passes the test.
    pub fn find_leaf(&self, test: &impl Fn(&Self) -> bool) -> Option<&Self> {
        match self {
            Self::Array(element, _) => element.find_leaf(test),
            Self::Struct(whole) => whole.fields.iter().find_map(|field| field.shape.find_leaf(test)),
            _ => Some(self).filter(|leaf| test(leaf)),
        }
    }
}

impl Matrix {
    /// How many vectors it is, and how many lanes each has, if those are its rows or else its columns.
    pub fn vectors(self, by_rows: bool) -> (u32, u32) {
        if by_rows { (self.rows, self.columns) } else { (self.columns, self.rows) }
    }
}

impl Field {
    pub fn new(name: &str, shape: Shape) -> Self {
        Self { name: name.to_owned(), shape, offset: None, bits: None }
    }
}

/// The type that a scalar has in memory, where a bool takes a word.
pub fn stored_type(module: Module, scalar: Scalar) -> Type {
    match scalar {
        Scalar::Float(bits) => module.float_of_width(bits),
        _ => module.int_type(8 * scalar.bytes()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rules {
    Dx,
    Vulkan,
    Gl,
    Scalar,
}
