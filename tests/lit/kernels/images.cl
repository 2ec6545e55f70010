// RUN: %kernels %s -o %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --check-prefix=REFLECTION
// RUN: echo '{"groups": [2, 1, 1], "size": [2, 1], "samplers": [34, 19], "arguments": [ \
// RUN:   {"texture": {"kind": "plane", "size": [2, 1, 1, 1], "levels": [[1, 2, 3, 4, 5, 6, 7, 8]]}}, \
// RUN:   {"texture": {"kind": "volume", "size": [1, 1, 2, 1], "levels": [[30, 40]]}}, null]}' > %t.json
// RUN: %run-shader %t.spv --kernel blend --launch %t.json | FileCheck %s
// CHECK: target 0: 3 2 30 2 | 5 6 40 2

// REFLECTION: ArgumentSampledImage
// REFLECTION: ArgumentStorageImage
// REFLECTION: ArgumentUniformTexelBuffer
// REFLECTION: ArgumentSampler
// REFLECTION: ArgumentStorageTexelBuffer
// A volume's sampler is normalized, since Vulkan has no other for it.
// REFLECTION: LiteralSampler %uint_1 %uint_0 %uint_34
// REFLECTION: LiteralSampler %uint_1 %uint_1 %uint_19
constant sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void blend(read_only image2d_t plane, read_only image3d_t volume, write_only image2d_t out) {
  int x = get_global_id(0);
  float between = read_imagef(plane, linear, (float2)(x + 1, 0.5f)).x;
  float deep = read_imagef(volume, nearest, (int4)(0, 0, x, 0)).x;
  write_imagef(out, (int2)(x, 0), (float4)(between, read_imagef(plane, (int2)(x, 0)).y, deep, get_image_depth(volume)));
}

kernel void others(read_only image1d_buffer_t line, read_only image2d_t a, read_only image2d_t b, sampler_t sampler,
                   write_only image2d_array_t layers, write_only image1d_buffer_t out, int which) {
  int4 texel = which ? read_imagei(a, sampler, (float2)(0.5f)) : read_imagei(b, sampler, (float2)(0.5f));
  write_imagei(layers, (int4)(get_image_dim(a), get_image_array_size(layers), 0), texel);
  write_imageui(out, get_image_width(out) - 1, read_imageui(line, which));
}
