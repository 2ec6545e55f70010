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

// Only the source says these, and not the IR.
// RUN: quiet 'uint a; uint3 b;' b.x 1
// RUN: quiet 'uint a : packoffset(c0); uint3 b : packoffset(c1);' b.x 4
// RUN: quiet 'uint3 a[2]; uint b; uint c;' 'b * 100 + c' 708
// RUN: quiet 'uint a; Padded p[2]; uint b;' 'p[i].after.z * 100 + b' 1819
// RUN: quiet 'uint4x2 m;' 'm[3][1]' 7
// RUN: quiet 'uint2x4 m; uint b;' 'm[i][3] * 100 + b' 1314
// RUN: quiet 'uint3x4 m;' 'm[0][i] * 100 + m[2][3]' 414
// RUN: quiet 'Holder h[1]; uint b;' 'h[i - 1].m[1][2] * 100 + b' 910
// RUN: quiet 'uint4x2 m[2][2];' 'm[i][i][3][1]' 31
// RUN: quiet 'Derived d;' 'd.inherited * 100 + d.own.y' 2
struct Holder { uint2x3 m; };
struct Base { uint inherited; };
struct Derived : Base { uint2 own; };
struct Padded { uint2 before; uint3 after; };
RWStructuredBuffer<uint> Data : register(u0);
cbuffer C : register(b1) { MEMBERS };

[numthreads(1, 1, 1)]
void main() {
  uint i = Data[0];
  Data[0] = READ;
}
