//! Which descriptor a kernel's argument takes, by its type.

use gpu_spirv_fixups::DescriptorKind;
use gpu_spirv_fixups::spirv::Dim;

use crate::dialects::vulkan;
use crate::ir::Type;

/// An image's type, as clang spells it.
#[derive(Clone, Copy)]
pub struct ImageType {
    pub dimension: Dim,
    pub is_arrayed: bool,
    pub is_read_only: bool,
}

impl ImageType {
    /// `None` for an image of depths or of several samples, and for any other type.
    pub fn of(ty: Type) -> Option<Self> {
        vulkan::channel_type(ty).filter(|_| ty.parameter(1) == Some(0) && ty.parameter(3) == Some(0))?;
        Some(Self {
            dimension: Dim::from_u32(ty.parameter(0)?)?,
            is_arrayed: ty.parameter(2)? == 1,
            is_read_only: ty.parameter(6)? == 0,
        })
    }

    /// How many coordinates lie within a layer.
    pub fn axes(self) -> usize {
        match self.dimension {
            Dim::Dim2D => 2,
            Dim::Dim3D => 3,
            _ => 1,
        }
    }

    pub fn coordinates(self) -> usize {
        self.axes() + usize::from(self.is_arrayed)
    }

    pub fn has_levels(self) -> bool {
        self.is_read_only && self.dimension != Dim::DimBuffer
    }
}

pub fn descriptor_kind(ty: Type) -> Option<DescriptorKind> {
    if ty.is_pointer() {
        return Some(DescriptorKind::StorageBuffer);
    } else if ty.name() == "spirv.Sampler" {
        return Some(DescriptorKind::Sampler);
    }
    let shape = ImageType::of(ty)?;
    Some(match (shape.dimension, shape.is_read_only) {
        (Dim::DimBuffer, true) => DescriptorKind::UniformTexelBuffer,
        (Dim::DimBuffer, false) => DescriptorKind::StorageTexelBuffer,
        (_, true) => DescriptorKind::SampledImage,
        (_, false) => DescriptorKind::StorageImage,
    })
}
