// Images and samplers that the source or the optimizer chooses, in a helper and in a block.
// REQUIRES: llvm15, clang
// RUN: for level in -O0 -O2; do clang -cl-std=CL2.0 -target spir64 $level -S -emit-llvm %s -o - | \
// RUN:   %opt-typed -passes='gpu-legalize,print<gpu-resources><strict>' -disable-output 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not='one of' --implicit-check-not=unknown: || exit 1; done
// CHECK-DAG: @show: {{.*}} operand 1 = i32 18
// CHECK-DAG: @show: {{.*}} operand 1 = i32 34
static __attribute__((noinline)) float4 fetch(read_only image2d_t image, int smooth, float2 at) {
  const sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST, linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  return smooth ? read_imagef(image, linear, at) : read_imagef(image, nearest, at);
}

kernel void show(read_only image2d_t day, read_only image2d_t night, global float4 *out, int dark, int smooth) {
  int2 at = (int2)(get_global_id(0), 0);
  out[0] = dark ? read_imagef(night, at) : read_imagef(day, at);
  out[1] = fetch(day, smooth, 0.5f) + fetch(night, smooth, 0.25f);
  float4 (^captured)(float) = ^(float x) { return fetch(night, smooth, x); };
  out[2] = captured(0.75f);
}
