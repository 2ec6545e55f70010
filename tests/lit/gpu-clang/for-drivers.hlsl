// What a driver's compiler must see to make good code. Each case runs in 8 lanes over a buffer that holds 0 to 7.
// RUN: gives() { %gpu-clang -T cs_6_0 -D $1 %s -Fo %t.spv -Fc %t.txt && FileCheck %s --check-prefix=$1 < %t.txt && \
// RUN:   test "$(%run-shader %t.spv $(seq 0 7))" = "$2"; }
RWStructuredBuffer<uint> Data;
groupshared uint Tile[4][6];

[numthreads(2, 4, 1)]
void main(uint3 id : SV_GroupThreadID, uint i : SV_GroupIndex) {
  uint own = Data[i], count = Data[5];
  AllMemoryBarrierWithGroupSync();
#if defined(SUMS)
  // RUN: gives SUMS '0 7 2 8 4 9 6 10'
  // SUMS-NOT: OpBitwiseOr
  if (i < 4)
    Data[2 * i + 1] = own + 7;
#elif defined(ROWS)
  // RUN: gives ROWS '2 3 0 1 6 7 4 5'
  // ROWS-NOT: {{Op[US](Div|Mod|Rem)}}
  Tile[id.y][id.x] = own;
  GroupMemoryBarrierWithGroupSync();
  Data[i] = Tile[id.y ^ 1][id.x];
#elif defined(COUNTER)
  // RUN: gives COUNTER '5 6 11 23 45 35 41 47'
  // COUNTER:     OpPhi
  // COUNTER-NOT: OpLabel
  // COUNTER:     OpIAdd
  // COUNTER:     OpLoopMerge
  if (i < 6)
    Tile[0][i] = Tile[1][i] = i;
  GroupMemoryBarrierWithGroupSync();
  uint sum = 5;
  [loop] for (uint k = 0; k < count; k++) {
    if (Tile[0][k] > own)
      break;
    sum += Tile[1][k] * own;
    if (sum > 30)
      break;
  }
  Data[i] = sum;
#elif defined(TABLE)
  // RUN: gives TABLE '3 11 7 19 2 113 90 1'
  // TABLE-NOT: OpCapability Int8
  uint cost = 1;
  switch (own) {
  case 0: cost = 3; break;
  case 1: cost = 11; break;
  case 2: cost = 7; break;
  case 3: cost = 19; break;
  case 4: cost = 2; break;
  case 5: cost = 113; break;
  case 6: cost = 90; break;
  }
  Data[i] = cost;
#endif
}
