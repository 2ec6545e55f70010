// Literals and operators mean what they do in dxc's version of HLSL. Each case runs in 4 lanes over a buffer that holds 0 to 7.
// RUN: gives() { for level in -Od -O3; do %gpu-clang -T cs_6_5 -enable-16bit-types -fspv-target-env=vulkan1.1 $level "${@:3}" -D $1 %s -Fo %t.spv && \
// RUN:   test "$(%run-shader %t.spv $(seq 0 7))" = "$2" || return 1; done; }
RWStructuredBuffer<uint> Data;
static const double Third = 0.333333333333333;

uint everyone(uint n) { return WaveActiveSum(n); }

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint one = Data[1];
  GroupMemoryBarrierWithGroupSync();
#if defined(DOUBLES)
  // RUN: gives DOUBLES '1000000000 333333333 1000000014 3 4 5 6 7'
  // RUN: gives DOUBLES '1000000014 333333343 1000000014 3 4 5 6 7' -HV 202x
  double billion = one * 1000000000u;
  Data[0] = billion * 0.1 * 10;
  Data[1] = billion * Third;
  Data[2] = billion * 0.1f * 10;
#elif defined(NARROW)
  // RUN: gives NARROW '0 32767 65535 1 65534 5 6 7'
  // RUN: gives NARROW '65536 65535 4294967295 65537 131070 5 6 7' -HV 202x
  uint16_t most = 0 - one, zero = one - 1;
  Data[0] = most + 1;
  Data[1] = (most * 2 + 1) / 2;
  Data[2] = zero + -1;
  Data[3] = (uint16_t2(most, 0) + (1 << 1)).x;
  Data[4] = 2 * most;
#elif defined(SHIFTS)
  // RUN: gives SHIFTS '2147483647 1 256 3 4 5 6 7'
  Data[0] = -1 >> one;
  Data[1] = (1 << (one + 30)) > 0;
  uint64_t far = 1 << 40;
  Data[2] = (far * one) >> 32;
#elif defined(EAGER)
  // RUN: gives EAGER '6 6 4 4 1 0 0 0' -HV 2018
  // RUN: gives EAGER '1 1 2 2 0 0 0 0' -HV 2021
  Data[i] = i < 3 && i < 2 ? everyone(i) : (i > 7 ? 0 : WaveActiveSum(one));
  Data[4 + i] = i == 0 && everyone(i) == 6;
#elif defined(CONDITION)
  // RUN: not %gpu-clang -T cs_6_5 -enable-16bit-types -fspv-target-env=vulkan1.1 -HV 2018 -D CONDITION %s -Fo %t.spv 2>&1 | FileCheck %s
  // CHECK: versions.hlsl:[[@LINE+1]]:{{.*}}needs its lanes together; assign the condition to a bool first
  if (i == 0 && everyone(i) == 6) Data[0] = 1;
#endif
}
