// Expressions that clang 22 gets wrong before any pass runs.
// REQUIRES: llvm22, clang
// RUN: for level in -Od -O3; do %hlsl -Wno-conversion $level %s -Fo %t.spv && %validate %t.spv && \
// RUN:   %run-shader %t.spv 5 0 7 0 0 0 0 0 --uniform 1 2 --storage 2 0 0 0 0 | FileCheck %s || exit 1; done
// CHECK: {{^}}5 0 7 10 34 1 15 1557{{$}}
// CHECK: {{^}}1 2 3 4{{$}}
RWStructuredBuffer<int> Data : register(u0);
cbuffer Settings : register(b1) { bool enabled; }
RWStructuredBuffer<uint2x2> Shared : register(u2);

int next() {
  static int count = Data[2];
  return count++;
}

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  // Each invocation writes one element, and leaves the others alone.
  Shared[0][i % 2][i / 2] = i + 1;
  if (i > 0)
    return;
  int2 given = int2(Data[0], Data[1]), isPositive = given > 0;
  Data[3] = isPositive.x * 10 + isPositive.y;
  int2 chosen = isPositive ? int2(3, 1) : int2(2, 4);
  Data[4] = chosen.x * 10 + chosen.y;
  Data[5] = enabled;
  Data[6] = next() + next();
  float angle = Data[0] / 5.0;
  Data[7] = 1000 * (sin(angle) / cos(angle));
}
