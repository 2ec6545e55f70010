// Two groups each sort 32 pairs of key and index in groupshared memory.
cbuffer Params : register(b0) { uint Count; };
StructuredBuffer<uint> Keys : register(t1);
RWStructuredBuffer<uint2> Sorted : register(u2);
groupshared uint2 Items[32];

[numthreads(32, 1, 1)]
void main(uint t : SV_GroupIndex, uint3 id : SV_DispatchThreadID) {
  Items[t] = uint2(Keys[id.x], id.x);
  GroupMemoryBarrierWithGroupSync();
  for (uint size = 2; size <= Count; size <<= 1) {
    for (uint gap = size >> 1; gap > 0; gap >>= 1) {
      uint other = t ^ gap;
      if (other > t) {
        uint2 a = Items[t], b = Items[other];
        bool ascending = (t & size) == 0;
        if ((a.x > b.x) == ascending) {
          Items[t] = b;
          Items[other] = a;
        }
      }
      GroupMemoryBarrierWithGroupSync();
    }
  }
  Sorted[id.x] = Items[t];
}

// UNIFORM 0: 32 0 0 0
// STORAGE 1: 544 437 795 321 476 599 945 464 370 306 254 813 184 715 798 249 83 588 307 537 506 896 351 746
//   459 294 623 74 120 524 428 168 775 350 155 955 500 431 40 985 684 79 782 571 586 808 837 348 711 358 608
//   508 593 816 467 70 860 95 967 276 485 713 680 66
// STORAGE 2: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
//   0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
//   0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// GROUPS: 2
// EXPECT 2: 74 27 83 16 120 28 168 31 184 12 249 15 254 10 294 25 306 9 307 18 321 3 351 22 370 8 428 30 437
//   1 459 24 464 7 476 4 506 20 524 29 537 19 544 0 588 17 599 5 623 26 715 13 746 23 795 2 798 14 813 11 896
//   21 945 6 40 38 66 63 70 55 79 41 95 57 155 34 276 59 348 47 350 33 358 49 431 37 467 54 485 60 500 36 508
//   51 571 43 586 44 593 52 608 50 680 62 684 40 711 48 713 61 775 32 782 42 808 45 816 53 837 46 860 56 955
//   35 967 58 985 39
