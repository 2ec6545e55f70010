//! Stand-ins: calls that stand for the SPIR-V instructions which LLVM has no intrinsic for.
//!
//! ```text
//! %x = call float @gpu.spirv.wave.0(i32 338, i32 0, i32 3, float %y)     ; OpGroupNonUniformBroadcastFirst
//! ```
//!
//! The back end emits a call of an imported function, and `gpu-spirv-fixups` replaces that with the instruction.

use crate::ir::Memory;

/// What the optimizer must know of an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Pure,
    Reads,
    Writes,
    /// The instruction reads the neighbouring lanes of its quad.
    Derivative,
    /// The result depends on which lanes run it together.
    Wave,
}

pub const DERIVATIVES: &str = "gpu.spirv.derivative.";
pub const WAVE_OPERATIONS: &str = "gpu.spirv.wave.";
pub const PURE: &str = "gpu.spirv.pure.";

/// How the name of a call starts that gives the stride of the structured buffer whose handle it takes. Only
/// `gpu-pack-buffers` knows that, and replaces the call.
pub const STRIDE: &str = "gpu.stride.";

impl Effect {
    pub const ALL: [Self; 5] = [Self::Pure, Self::Reads, Self::Writes, Self::Derivative, Self::Wave];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pure => "pure",
            Self::Reads => "reads",
            Self::Writes => "writes",
            Self::Derivative => "derivative",
            Self::Wave => "wave",
        }
    }

    pub fn memory(self) -> Memory {
        match self {
            Self::Reads => Memory::Reads,
            Self::Writes => Memory::Any,
            Self::Pure | Self::Derivative | Self::Wave => Memory::None,
        }
    }

    pub fn is_convergent(self) -> bool {
        matches!(self, Self::Derivative | Self::Wave)
    }
}
