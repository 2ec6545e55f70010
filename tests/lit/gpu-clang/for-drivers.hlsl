// What a driver's compiler must see to make good code. Each case runs in 8 lanes over a buffer that holds 0 to 7.
// RUN: gives() { %gpu-clang -T cs_6_0 -D $1 %s -Fo %t.spv -Fc %t.txt && FileCheck %s --check-prefix=$1 < %t.txt && \
// RUN:   test "$(%run-shader %t.spv $(seq 0 7))" = "$2"; }
RWStructuredBuffer<uint> Data;
groupshared uint Tile[4][6], Line[8];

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
  // RUN: GPU_LEGALIZE_FORM=strict gives COUNTER '5 6 11 23 45 35 41 47'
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
#elif defined(ONE_LOOP)
  // RUN: gives ONE_LOOP '0 1 1 4 4 9 9 16'
  // ONE_LOOP:     OpLoopMerge
  // ONE_LOOP-NOT: OpLoopMerge
  uint sum = 0, left = own + 1;
  [loop] while (left > 0) {
    if (--left % 2 == 0)
      continue;
    if (left > count)
      Tile[0][0] = left;
    sum += left;
  }
  Data[i] = sum;
#elif defined(UNROTATED)
  // RUN: gives UNROTATED '1 3 9 27 81 243 729 2187'
  // UNROTATED-NOT: OpSelectionMerge
  uint power = 1;
  [loop] for (uint k = 0; k < own; k++)
    power *= 3;
  Data[i] = power;
#elif defined(LONG_EXIT)
  // RUN: gives LONG_EXIT '0 10 20 30 40 99 99 99'
  // The second loop starts below the merge block of the first.
  // LONG_EXIT:     OpLoopMerge [[MERGE:%[0-9]+]]
  // LONG_EXIT-NOT: OpLoopMerge
  // LONG_EXIT:     [[MERGE]] = OpLabel
  // LONG_EXIT:     OpLoopMerge
  [loop] for (uint k = 0; k < count; k++) {
    if (k == own) {
      uint sum = 0;
      [loop] for (uint j = 0; j < count; j++)
        sum += j < 2 ? 5 * k : 0;
      Data[i] = sum;
      return;
    }
  }
  Data[i] = 99;
#elif defined(OWN_ARRAY)
  // RUN: gives OWN_ARRAY '6 5 10 2 8 25 20 4'
  // One store serves the three cases, and one more writes the result.
  // OWN_ARRAY:         OpSwitch
  // OWN_ARRAY-COUNT-2: OpStore
  // OWN_ARRAY-NOT:     OpStore
  uint cells[4] = {1, 2, 3, 4}, at = own / 2 % 4;
  switch (own % 4) {
  case 0: cells[at] += count; break;
  case 1: cells[at] = own * count; break;
  case 2: cells[at] *= count; break;
  }
  Data[i] = cells[(own + count - 5) / 2];
#elif defined(LABELS)
  // RUN: gives LABELS '3 11 7 1 1 1 1 1'
  // Each label is the author's, and has a case of its own.
  // LABELS:     OpSelectionMerge [[MERGE:%[0-9]+]]
  // LABELS-NEXT: OpSwitch {{%[0-9]+ %[0-9]+}} 0 [[FIRST:%[0-9]+]] 1 {{%[0-9]+}} 2
  // LABELS:      [[FIRST]] = OpLabel
  // LABELS:      [[MERGE]] = OpLabel
  uint cost;
  switch (own) {
  case 0: cost = 3; break;
  case 1: cost = 11; break;
  case 2: cost = 7; break;
  default: cost = 1;
  }
  Data[i] = cost;
#elif defined(REMAINDER)
  // RUN: gives REMAINDER '0 1 2 0 1 2 0 1'
  // REMAINDER-NOT: {{OpBitwise|OpNot}}
  // REMAINDER:     OpUMod
  // REMAINDER-NOT: {{OpBitwise|OpNot}}
  if (own < 100)
    Data[i] = own % 3 + (own / 3 > count);
#elif defined(FLAT_INDEX)
  // RUN: gives FLAT_INDEX '1 0 3 2 5 4 7 6'
  // FLAT_INDEX-NOT: OpShiftRight
  Line[2 * id.y + id.x] = own;
  GroupMemoryBarrierWithGroupSync();
  Data[i] = Line[2 * id.y + 1 - id.x];
#endif
}
