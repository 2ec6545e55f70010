// A waterfall loop over an array of buffers: each round serves the lanes that want one buffer. Needs waves of
// 8 lanes or more.
StructuredBuffer<uint> Material : register(t0);
RWStructuredBuffer<uint2> Out : register(u1);
StructuredBuffer<uint> Tables[4] : register(t2);

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint mine = Material[i];
  uint2 result;
  for (;;) {
    uint served = WaveActiveMin(mine);
    if (served == mine) {
      uint value = Tables[served][i];
      result = uint2(value, WaveActiveSum(value));
      break;
    }
  }
  Out[i] = result;
}

// STORAGE 0: 2 0 3 2 1 0 2 3
// STORAGE 1: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// STORAGE 2: 94 45 58 84 74 66 53 64
// STORAGE 2: 16 68 19 67 65 2 56 99
// STORAGE 2: 23 77 0 99 19 22 18 60
// STORAGE 2: 79 92 15 71 7 41 87 66
// EXPECT 1: 23 140 45 111 15 81 99 140 65 65 66 111 18 140 66 81
