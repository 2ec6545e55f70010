//! SPIR-V-friendly IR, in which an instruction of SPIR-V is a call of `__spirv_*`.

use super::schema::{Dialect, image_builtin};
use crate::dialects::pattern::Pattern::BuiltinFamily;

pub(super) const TABLE: Dialect = Dialect {
    collectives: &[BuiltinFamily("__spirv_Group"), BuiltinFamily("__spirv_Subgroup")],
    barriers: &[BuiltinFamily("__spirv_ControlBarrier")],
    derivatives: &[
        BuiltinFamily("__spirv_DPd"),
        BuiltinFamily("__spirv_Fwidth"),
        BuiltinFamily("__spirv_ImageQueryLod"),
        BuiltinFamily("__spirv_ImageSampleImplicitLod"),
        BuiltinFamily("__spirv_ImageSampleDrefImplicitLod"),
        BuiltinFamily("__spirv_ImageSampleProjImplicitLod"),
        BuiltinFamily("__spirv_ImageSampleProjDrefImplicitLod"),
        BuiltinFamily("__spirv_ImageSparseSampleImplicitLod"),
        BuiltinFamily("__spirv_ImageSparseSampleDrefImplicitLod"),
    ],
    image_builtins: &[
        image_builtin("__spirv_SampledImage", "", 2, &[0, 1]),
        image_builtin("__spirv_VmeImageINTEL", "", 2, &[0, 1]),
        image_builtin("__spirv_Image", "", 1, &[0]),
    ],
    sampled_images: &[BuiltinFamily("__spirv_SampledImage"), BuiltinFamily("__spirv_VmeImageINTEL")],
    ..Dialect::EMPTY
};
