// A switch whose labels share cases, a switch that only picks constants, and the same wave sum in both arms
// of an if. Needs waves of 8 lanes or more.
StructuredBuffer<uint> Materials : register(t0);
StructuredBuffer<uint> Values : register(t1);
RWStructuredBuffer<uint> Out : register(u2);

uint costOf(uint material) {
  switch (material) {
  case 0: return 3;
  case 1: return 11;
  case 2: return 7;
  case 3: return 19;
  case 4: return 2;
  case 5: return 13;
  default: return 1;
  }
}

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint material = Materials[i], value = Values[i], shade = 0, peers;
  switch (material) {
  case 0:
  case 3: shade = value * 2; break;
  case 1: shade = WaveActiveSum(value); break;
  case 2: shade = WaveActiveMax(value) + 100; break;
  }
  if (value % 2 == 0)
    peers = WaveActiveSum(value);
  else
    peers = WaveActiveSum(value);
  Out[3 * i] = shade;
  Out[3 * i + 1] = costOf(material);
  Out[3 * i + 2] = peers;
}

// STORAGE 0: 0 3 1 2 5 4 1 9
// STORAGE 1: 27 6 17 15 43 28 24 15
// STORAGE 2: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// EXPECT 2: 54 3 117 12 19 58 41 11 117 115 7 117 0 13 117 0 2 58 41 11 58 0 1 117
