// REQUIRES: llvm22, clang
// RUN: %dxil -T ps_6_5 -O1 %s -Fc %t.ll
// RUN: not grep -F 'gpu.' %t.ll
// RUN: %opt -passes='gpu-interlock,gpu-structurize,verify<gpu-interlock>,verify<gpu-structure>,verify<gpu-handles>' -S %t.ll | FileCheck %s
RWBuffer<float> Plain : register(u0);
RasterizerOrderedBuffer<float> Ordered : register(u1);

// CHECK: store float 1.0
// CHECK: call void @gpu.interlock.begin()
// CHECK: !gpu.selection.merge
// CHECK: store float 2.0
// CHECK: call void @gpu.interlock.end()
void main(uint i : NUMBER) {
  Plain[i] = 1;
  [branch] if (i > 2)
    Ordered[i] = 2;
}
