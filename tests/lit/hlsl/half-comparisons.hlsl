// Without 16-bit types, a half is a float, and clang emits invalid IR for a comparison of two vectors of them.
// REQUIRES: llvm22, clang
// RUN: %hlsl %s -Fo %t.spv && %validate %t.spv
// RUN: test "$(%run-shader %t.spv 1 5 3 2)" = '10 10 1 6'
RWStructuredBuffer<uint> Data;

[numthreads(1, 1, 1)]
void main() {
  half2 a = half2(Data[0], Data[1]), b = half2(Data[2], Data[3]);
  bool2 greater = a > b;
  uint2 weights = uint2(1, 10);
  Data[0] = dot((uint2)greater, weights);
  Data[1] = dot((uint2)!(a <= b), weights);
  Data[2] = any(a > b) && !all(a > b);
  half2 larger = select(a > b, a, b) * (a != b);
  Data[3] = larger.x + larger.y - 2;
}
