// Blelloch's exclusive scan in groupshared memory: barriers in loops, under no condition.
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<uint> Out : register(u1);
static const uint N = 64;
groupshared uint Tree[N];

[numthreads(N / 2, 1, 1)]
void main(uint t : SV_GroupIndex) {
  Tree[2 * t] = In[2 * t];
  Tree[2 * t + 1] = In[2 * t + 1];
  uint stride = 1;
  for (uint active = N / 2; active > 0; active /= 2) {
    GroupMemoryBarrierWithGroupSync();
    if (t < active)
      Tree[stride * (2 * t + 2) - 1] += Tree[stride * (2 * t + 1) - 1];
    stride *= 2;
  }
  if (t == 0)
    Tree[N - 1] = 0;
  for (uint busy = 1; busy < N; busy *= 2) {
    stride /= 2;
    GroupMemoryBarrierWithGroupSync();
    if (t < busy) {
      uint left = stride * (2 * t + 1) - 1, right = left + stride;
      uint carried = Tree[left];
      Tree[left] = Tree[right];
      Tree[right] += carried;
    }
  }
  GroupMemoryBarrierWithGroupSync();
  Out[2 * t] = Tree[2 * t];
  Out[2 * t + 1] = Tree[2 * t + 1];
}

// STORAGE 0: 41 19 50 83 6 9 68 12 46 74 7 64 27 4 11 55 53 8 30 11 70 54 7 72 15 28 80 80 74 7 73 74 50 6 28
//   5 71 17 37 53 18 69 15 73 39 71 87 23 13 74 73 81 24 47 12 70 91 8 72 7 79 26 63 87
// STORAGE 1: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
//   0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// EXPECT 1: 0 41 60 110 193 199 208 276 288 334 408 415 479 506 510 521 576 629 637 667 678 748 802 809 881
//   896 924 1004 1084 1158 1165 1238 1312 1362 1368 1396 1401 1472 1489 1526 1579 1597 1666 1681 1754 1793
//   1864 1951 1974 1987 2061 2134 2215 2239 2286 2298 2368 2459 2467 2539 2546 2625 2651 2714
