// Matrices and padded structs in a constant buffer, and vertices of 24 bytes. clang numbers `tint` as the
// padding before it.
struct Light { float3 direction; float4 tint; };
struct Vertex { float3 position; uint bone; float2 uv; };
cbuffer Scene : register(b0) {
  float4x4 Bones[2];
  Light Lights[2];
  float Scale;
};
RWStructuredBuffer<Vertex> Vertices : register(u1);

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  Vertex v = Vertices[i];
  float4x4 bone = Bones[v.bone];
  float4 at = float4(v.position, 1);
  v.position = float3(dot(bone[0], at), dot(bone[1], at), dot(bone[2], at));
  v.uv = float2(v.uv.x * Scale, 0);
  for (uint k = 0; k < 2; k++)
    v.uv.y += dot(v.position, Lights[k].direction) * Lights[k].tint.w + Lights[k].tint.x;
  Vertices[i] = v;
}

// UNIFORM 0: -1.5 0.5 1.0 2.0 -0.25 -0.75 -0.25 1.75 0.0 -1.5 0.25 -2.0 0.25 0.25 2.0 -0.5 1.25 1.25 0.25
//   1.25 1.5 -0.75 -0.25 0.25 0.0 -1.75 -1.5 -1.75 1.5 0.0 2.0 1.75 0.5 -1.0 -0.5 9.0 -1.5 1.25 -0.5 1.5 0.0
//   -0.75 0.75 9.0 1.25 0.5 -0.5 0.5 0.5
// STORAGE 1: -1.25 -1.75 -0.25 1 -0.25 -1.25 0.5 -0.75 0.25 1 -2.0 -1.75 0.75 -1.5 0.25 1 -2.0 0.5 0.25 0.5
//   -1.0 1 -1.5 0.25
// EXPECT 1: -2.6875 0.1875 2.5 1 -0.125 -3.554688 1.0 0.75 1.9375 1 -1.0 -1.632812 0.1875 1.625 2.1875 1 -1.0
//   -3.976562 2.5625 1.6875 3.4375 1 -0.75 -2.78125
