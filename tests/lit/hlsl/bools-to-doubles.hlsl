// A bool becomes a double without an integer of 64 bits, which the source does not name.
// REQUIRES: llvm22, clang
// RUN: %hlsl %s -Fo %t.spv && %validate %t.spv && spirv-dis %t.spv | not grep Int64
// RUN: test "$(%run-shader %t.spv 1 5 2 0 0 0 0 0)" = '1 5 2 0 0 1072693248 0 3220176896'
struct Words {
  uint4 given;
  double one, minus_one;
};
RWStructuredBuffer<Words> Data;

[numthreads(1, 1, 1)]
void main() {
  Data[0].one = Data[0].given.x < 3;
  Data[0].minus_one = -(int)(Data[0].given.y > 3);
}
