// An insertion sort in a struct of two arrays, passed as `inout`. `best.index[at - 1]` and the end of
// `best.distance` look alike once they are byte offsets.
struct Best { uint count; uint distance[4]; uint index[4]; };
StructuredBuffer<uint> Distances : register(t0);
RWStructuredBuffer<Best> Out : register(u1);

void offer(inout Best best, uint distance, uint index) {
  int at = best.count;
  for (; at > 0 && best.distance[at - 1] > distance; at--)
    if (at < 4) {
      best.distance[at] = best.distance[at - 1];
      best.index[at] = best.index[at - 1];
    }
  if (at < 4) {
    best.distance[at] = distance;
    best.index[at] = index;
  }
  best.count = min(best.count + 1, 4u);
}

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  Best best = (Best)0;
  for (uint k = 0; k < 10; k++)
    offer(best, Distances[10 * i + k], k);
  Out[i] = best;
}

// STORAGE 0: 632 196 915 454 299 139 256 390 613 984 162 339 586 9 372 45 465 173 373 802 823 371 297 585 99
//   449 212 434 938 212 116 60 63 56 754 172 609 693 993 153
// STORAGE 1: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// EXPECT 1: 4 139 196 256 299 5 1 6 4 4 9 45 162 173 3 5 0 7 4 99 212 212 297 4 6 9 2 4 56 60 63 116 3 1 2 0
