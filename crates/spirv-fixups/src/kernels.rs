//! What a host must know to launch a kernel. It becomes instructions of `NonSemantic.ClspvReflection`.

use serde::{Deserialize, Serialize};

/// The specialization constant for the number of dimensions. Those below it are the workgroup's size.
pub const WORK_DIMENSIONS: u32 = 3;
/// The descriptor set of [`crate::Fixups::samplers`]. Every argument is in set 0.
pub const SAMPLER_SET: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Kernel {
    /// That of its entry point.
    pub name: String,
    /// The size that its workgroup must have. Without one, the host chooses.
    pub size: Option<[u32; 3]>,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Argument {
    /// Empty if it is not known.
    pub name: String,
    pub passed: Passed,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Passed {
    Descriptor {
        kind: DescriptorKind,
        binding: u32,
    },
    /// In the storage buffer that holds all of the kernel's values.
    Value {
        binding: u32,
        offset: u32,
        size: u32,
    },
    /// As an array in the workgroup's memory, whose length is the specialization constant with the id `constant`. An
    /// array that is not used has no symbol.
    Workgroup {
        symbol: Option<String>,
        constant: u32,
        element_size: u32,
    },
}

/// Each is the number of the instruction that describes it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum DescriptorKind {
    StorageBuffer = 3,
    SampledImage = 8,
    StorageImage = 9,
    Sampler = 10,
    StorageTexelBuffer = 34,
    UniformTexelBuffer = 35,
}
