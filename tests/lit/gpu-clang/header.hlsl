// What the header adds to clang's HLSL. Each case runs in 4 lanes over a buffer that holds 0 to 7.
// RUN: gives() { for level in -Od -O3; do %gpu-clang -T cs_6_5 -fspv-target-env=vulkan1.1 $level "${@:3}" -D $1 %s -Fo %t.spv && \
// RUN:   test "$(%run-shader %t.spv $(seq 0 7))" = "$2" || return 1; done; }
#ifdef BYTES
RWByteAddressBuffer Data;
#else
RWStructuredBuffer<uint> Data;
#endif
groupshared int Shared;

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
#if defined(MIXED)
  // RUN: gives MIXED '1 7 13 19 4 5 6 7'
  Data[i] = lerp(0, 10, i / 2.0) + max(i, 1.5) + step(1, i) + clamp(-1, 0.0, i);
#elif defined(MATRICES)
  // RUN: gives MATRICES '1 4 9 16 7 10 15 22'
  float2x2 m = float2x2(1, 2, 3, 4) * Data[1];
  float2x2 squares = m * m, product = mul(m, m);
  GroupMemoryBarrierWithGroupSync();
  Data[i] = squares[i / 2][i % 2] * step(0.5, m)[1][0];
  Data[4 + i] = product[i / 2][i % 2];
#elif defined(COMPONENTS)
  // RUN: gives COMPONENTS '18 24 130 136 4 5 6 7'
  float4x2 m = float4x2(1, 2, 3, 4, 5, 6, 7, 8) * Data[1];
  int negative = -m[3].x;
  float3 scaled = m[i][1] * float3(1, 2, 3);
  Data[i] = (m[i].x > m[1].y ? 100 : 0) + scaled.z + max(m[0].x, m[2].x) - negative;
#elif defined(FLAGS)
  // RUN: gives FLAGS '1 3 5 7 4 5 6 7'
  Data[i] = (i > 1) << 2 | (i % 2 == 1) << 1 | (Data[i] < 1.#INF);
#elif defined(ATOMICS)
  // RUN: gives ATOMICS '0 1 20 3 10 3 6 4294967293'
  uint old;
  if (i == 0)
    Shared = 0;
  GroupMemoryBarrierWithGroupSync();
  InterlockedMin(Shared, -(int)i);
  InterlockedCompareExchange(Data[i], 2, 20, old);
  InterlockedAdd(Data[4], old);
  InterlockedAnd(Data[5], 1);
  GroupMemoryBarrierWithGroupSync();
  InterlockedMax(Data[5], i);
  InterlockedExchange(Data[7], Shared, old);
#elif defined(BYTES)
  // RUN: gives BYTES '65537 65537 2 3 8 5 6 7' -enable-16bit-types
  Data.Store<uint16_t>(2 * i, 1);
  Data.InterlockedAdd(16, Data.Load2(20).y - 5);
#elif defined(WAVES)
  // RUN: gives WAVES '4294967295 4294967295 4294967295 4294967295 4 4 4 4'
  Data[i] = WaveActiveMax(uint2(i - 1, 0)).x;
  Data[4 + i] = WaveReadLaneFirst(Data[4 + i]);
#endif
}
