// Halves or triples each number until it is 1, with a fallthrough, a continue and a return in one switch.
RWStructuredBuffer<uint> Data : register(u0);

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  for (uint steps = 0; steps < 100; ++steps) {
    switch (Data[id.x] % 4) {
    case 1:
      if (Data[id.x] == 1) {
        Data[id.x] = steps;
        return;
      }
    case 3:
      Data[id.x] = 3 * Data[id.x] + 1;
      continue;
    default:
      break;
    }
    Data[id.x] /= 2;
  }
  Data[id.x] = 0;
}
