// A waterfall loop: each round serves the lanes that share one key, and tells them how many they are.
RWStructuredBuffer<uint> Data : register(u0);

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint key = Data[id.x];
  while (true) {
    if (key == WaveActiveMax(key)) {
      Data[id.x] = WaveActiveSum(1u);
      break;
    }
  }
}
