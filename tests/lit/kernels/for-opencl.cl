// The quirks of the back end for spirv64.
// RUN: clang -target spirv64 -cl-std=CL2.0 -O0 -c -fpass-plugin=%plugin %s -o %t.spv
// RUN: spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --check-prefix=SLOT --implicit-check-not='Alignment 42949'
// RUN: clang -target spirv64 -cl-std=CL2.0 -O2 -c -fpass-plugin=%plugin %s -o %t.spv
// RUN: spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not={OpSatConvert,OpFConvert,OpUMulExtended,OpBitReverse}
#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable

// CHECK: OpUConvert %v4uint
// CHECK: OpSConvert %v4uint
kernel void convert(global int4 *out, uchar4 bytes, char4 differences, int wide, float same) {
  out[0] = convert_int4(bytes);
  out[1] = as_int4(convert_uint4(differences));
  out[2] = convert_short_sat_rtz(wide) + as_int(convert_float_rtz(same));
}

// CHECK: OpInBoundsPtrAccessChain {{.*}} %ulong_20
// CHECK: vload{{a?}}_halfn
kernel void load(global float4 *out, global const half *normals, int stops) {
  local float tile[64];
  event_t copy = async_work_group_copy(tile, (global float *)out, 64, 0);
  wait_group_events(1, &copy);
  __builtin_prefetch(out + 64);
  out->xyz = vloada_half3(5, normals);
  out[1] = ldexp(vload4(1, tile), stops);
}

// SLOT: Alignment 128
kernel void compute(global uint *data, read_only image2d_msaa_t frame) {
  volatile long16 lanes = data[2];
  uint product = data[0] * data[1];
  data[3] = data[0] != 0 && product / data[0] != data[1] ? 0 : product;
  data[4] = __builtin_bitreverse32(data[5]) + get_image_width(frame) + lanes.s5;
}
