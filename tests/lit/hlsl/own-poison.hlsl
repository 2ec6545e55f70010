// For a shuffle with an unused lane, LLVM 23's back end has poison of its own, which needs no extension here.
// REQUIRES: llvm22, clang
// RUN: %hlsl %s -Fo %t.spv && %validate %t.spv && spirv-dis %t.spv | not grep -E 'Poison|poison_freeze'
// RUN: test "$(%run-shader %t.spv 3 5)" = '6 5'
RWStructuredBuffer<uint2> Data : register(u0);
static uint2 pair;

[numthreads(1, 1, 1)]
void main() {
  if (Data[0].x)
    pair = Data[0];
  pair = pair ^ pair.yx;
  Data[0].x = pair[0];
}
