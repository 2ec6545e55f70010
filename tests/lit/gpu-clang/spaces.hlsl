// -auto-binding-space moves only the resources that name no set.
// RUN: %gpu-clang -T cs_6_0 -auto-binding-space 3 %s -Fo %t.spv && spirv-dis %t.spv | FileCheck %s
// CHECK-DAG: %Named DescriptorSet 0
RWStructuredBuffer<uint> Named : register(u0, space0);
// CHECK-DAG: %Bound DescriptorSet 0
[[vk::binding(1, (1 - 1))]] RWStructuredBuffer<uint> Bound;
// CHECK-DAG: %Registered DescriptorSet 3
RWStructuredBuffer<uint> Registered : register(u2);
// CHECK-DAG: %Numbered DescriptorSet 3
[[vk::binding(3)]] RWStructuredBuffer<uint> Numbered;
// CHECK-DAG: %Bare DescriptorSet 3
RWStructuredBuffer<uint> Bare;

[numthreads(1, 1, 1)]
void main() { Named[0] = Bound[0] + Registered[0] + Numbered[0] + Bare[0]; }
