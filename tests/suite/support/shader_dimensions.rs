//! HLSL that grows along one dimension, for all the passes of the Vulkan pipeline at once.

use super::dimensions::Dimension;
use super::scaled::repeat;
use super::vulkan::hlsl_to_ir;

pub const VULKAN: &str =
    "gpu-prepare,gpu-legalize,verify<gpu-vulkan>,gpu-request-reconvergence,gpu-prepare-back-end";

pub const SHADER_DIMENSIONS: &[Dimension] = &[
    (VULKAN, "buffers", 1000, |count| {
        shader(count, "RWStructuredBuffer<Light> B#;", "B#[x].colour += B#[#].range;")
    }),
    (VULKAN, "constant buffers", 1000, |count| {
        shader(count, "cbuffer C# { float3 a#; float b#[2]; };", "x += a#.y + b#[x & 1];")
    }),
    (VULKAN, "helpers", 2000, |count| {
        shader(
            count,
            "void f#(inout uint x, RWStructuredBuffer<uint> b) { if (b[x] > #) x += b[#]; }",
            "f#(x, Out);",
        )
    }),
    (VULKAN, "depth of helpers", 1000, |count| {
        let helper = |n| format!("void f{}(inout uint x) {{ f{n}(x); x += Out[x]; }}\n", n + 1);
        let helpers = "void f0(inout uint x) {}\n".to_owned() + &repeat(count, helper);
        shader(1, &helpers, &format!("f{count}(x);"))
    }),
    (VULKAN, "loops with wave operations", 1000, |count| {
        shader(
            count,
            "",
            "for (;;) { if (WaveReadLaneAt(x, 0) > #) { x += WaveActiveSum(x); break; } x += Out[x]; }",
        )
    }),
    (VULKAN, "local arrays of structs", 1000, |count| {
        shader(count, "", "Light l#[2] = { Lights[#], Lights[x] }; Lights[x] = l#[x & 1];")
    }),
    (VULKAN, "static and groupshared variables", 1000, |count| {
        shader(
            count,
            "static bool2 s#; groupshared uint g#[4];",
            "s#[x & 1] = g#[x & 3] > #; g#[1] = x; x += any(s#);",
        )
    }),
    (VULKAN, "choices between buffers", 1000, |count| {
        shader(count, "", "RWStructuredBuffer<uint> b# = Out; if (x > #) b# = Other; x += b#[x];")
    }),
];

/// So many copies of a declaration and of a statement. `#` stands for the number of the copy.
fn shader(count: usize, declaration: &str, statement: &str) -> String {
    let copies = |text: &str| repeat(count, |n| text.replace('#', &n.to_string()) + "\n");
    hlsl_to_ir(&format!(
        "struct Light {{ float3 colour; float range; }};
RWStructuredBuffer<uint> Out, Other;\nRWStructuredBuffer<Light> Lights;
{}[numthreads(8, 1, 1)] void main(uint x : SV_GroupIndex) {{\n{}Out[0] = x;\n}}\n",
        copies(declaration),
        copies(statement)
    ))
}
