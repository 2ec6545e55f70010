// Wave operations after a continue, before a break and after the loop: each must see just the lanes that the
// source says. Needs waves of 8 lanes or more.
struct Light { uint start, range, power; };
cbuffer Params : register(b0) { uint LightCount; };
StructuredBuffer<Light> Lights : register(t1);
StructuredBuffer<uint> Depths : register(t2);
RWStructuredBuffer<uint4> Out : register(u3);

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint depth = Depths[i], energy = 0, taken = 0, leftWith = 0;
  for (uint k = 0; k < LightCount; k++) {
    bool lit = depth >= Lights[k].start && depth < Lights[k].start + Lights[k].range;
    if (!WaveActiveAnyTrue(lit) || !lit)
      continue;
    energy += WaveActiveSum(Lights[k].power);
    if (++taken == 2) {
      leftWith = WaveActiveCountBits(true);
      break;
    }
  }
  Out[i] = uint4(energy, taken, leftWith, WaveActiveMax(energy));
}

// UNIFORM 0: 10 0 0 0
// STORAGE 1: 25 11 3 16 11 1 26 6 2 0 3 3 20 8 2 12 10 1 20 3 4 15 7 1 14 4 2 21 11 2
// STORAGE 2: 28 28 24 18 22 15 25 24
// STORAGE 3: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// EXPECT 3: 13 2 2 14 13 2 2 14 11 2 3 14 7 2 1 14 11 2 3 14 3 2 1 14 14 2 1 14 11 2 3 14
