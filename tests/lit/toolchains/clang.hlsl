// REQUIRES: llvm22, clang
// RUN: %dxil -T ps_6_5 -O1 %s -Fc %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: %opt -passes='verify<gpu-interlock>,verify<gpu-structure>,verify<gpu-handles>' -disable-output %t.ll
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
