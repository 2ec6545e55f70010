// SV_Coverage is the one built-in that a stage can both read and write. Each direction has its own variable.
// RUN: shows() { %gpu-clang -T ps_6_0 -E $1 %s -Fo %t.spv && spirv-dis %t.spv | FileCheck %s; }
// RUN: shows apart
// RUN: shows together
// CHECK:     OpDecorate {{%[^ ]*}} BuiltIn SampleMask
// CHECK:     OpDecorate {{%[^ ]*}} BuiltIn SampleMask
// CHECK-DAG: [[IN:%gl_SampleMask[^ ]*]] = OpVariable {{.*}} Input
// CHECK-DAG: [[OUT:%gl_SampleMask[^ ]*]] = OpVariable {{.*}} Output
// CHECK:     AccessChain {{%[^ ]*}} [[IN]] %
// CHECK:     [[MASK:%[^ ]*]] = Op{{.*}}AccessChain {{%[^ ]*}} [[OUT]] %
// CHECK:     OpStore [[MASK]]
float4 apart(uint covered : SV_Coverage, out uint kept : SV_Coverage) : SV_Target {
  kept = covered & 1;
  return 0;
}

float4 together(inout uint covered : SV_Coverage) : SV_Target {
  covered &= 1;
  return 0;
}
