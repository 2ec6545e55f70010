// A histogram of packed bytes. Each thread counts in its own row of a two-dimensional groupshared array.
cbuffer Params : register(b0) { uint Words; };
StructuredBuffer<uint> Pixels : register(t1);
RWStructuredBuffer<uint> Bins : register(u2);
groupshared uint Rows[16][16];

[numthreads(16, 1, 1)]
void main(uint t : SV_GroupIndex) {
  for (uint bin = 0; bin < 16; bin++)
    Rows[t][bin] = 0;
  for (uint i = t; i < Words; i += 16) {
    uint word = Pixels[i];
    [unroll] for (uint shift = 0; shift < 32; shift += 8)
      Rows[t][((word >> shift) & 255) / 16]++;
  }
  GroupMemoryBarrierWithGroupSync();
  uint total = 0;
  for (uint row = 0; row < 16; row++)
    total += Rows[row][t];
  Bins[t] = total;
}

// UNIFORM 0: 48 0 0 0
// STORAGE 1: 527603371 3646156326 2001409495 2078054027 368871838 1137122202 99195379 2268848248 2268212773
//   3707952786 717440070 3315448086 3662012810 3462081170 3514713239 973838693 2223241400 1200093499
//   1113145426 4108200968 4243591148 1566099205 946878464 974295420 844846557 877776915 3609643115 2804519353
//   2837193785 3907463049 3221828754 766744959 1428150521 1700113406 4066462189 3112986562 545625652
//   3886310153 4210381974 1504988818 562571390 2790331461 4009888011 3744107385 906419964 1081622282
//   2518728461 562957179
// STORAGE 2: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// EXPECT 2: 16 10 17 14 13 14 6 12 14 18 6 7 8 14 10 13
