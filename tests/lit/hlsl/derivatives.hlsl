// The optimizer would sink the derivative into the branch that uses it, where its quad may be split.
// REQUIRES: llvm22, clang
// RUN: %hlsl -T ps_6_5 %s -Fo %t.spv && %validate %t.spv && spirv-dis %t.spv | FileCheck %s
// CHECK: OpDPdx
// CHECK: OpBranchConditional
RWStructuredBuffer<float> Log : register(u0);

float4 main(float4 position : SV_Position) : SV_Target {
  float slope = ddx(position.x * position.y);
  if (position.y > 2)
    Log[0] = slope;
  return position;
}
