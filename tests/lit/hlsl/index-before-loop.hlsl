// The range of an index that is computed before a loop holds inside it, so no access asks for its member at run time.
// REQUIRES: llvm22, clang
// RUN: %hlsl %s -Fo %t.spv && %validate %t.spv && spirv-dis %t.spv | not grep -E 'OpSwitch|OpUGreaterThanEqual'
// RUN: test "$(%run-shader %t.spv 2 10 20 30 1)" = '2 10 31 30 1'
struct Row {
  uint count, cells[3], at;
};
RWStructuredBuffer<Row> Data;

[numthreads(1, 1, 1)]
void main() {
  uint at = 2 - Data[0].at % 3;
  [loop] for (uint k = 0; k < Data[0].count; k++)
    Data[0].cells[at] += Data[0].cells[k % 3] / 10 + 4;
}
