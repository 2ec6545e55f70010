// Sets, bindings, offsets, locations and names, as an application that was written for dxc expects them.
// RUN: shows() { %gpu-clang -T ps_6_0 "${@:2}" %s -Fo %t.spv && spirv-dis %t.spv | FileCheck %s --check-prefix=$1; }
// RUN: shows PLAIN
// RUN: shows SHIFTED -fvk-t-shift 100 all -fvk-s-shift 200 0 -fvk-bind-globals 9 3
// RUN: shows DX -fvk-use-dx-layout
// RUN: shows GL -fvk-use-gl-layout
// RUN: shows SCALAR -fvk-use-scalar-layout -Zpr
// RUN: shows REFLECT -fspv-reflect

// It asks the device for nothing more than any shader does.
// RUN: %gpu-clang -T ps_6_0 %s -Fo %t.spv && spirv-dis %t.spv > %t.txt
// RUN: test "$(grep -E 'OpCapability|OpExtension' %t.txt | xargs)" = 'OpCapability Shader' && grep 'Version: 1.0' %t.txt

// An unused resource keeps its binding.
Texture2D Unused;
// PLAIN-DAG: OpDecorate %Albedo Binding 4
// PLAIN-DAG: OpDecorate %Albedo DescriptorSet 2
// SHIFTED-DAG: OpDecorate %Albedo Binding 104
// REFLECT-DAG: OpDecorateString %Albedo UserTypeGOOGLE "texture2d
Texture2D Albedo : register(t4, space2);
// PLAIN-DAG: OpDecorate %Smooth Binding 1
// SHIFTED-DAG: OpDecorate %Smooth Binding 201
SamplerState Smooth : register(s1);
// PLAIN-DAG: OpDecorate %_Globals Binding 2
// SHIFTED-DAG: OpDecorate %_Globals Binding 9
// SHIFTED-DAG: OpDecorate %_Globals DescriptorSet 3
float Exposure;

// PLAIN-DAG: OpDecorate %Frame Binding 7
// PLAIN-DAG: OpMemberName %type_Frame 1 "Tint"
// PLAIN-DAG: OpMemberDecorate %type_Frame 1 Offset 4
// PLAIN-DAG: OpMemberDecorate %type_Frame 3 Offset 48
// PLAIN-DAG: OpMemberDecorate %type_Frame 4 MatrixStride 16
// PLAIN-DAG: OpTypeMatrix %v2float 3
// DX-DAG: OpMemberDecorate %type_Frame 3 Offset 36
// GL-DAG: OpMemberDecorate %type_Frame 1 Offset 16
// SCALAR-DAG: OpMemberDecorate %type_Frame 3 Offset 24
// SCALAR-DAG: OpMemberDecorate %type_Frame 4 MatrixStride 12
[[vk::binding(7)]] cbuffer Frame { float Time; float3 Tint; float Weights[2]; float Last; float2x3 Basis; };

// PLAIN-DAG: OpMemberDecorate %type_PushConstant_Material 0 Offset 48
struct Material { [[vk::offset(48)]] float gloss; };
[[vk::push_constant]] Material Pushed;

// PLAIN-DAG: OpDecorate %Count SpecId 5
[[vk::constant_id(5)]] const int Count = 3;

// PLAIN-DAG: OpDecorate %in_var_TEXCOORD3 Location 0
// PLAIN-DAG: OpDecorate %in_var_TEXCOORD3 Centroid
// PLAIN-DAG: OpDecorate %in_var_INDEX Location 1
// PLAIN-DAG: OpDecorate %in_var_INDEX Flat
// PLAIN-DAG: BuiltIn FrontFacing
// PLAIN-DAG: OpDecorate %out_var_SV_Target2 Location 2
// REFLECT-DAG: OpDecorateString %in_var_INDEX UserSemantic "INDEX"
float4 main(centroid float2 uv : TEXCOORD3, int index : INDEX, bool isFront : SV_IsFrontFace) : SV_Target2 {
  float sum = Exposure + Time + Weights[index % 2] + Last + Pushed.gloss + Count + isFront;
  return Albedo.Sample(Smooth, uv) * sum + float4(Tint + mul(uv, Basis), 1);
}
