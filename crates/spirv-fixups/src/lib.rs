//! Edits of a SPIR-V binary for Vulkan, for what LLVM IR cannot say or LLVM's back end gets wrong.
//!
//! [`Fixups`] is plain data that says what to declare. `Fixups::apply` makes the edits:
//!
//! | File | Edit |
//! |---|---|
//! | `poison` | Poison becomes an undefined value, which needs no extension. |
//! | `stand_ins` | Each call of a [stand-in](STAND_IN) becomes the instruction that it names. |
//! | `variables` | Variables get their names, decorations and types. |
//! | `images` | Image instructions get the operands that LLVM has no type for. |
//! | `non_uniform` | What depends on a non-uniform index is decorated. |
//! | `memory` | Barriers and atomics get the semantics that Vulkan allows. |
//! | `versions` | The module is spelled for an older SPIR-V, if that is asked for. |
//! | `kernels` | Kernels get the sizes that the host chooses, and their reflection. |
//! | `unused` | What nothing uses goes. |
//! | `entry_points` | Each entry point lists its own variables, and gets its execution modes. |
//! | `capabilities` | The module asks for what it needs, and for no more. |

#![forbid(unsafe_code)]

#[cfg(feature = "apply")]
mod apply;
mod kernels;

#[cfg(feature = "apply")]
pub use apply::Binary;
pub use kernels::{Argument, DescriptorKind, Kernel, Passed, SAMPLER_SET, WORK_DIMENSIONS};
use serde::{Deserialize, Serialize};
pub use spirv;

/// How the name of a stand-in starts. A stand-in is an imported function, whose call stands for one instruction:
///
/// ```text
/// %result = OpFunctionCall %type %stand_in %opcode %literals %operand...
/// ```
///
/// `%opcode` and `%literals` are constants. If bit `i` of `%literals` is set, operand `i` is a constant too, and the
/// instruction takes its value as a literal. These cases go beyond that:
///
/// - `OpVariable` loads a handle. It takes an index into [`Fixups::descriptors`], and one into that array of descriptors.
/// - An image that a sampler follows is combined with it.
/// - A sparse sample or fetch gives only a bool, which says whether its texels are resident.
/// - An atomic may take an image and a coordinate in place of its pointer.
/// - `OpAtomicCompareExchange` may take only its two values. The `OpAtomicExchange` of its result then gives it the rest.
/// - `OpSpecConstant` takes an id, and gives that specialization constant of a kernel.
/// - `OpCopyObject` marks its operand as a non-uniform index.
/// - The first operand of `OpLine` is an index into [`Fixups::files`].
pub const STAND_IN: &str = "gpu.spirv.";
/// Added to the number of an instruction of `GLSL.std.450`, it gives a stand-in's opcode.
pub const GLSL_OPCODES: u32 = 0x1_0000;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Fixups {
    /// The minor version of SPIR-V to write, if it is older than the module's.
    pub version: Option<u8>,
    pub variables: Vec<Variable>,
    pub descriptors: Vec<Descriptor>,
    pub constants: Vec<Constant>,
    /// The name of an entry point, and one of its execution modes.
    pub modes: Vec<(String, u32)>,
    /// Whether to keep the driver from contracting or reordering floating-point arithmetic.
    pub precise: bool,
    /// Whether the driver must keep infinities, NaNs and the sign of zero.
    pub keeps_special_values: bool,
    pub files: Vec<String>,
    pub kernels: Vec<Kernel>,
    /// OpenCL's flags for each sampler that the host is to make, in the order of their bindings.
    pub samplers: Vec<u32>,
}

/// What to say about a global variable, if the module uses it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Variable {
    /// The name that it has in the module. `None` stands for the block of push constants.
    pub symbol: Option<String>,
    pub name: Option<String>,
    /// For an array of descriptors, the type of one. In a buffer, each access keeps its byte offset. Elsewhere it keeps
    /// its indices.
    pub ty: Option<Type>,
    /// Each decoration's number, and then its literals. Each replaces one of the same number.
    pub decorations: Vec<Vec<u32>>,
    /// The decorations that take a string, each by its number.
    pub texts: Vec<(u32, String)>,
    /// The symbol of the buffer that reflection is to find as this one's counter.
    pub counter: Option<String>,
    pub capabilities: Vec<u32>,
}

/// A variable for a stand-in to load from. It is declared unless the module has one of its name.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Descriptor {
    pub symbol: String,
    pub set: u32,
    pub binding: u32,
    /// For an array, its length, or 0 if it has no bound.
    pub count: Option<u32>,
}

/// A specialization constant.
#[derive(Clone, Serialize, Deserialize)]
pub struct Constant {
    pub id: u32,
    pub name: String,
    pub scalar: Scalar,
}

/// A number, with its width in bits, or a bool.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

/// Strides and offsets are in bytes. Outside a buffer, a stride is 0.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, u32),
    /// Of floating-point numbers, with each column a vector in memory.
    Matrix {
        scalar: Scalar,
        rows: u32,
        columns: u32,
        stride: u32,
    },
    /// A count of 0 is unknown.
    Array {
        element: Box<Type>,
        count: u32,
        stride: u32,
    },
    Struct {
        name: String,
        members: Vec<Member>,
    },
    Image(Image),
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub offset: u32,
    pub ty: Type,
}

/// What replaces the same operands of an image's type. With `None`, it keeps its own.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Image {
    pub channel: Scalar,
    pub dimension: Option<u32>,
    pub multisampled: bool,
    pub format: Option<u32>,
}

impl Scalar {
    /// In a buffer, where a bool takes a word.
    pub fn bytes(self) -> u32 {
        match self {
            Self::Bool => 4,
            Self::Signed(bits) | Self::Unsigned(bits) | Self::Float(bits) => bits / 8,
        }
    }
}
