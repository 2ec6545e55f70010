// A 3x3 blur from a groupshared tile. The optimizer folds each `- 1` into the byte offset, across rows.
StructuredBuffer<uint> Image : register(t0);
RWStructuredBuffer<uint> Out : register(u1);
groupshared uint Tile[6][6];

[numthreads(6, 6, 1)]
void main(uint3 id : SV_GroupThreadID) {
  int x = id.x, y = id.y;
  Tile[y][x] = Image[6 * y + x];
  GroupMemoryBarrierWithGroupSync();
  if (x == 0 || y == 0 || x == 5 || y == 5)
    return;
  uint sum = 0;
  for (int down = -1; down <= 1; down++)
    sum += Tile[y + down][x - 1] + 2 * Tile[y + down][x] + Tile[y + down][x + 1];
  Out[4 * (y - 1) + x - 1] = sum;
}

// STORAGE 0: 30 38 13 92 50 61 19 11 8 2 51 70 37 97 7 28 66 68 46 35 99 22 13 33 27 3 82 33 34 24 21 39 37
//   80 93 47
// STORAGE 1: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// EXPECT 1: 406 324 439 655 502 423 348 483 568 594 467 434 466 648 628 519
