// What clang would miscompile without a trace is an error at its line, if the shader reaches it.
// REQUIRES: llvm22, clang
// RUN: refused() { not %hlsl -Wno-everything "${@:2}" -D $1 %s -Fo %t.spv 2>&1 | FileCheck %s --check-prefix=$1; }
// RUN: for case in BOOLS SCALED FOLDED STEP PRODUCT WAVE OFFSET PRAGMA BASE; do refused $case || exit 1; done
// RUN: %if !llvm23 %{ for case in LIST SIZE SHARED CORNER; do refused $case || exit 1; done; refused ORDER -Zpr %}
// RUN: %hlsl -Wno-everything %s -Fo %t.spv && %validate %t.spv
RWStructuredBuffer<uint> Data : register(u0);
static const uint2 Size = uint2(4, 1);
struct Ray { float3 origin; float length; };
struct Hit : Ray { uint kind; };

uint unused(bool2 bits) { return bits.x << 1; }

#if defined(OFFSET)
// OFFSET: miscompiled.hlsl:[[@LINE+1]]:{{.*}}clang ignores an attribute of 'tint'
struct Material { [[vk::offset(48)]] uint tint; };
#elif defined(PRAGMA)
#pragma pack_matrix(row_major)
// PRAGMA: miscompiled.hlsl:[[@LINE+1]]:{{.*}}Bones holds a matrix, and clang ignores #pragma pack_matrix
cbuffer Bones { uint2x2 Bone; };
#elif defined(BASE)
// BASE: miscompiled.hlsl:[[@LINE+1]]:{{.*}}a base of several members
cbuffer Hits { Hit First; };
#elif defined(SHARED)
// SHARED: miscompiled.hlsl:[[@LINE+1]]:{{.*}}groupshared memory cannot have an initializer
groupshared uint Total = 0;
#endif

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  bool2 bits = bool2(i & 1, i & 2);
  // ORDER: miscompiled.hlsl:[[@LINE+1]]:{{.*}}clang 22 miscompiles this under -Zpr
  float2x2 cells = float2x2(i, 1, 2, 3);
  // These are right, and stay.
  Data[0] = any(Size > 1) + (uint)bits.x * 2 + sizeof(float4) + select(Size > 1, 1, 0).x + (Size > i).x;
#if defined(BOOLS)
  // BOOLS: miscompiled.hlsl:[[@LINE+1]]:{{.*}}arithmetic on bools in one bit
  Data[i] = bits.y << 1;
#elif defined(SCALED)
  // SCALED: miscompiled.hlsl:[[@LINE+2]]:{{.*}}converts the floats to integers before it computes
  uint2 size = i;
  size *= 1.5;
#elif defined(FOLDED)
  // FOLDED: miscompiled.hlsl:[[@LINE+1]]:{{.*}}where it compares constant vectors
  uint2 steps = Size > 1;
#elif defined(STEP)
  // STEP: miscompiled.hlsl:[[@LINE+1]]:{{.*}}lacks this intrinsic for matrices
  cells = step(cells, cells);
#elif defined(PRODUCT)
  // PRODUCT: miscompiled.hlsl:[[@LINE+1]]:{{.*}}takes * of two matrices for mul
  cells = cells * cells;
#elif defined(WAVE)
  // WAVE: miscompiled.hlsl:[[@LINE+1]]:{{.*}}unsigned integers for signed
  Data[i] = WaveActiveMax(uint2(i, 0)).x;
#elif defined(LIST)
  // LIST: miscompiled.hlsl:[[@LINE+1]]:{{.*}}lists the elements of a matrix in the wrong order
  float list[4] = {cells};
#elif defined(SIZE)
  // SIZE: miscompiled.hlsl:[[@LINE+1]]:{{.*}}the size of four
  Data[i] = sizeof(Ray);
#elif defined(CORNER)
  // CORNER: miscompiled.hlsl:[[@LINE+1]]:{{.*}}takes the wrong elements in this cast
  float1x2 row = (float1x2)cells;
#elif defined(PRAGMA)
  Data[i] = Bone[0][1];
#elif defined(BASE)
  Data[i] = First.kind;
#endif
}
