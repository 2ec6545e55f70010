// The buffer holds the numbers from 0 on, so a member's value is the word that it lies in.
// REQUIRES: llvm22, clang
// RUN: word() { %hlsl -D "MEMBERS=$1" -D "READ=$2" %s -Fo %t.spv 2> %t.messages && %validate %t.spv && \
// RUN:   %run-shader %t.spv 1 --uniform 1 $(seq 0 63) | sed -n 1p; }
// RUN: quiet() { test "$(word "$1" "$2")" = $3 && count 0 < %t.messages; }
// RUN: quiet 'uint3 a; uint b;' b 3
// RUN: quiet 'uint2 a; uint3 b;' b.x 4
// RUN: quiet 'uint a[3]; uint b;' 'a[i + 1] * 100 + b' 809
// RUN: quiet 'uint3x3 m; uint b;' 'm[2][i] * 100 + b' 611
// RUN: quiet 'uint a : packoffset(c2.y); uint2 b : packoffset(c0.z);' 'a * 100 + b.y' 903

// The IR leaves these open.
// RUN: test $(word 'uint a; uint3 b;' b.x) = 1 && FileCheck %s --check-prefix=PACKED < %t.messages
// PACKED: warning: gpu-pack-buffers: b of cbuffer C is at byte 4, where HLSL packs it
// RUN: test $(word 'uint3 a[2]; uint b; uint c;' 'b * 100 + c') = 708 && grep -q 'b of cbuffer C is at byte 28' %t.messages
// RUN: test $(word 'uint a; Padded p[2]; uint b;' 'p[i].after.z * 100 + b') = 1819 && grep -q 'b of cbuffer C is at byte 76' %t.messages
// RUN: test $(word 'uint4x2 m;' 'm[3][1]') = 7 && FileCheck %s --check-prefix=MATRIX < %t.messages
// MATRIX: warning: gpu-pack-buffers: m of cbuffer C is taken to hold a 4x2 matrix
struct Padded { uint2 before; uint3 after; };
RWStructuredBuffer<uint> Data : register(u0);
cbuffer C : register(b1) { MEMBERS };

[numthreads(1, 1, 1)]
void main() {
  uint i = Data[0];
  Data[0] = READ;
}
