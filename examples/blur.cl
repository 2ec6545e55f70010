// Passes two images and one constant sampler to the same helper.
//
//   clang-16 -target spir64 -O0 -fno-discard-value-names -fno-ident -S -emit-llvm blur.cl -o blur.ll

constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

static float4 pair(read_only image2d_t image, sampler_t sampler, int2 at) {
  return read_imagef(image, sampler, at) + read_imagef(image, sampler, at + (int2)(1, 0));
}

kernel void blur(read_only image2d_t near, read_only image2d_t far, write_only image2d_t result) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(result, at, (pair(near, nearest, at) + pair(far, nearest, at)) / 4);
}
