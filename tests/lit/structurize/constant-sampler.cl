// A constant sampler is made again where it is needed. It gets no phi, whichever type clang gives it.
// REQUIRES: clang
// RUN: clang -target spir64 -O2 -S -emit-llvm %s -o %t.ll
// RUN: %opt-typed -passes='gpu-legalize<target=all>,verify<gpu-structure>,verify<gpu-handles>,verify<gpu-resources>' -S %t.ll -o %t.out
// RUN: grep -q gpu.loop.merge %t.out && not grep -E 'phi .*(Sampler|addrspace.2)' %t.out
kernel void find(read_only image2d_t image, global float4 *out, int rows, int columns) {
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < columns; column++) {
      if (out[column].y > 2) {
        const sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        if (read_imagef(image, nearest, (int2)(row, column)).x > 0.5f) {
          out[0] = read_imagef(image, nearest, (int2)(column, row));
          return;
        }
      }
      out[column] += 1;
    }
    out[row] *= 2;
  }
  out[1] = 0;
}
