//! HLSL as clang emits it: `llvm.dx.*` on the way to DirectX, and `llvm.spv.*` on the way to Vulkan.

use super::schema::Creation::{Derived, Indexed};
use super::schema::Dialect;
use crate::dialects::pattern::Pattern::{self, Named, Prefix};
use crate::dialects::stand_ins::{DERIVATIVES, PURE, STRIDE, WAVE_OPERATIONS};

pub const CAST: Pattern = Named("llvm.dx.resource.casthandle");
pub const DX_NON_UNIFORM: &str = "llvm.dx.resource.nonuniformindex";
pub const SPV_NON_UNIFORM: &str = "llvm.spv.resource.nonuniformindex";
pub const SPV_LANE_COUNT: &str = "llvm.spv.wave.get.lane.count";

pub(super) const TABLE: Dialect = Dialect {
    collectives: &[
        Prefix("llvm.dx.wave."),
        Prefix("llvm.dx.quad."),
        Prefix("llvm.spv.wave."),
        Prefix("llvm.spv.quad."),
        Named("llvm.spv.subgroup.ballot"),
        Prefix("llvm.spv.subgroup.prefix."),
        Prefix(WAVE_OPERATIONS),
    ],
    barriers: &[
        Named("llvm.dx.group.memory.barrier"),
        Named("llvm.dx.device.memory.barrier"),
        Named("llvm.dx.all.memory.barrier"),
        Named("llvm.spv.group.memory.barrier"),
        Named("llvm.spv.device.memory.barrier"),
        Named("llvm.spv.all.memory.barrier"),
    ],
    derivatives: &[
        Named("llvm.dx.ddx"),
        Named("llvm.dx.ddy"),
        Named("llvm.dx.fwidth"),
        Named("llvm.dx.resource.sample"),
        Named("llvm.dx.resource.samplebias"),
        Named("llvm.dx.resource.samplecmp"),
        Named("llvm.dx.resource.calculate.lod"),
        Named("llvm.spv.ddx"),
        Named("llvm.spv.ddy"),
        Named("llvm.spv.fwidth"),
        Named("llvm.spv.resource.sample"),
        Named("llvm.spv.resource.samplebias"),
        Named("llvm.spv.resource.samplecmp"),
        Named("llvm.spv.resource.calculate.lod"),
        Prefix(DERIVATIVES),
    ],
    lane_queries: &[
        Named("__hlsl_wave_get_lane_index"),
        Named(SPV_LANE_COUNT),
        Named("llvm.dx.wave.get.lane.count"),
        Named("llvm.dx.wave.getlaneindex"),
        Prefix("_Z20__spirv_SpecConstant"),
    ],
    handle_creations: &[
        (CAST, Derived { inner: 0 }),
        (Named("llvm.dx.handle.fromBinding"), Indexed { index: 3, flag: 4 }),
        (Named("llvm.dx.resource.handlefrombinding"), Indexed { index: 3, flag: 4 }),
        (Named("llvm.dx.resource.handlefromimplicitbinding"), Indexed { index: 3, flag: 4 }),
        (Named("llvm.spv.resource.handlefrombinding"), Indexed { index: 3, flag: 4 }),
        (Named("llvm.spv.resource.handlefromimplicitbinding"), Indexed { index: 3, flag: 4 }),
        (Named("llvm.spv.resource.counterhandlefrombinding"), Derived { inner: 0 }),
        (Named("llvm.spv.resource.counterhandlefromimplicitbinding"), Derived { inner: 0 }),
    ],
    resource_pointers: &[
        Named("llvm.dx.resource.getpointer"),
        Named("llvm.spv.resource.getpointer"),
        Named("llvm.spv.pushconstant.getpointer"),
    ],
    non_uniform_indices: &[Named(DX_NON_UNIFORM), Named(SPV_NON_UNIFORM)],
    touches_contents: &[
        (Prefix("llvm.dx.resource.getdimensions"), false),
        (Prefix("llvm.spv.resource.getdimensions"), false),
        (Prefix(PURE), false),
        (Prefix(STRIDE), false),
        (Prefix("llvm.dx."), true),
        (Prefix("llvm.spv."), true),
    ],
    hidden_control_flow: &[Named("llvm.dx.discard"), Named("llvm.spv.discard")],
    fully_listed: &[Prefix("llvm.dx."), Prefix("llvm.spv.")],
    ..Dialect::EMPTY
};
