// HLSL means what it means with dxc. Each case runs in 4 lanes over a buffer that holds 0 to 7, by both commands.
// REQUIRES: llvm22, clang
// RUN: runs() { "${@:3}" -D $1 %s -Fo %t.spv && %validate %t.spv && test "$(%run-shader %t.spv $(seq 0 7))" = "$2"; }
// RUN: gives() { runs "$@" %hlsl -Od && runs "$@" %hlsl -O3 && runs "$@" %gpu-clang -T cs_6_5 -fspv-target-env=vulkan1.3; }
RWStructuredBuffer<uint> Data : register(u0);
groupshared uint4x2 Tile;
struct Flags { bool4 lanes; };

uint run(uint i) {
#if defined(WRAPS)
  // RUN: gives WRAPS '0 1 1 1 4 5 6 7'
  int number = Data[i];
  return number + 0x7fffffff < number;
#elif defined(INFINITE)
  // RUN: gives INFINITE '9 1 9 3 4 5 6 7'
  float nearest = asfloat(0x7f800000u);
  if (i & 1)
    nearest = min(nearest, (float)Data[i]);
  return isinf(nearest) ? 9 : nearest;
#elif defined(DIVISION)
  // RUN: gives DIVISION '99 12 6 4 4 5 6 7'
  uint quotient = 12 / Data[i];
  return Data[i] == 0 ? 99 : quotient;
#elif defined(REMAINDER)
  // RUN: gives REMAINDER '9 10 8 9 4 5 6 7'
  return ((int)Data[i] - 7) % -3 + 10;
#elif defined(PAST_ARRAY)
  // RUN: gives PAST_ARRAY '21 22 23 24 4 5 6 7'
  uint pair[2] = {10 + Data[i], 11}, sum = 0;
  uint2 lanes = uint2(i, 1);
  for (uint k = 0; k < 3; k++) {
    uint next = pair[k] + 0 * lanes[k];
    if (k < 2)
      sum += next;
  }
  return sum;
#elif defined(ROWS)
  // RUN: gives ROWS '34 23 12 1 4 5 6 7'
  Tile[i] = uint2(10 * i, i + 1);
  GroupMemoryBarrierWithGroupSync();
  return Tile[3 - i][0] + Tile[3 - i][1];
#elif defined(CORNER)
  // RUN: gives CORNER '2 12 22 32 4 5 6 7'
  uint4x4 whole;
  for (uint k = 0; k < 16; k++)
    whole[k / 4][k % 4] = 10 * (k / 4) + Data[4 + k % 4] - 4;
  uint4x3 corner = (uint4x3)whole;
  return corner[i][2];
#elif defined(BOOLS)
  // RUN: gives BOOLS '10 11 10 11 4 5 6 7'
  Flags all[2];
  all[0].lanes = bool4(i & 1, true, false, false);
  bool3 picked = bool3(all[0].lanes[0], all[0].lanes[i / 4 + 1], false);
  return (uint)picked.x + 10 * (uint)picked.y + 100 * (uint)picked.z;
#elif defined(SUMS)
  // RUN: gives SUMS '9 21 22 12 4 5 6 7'
  bool2 bits = bool2(i & 1, i & 2);
  bool isOne = Data[i] == 1, isSmall = Data[i] < 3;
  float difference = bits.y - (i == 0);
  return 10 * (bits.x + isSmall + !(isOne + isSmall) * 0 + (i == 2)) + difference + (i == 1 || i == 2 || i == 3);
#elif defined(FACING)
  // RUN: gives FACING '6 4 4 4 4 5 6 7'
  float3 normal = float3(1, 2, 3) * Data[5] / 5;
  return 5 + faceforward(normal, normal * (Data[i] - 0.5), normal).x;
#elif defined(DOUBLES)
  // RUN: gives DOUBLES '1025 1026 1027 1028 4 5 6 7'
  uint3 low, high;
  double3 powers = asdouble((uint3)0, (uint3(0, 1, 2) + Data[i] + 1023) << 20);
  asuint(powers + powers, low, high);
  return high.y >> 20;
#endif
}

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) { Data[i] = run(i); }
