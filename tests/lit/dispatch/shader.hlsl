// Each lane chooses its buffers in several ways.
// REQUIRES: llvm22, clang
// RUN: for level in -Od -O1 -O3; do %hlsl $level %s -Fo %t.spv 2>&1 | count 0 && %validate %t.spv && \
// RUN:   %run-shader %t.spv 0 1 2 3 --storage 1 10 11 12 13 --storage 2 20 21 22 23 --storage 3 100 --storage 3 200 | FileCheck %s || exit 1; done
// RUN: %dxil %s -Fc %t.ll 2>&1 | not grep gpu-
// RUN: %opt -passes='verify<gpu-handles><no-memory>' -disable-output %t.ll && not grep -E '(phi|select i1 [^,]*,) ptr' %t.ll
// CHECK:      {{^}}121 253 125 257{{$}}
// CHECK-NEXT: {{^}}10 1 12 3{{$}}
// CHECK-NEXT: {{^}}0 21 2 23{{$}}
RWStructuredBuffer<uint> Data : register(u0);
RWStructuredBuffer<uint> Ping : register(u1);
RWStructuredBuffer<uint> Pong : register(u2);
RWStructuredBuffer<uint> Bins[2] : register(u3);
static RWStructuredBuffer<uint> Table[2];

struct Job {
  RWStructuredBuffer<uint> buffer;
  uint amounts[2];
};

__attribute__((noinline)) static uint twice(RWStructuredBuffer<uint> from, uint at) { return from[at] + from[at]; }

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  RWStructuredBuffer<uint> from = Ping, to = Pong;
  for (uint round = 0; round < Data[i]; round++) {
    RWStructuredBuffer<uint> old = from;
    from = to;
    to = old;
  }
  Table[0] = Bins[0];
  Table[1] = Bins[1];
  Job jobs[2];
  for (uint k = 0; k < 2; k++) {
    jobs[k].buffer = Table[k];
    jobs[k].amounts[0] = 1;
    jobs[k].amounts[1] = 11;
  }
  Job mine = jobs[i % 2];
  Data[i] = twice(from, i) + mine.buffer[0] + mine.amounts[i % 2];
  to[i] = i;
}
