// A count is kept beside the merge, whose three operands stay as their readers know them.
// REQUIRES: clang
// RUN: clang -target spir64 -O0 -S -emit-llvm %s -o - | %opt-typed -passes=gpu-structurize,gpu-structurize -S | FileCheck %s
// CHECK: !gpu.loop.merge ![[MERGE:[0-9]+]], {{.*}}!gpu.loop.unroll.count ![[COUNT:[0-9]+]]
// CHECK-DAG: ![[MERGE]] = !{i32 {{[0-9]+}}, i32 {{[0-9]+}}, !"{{none|unroll}}"}
// CHECK-DAG: ![[COUNT]] = !{i32 8}
kernel void ramp(global int *out, int count) {
#pragma unroll 8
  for (int i = 0; i < count; i++)
    out[i] += i;
}
