// Keeps the multiples of 3, by a ballot and a counter that is `static groupshared`. The optimizer would
// move the counter's loads across the barriers.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u1);
static groupshared uint Kept;

[numthreads(8, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  if (lane == 0)
    Kept = 0;
  for (uint start = 0; start < 24; start += 8) {
    GroupMemoryBarrierWithGroupSync();
    uint value = In[start + lane], first = Kept;
    uint votes = WaveActiveBallot(value % 3 == 0).x;
    if (value % 3 == 0)
      Out[first + countbits(votes & ((1u << lane) - 1))] = value;
    GroupMemoryBarrierWithGroupSync();
    if (lane == 7)
      Kept = first + countbits(votes);
  }
}

// STORAGE 0: 38 2 34 31 37 15 20 2 7 33 18 49 26 41 12 30 12 15 28 26 31 2 14 26
// STORAGE 1: 0 0 0 0 0 0 0
// EXPECT 1: 15 33 18 12 30 12 15
