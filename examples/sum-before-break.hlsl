// Lanes leave in the round that their number names. Those that leave together add up their indices.
RWStructuredBuffer<uint> Data : register(u0);

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  [loop] for (uint round = 0; round < 4; ++round) {
    [branch] if (Data[id.x] == round) {
      Data[id.x] = 100 + WaveActiveSum(id.x);
      break;
    }
  }
}
