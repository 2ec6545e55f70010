// A textured surface under one directional light.
//
//   ./gpu-clang -spirv -T ps_6_0 -E main examples/lit.hlsl -Fo lit.spv

cbuffer Scene : register(b0) {
  float4x4 ViewProjection;
  float3 ToLight;
  float Ambient;
  float3 LightColor;
};

Texture2D Albedo : register(t1);
SamplerState Smooth : register(s2);

struct Surface {
  float4 position : SV_Position;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD0;
};

Surface transform(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0) {
  Surface surface;
  surface.position = mul(ViewProjection, float4(position, 1));
  surface.normal = normal;
  surface.uv = uv;
  return surface;
}

float4 main(Surface surface) : SV_Target {
  float4 albedo = Albedo.Sample(Smooth, surface.uv);
  float diffuse = saturate(dot(normalize(surface.normal), ToLight));
  return float4(albedo.rgb * (Ambient + diffuse * LightColor), albedo.a);
}
