//! The semantics that Vulkan has built in, by the table in dxc's docs/SPIR-V.rst.

use gpu_spirv_fixups::spirv::{BuiltIn, Capability, ExecutionMode};

use crate::dialects::shapes::Scalar;

/// Where a signal enters or leaves a stage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Point {
    VertexIn,
    VertexOut,
    PixelIn,
    PixelOut,
    ComputeIn,
}

pub struct SystemValue {
    /// A semantic in capitals, or the argument of `vk::builtin`.
    pub name: &'static str,
    pub points: &'static [Point],
    pub built_in: BuiltIn,
    pub scalar: Scalar,
    pub form: Form,
    pub capability: Option<Capability>,
    pub mode: Option<ExecutionMode>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A variable of this many lanes.
    Vector(u32),
    /// An array that joins all signals of the semantic, in the order of their indices.
    Array,
    /// An intrinsic that gives one of this many lanes.
    Intrinsic(&'static str, u32),
}

const FLOAT: Scalar = Scalar::Float(32);
const UINT: Scalar = Scalar::Unsigned(32);
const ONE: Form = Form::Vector(1);

const fn row(
    name: &'static str,
    points: &'static [Point],
    built_in: BuiltIn,
    scalar: Scalar,
    form: Form,
) -> SystemValue {
    SystemValue { name, points, built_in, scalar, form, capability: None, mode: None }
}

impl SystemValue {
    const fn needs(self, capability: Capability) -> Self {
        Self { capability: Some(capability), ..self }
    }

    const fn sets(self, mode: ExecutionMode) -> Self {
        Self { mode: Some(mode), ..self }
    }

    pub fn find(name: &str, point: Point) -> Option<&'static Self> {
        TABLE.iter().find(|row| row.name == name && row.points.contains(&point))
    }
}

#[rustfmt::skip]
const TABLE: &[SystemValue] = {
    use BuiltIn::*;
    use Capability as Needs;
    use Point::*;
    &[
        row("SV_POSITION", &[VertexOut], Position, FLOAT, Form::Vector(4)),
        row("SV_POSITION", &[PixelIn], FragCoord, FLOAT, Form::Vector(4)),
        row("SV_CLIPDISTANCE", &[VertexOut, PixelIn], ClipDistance, FLOAT, Form::Array).needs(Needs::ClipDistance),
        row("SV_CULLDISTANCE", &[VertexOut, PixelIn], CullDistance, FLOAT, Form::Array).needs(Needs::CullDistance),
        row("SV_VERTEXID", &[VertexIn], VertexIndex, UINT, ONE),
        row("SV_INSTANCEID", &[VertexIn], InstanceIndex, UINT, ONE),
        row("SV_STARTVERTEXLOCATION", &[VertexIn], BaseVertex, UINT, ONE).needs(Needs::DrawParameters),
        row("SV_STARTINSTANCELOCATION", &[VertexIn], BaseInstance, UINT, ONE).needs(Needs::DrawParameters),
        row("SV_DEPTH", &[PixelOut], FragDepth, FLOAT, ONE),
        row("SV_DEPTHGREATEREQUAL", &[PixelOut], FragDepth, FLOAT, ONE).sets(ExecutionMode::DepthGreater),
        row("SV_DEPTHLESSEQUAL", &[PixelOut], FragDepth, FLOAT, ONE).sets(ExecutionMode::DepthLess),
        row("SV_STENCILREF", &[PixelOut], FragStencilRefEXT, UINT, ONE)
            .needs(Needs::StencilExportEXT).sets(ExecutionMode::StencilRefReplacingEXT),
        row("SV_ISFRONTFACE", &[PixelIn], FrontFacing, Scalar::Bool, ONE),
        row("SV_PRIMITIVEID", &[PixelIn], PrimitiveId, UINT, ONE).needs(Needs::Geometry),
        row("SV_SAMPLEINDEX", &[PixelIn], SampleId, UINT, ONE).needs(Needs::SampleRateShading),
        row("SV_COVERAGE", &[PixelIn, PixelOut], SampleMask, UINT, Form::Array),
        row("SV_INNERCOVERAGE", &[PixelIn], FullyCoveredEXT, Scalar::Bool, ONE).needs(Needs::FragmentFullyCoveredEXT),
        row("SV_BARYCENTRICS", &[PixelIn], BaryCoordKHR, FLOAT, Form::Vector(3)).needs(Needs::FragmentBarycentricKHR),
        row("SV_RENDERTARGETARRAYINDEX", &[VertexOut], Layer, UINT, ONE).needs(Needs::ShaderViewportIndexLayerEXT),
        row("SV_RENDERTARGETARRAYINDEX", &[PixelIn], Layer, UINT, ONE).needs(Needs::Geometry),
        row("SV_VIEWPORTARRAYINDEX", &[VertexOut], ViewportIndex, UINT, ONE).needs(Needs::ShaderViewportIndexLayerEXT),
        row("SV_VIEWPORTARRAYINDEX", &[PixelIn], ViewportIndex, UINT, ONE).needs(Needs::MultiViewport),
        row("SV_VIEWID", &[VertexIn, PixelIn], ViewIndex, UINT, ONE).needs(Needs::MultiView),
        row("SV_SHADINGRATE", &[VertexOut], PrimitiveShadingRateKHR, UINT, ONE).needs(Needs::FragmentShadingRateKHR),
        row("SV_SHADINGRATE", &[PixelIn], ShadingRateKHR, UINT, ONE).needs(Needs::FragmentShadingRateKHR),
        row("SV_DISPATCHTHREADID", &[ComputeIn], GlobalInvocationId, UINT, Form::Intrinsic("llvm.spv.thread.id", 3)),
        row("SV_GROUPID", &[ComputeIn], WorkgroupId, UINT, Form::Intrinsic("llvm.spv.group.id", 3)),
        row("SV_GROUPTHREADID", &[ComputeIn], LocalInvocationId, UINT, Form::Intrinsic("llvm.spv.thread.id.in.group", 3)),
        row("SV_GROUPINDEX", &[ComputeIn], LocalInvocationIndex, UINT,
            Form::Intrinsic("llvm.spv.flattened.thread.id.in.group", 1)),
        row("PointSize", &[VertexOut], PointSize, FLOAT, ONE),
        row("HelperInvocation", &[PixelIn], HelperInvocation, Scalar::Bool, ONE),
        row("BaseVertex", &[VertexIn], BaseVertex, UINT, ONE).needs(Needs::DrawParameters),
        row("BaseInstance", &[VertexIn], BaseInstance, UINT, ONE).needs(Needs::DrawParameters),
        row("DrawIndex", &[VertexIn], DrawIndex, UINT, ONE).needs(Needs::DrawParameters),
        row("DeviceIndex", &[VertexIn, PixelIn, ComputeIn], DeviceIndex, UINT, ONE).needs(Needs::DeviceGroup),
    ]
};

/// The system values that one stage hands to the next like any other signal, where they are not built in.
#[rustfmt::skip]
pub const PASSED_ON: &[&str] = &[
    "SV_POSITION", "SV_CLIPDISTANCE", "SV_CULLDISTANCE", "SV_VERTEXID", "SV_INSTANCEID", "SV_RENDERTARGETARRAYINDEX",
    "SV_VIEWPORTARRAYINDEX", "SV_ISFRONTFACE",
];
