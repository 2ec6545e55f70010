// HLSL's intrinsics that the back end has only for 32 bits, or gets wrong.
// REQUIRES: llvm22, clang
// RUN: %hlsl -enable-16bit-types %s -Fo %t.spv && %validate %t.spv
// RUN: %run-shader %t.spv 4294967280 0 0 0 0 0 0 0 0 | FileCheck %s --match-full-lines
// CHECK: 3 15 4294967295 63 36 12 1 2785 4294967287
RWStructuredBuffer<uint> Data : register(u0);

[numthreads(1, 1, 1)]
void main() {
  uint x = Data[0], zero = Data[1];
  Data[0] = firstbithigh((int16_t)x);
  Data[1] = firstbithigh((uint16_t)x);
  Data[2] = firstbitlow((uint16_t)zero);
  Data[3] = firstbithigh((uint64_t)x << 32);
  Data[4] = firstbitlow((uint64_t)x << 32);
  Data[5] = countbits((uint16_t)x);
  Data[6] = reversebits((uint16_t)x) >> 11;
  Data[7] = dot4add_u8packed(x, 0x01020304, 295);
  Data[8] = dot4add_i8packed(x, 0x01020304, 61);
}
