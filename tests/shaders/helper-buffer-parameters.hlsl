// Helper functions that take buffers, alone and inside a struct with methods.
StructuredBuffer<uint> Long : register(t0);
StructuredBuffer<uint> Short : register(t1);
StructuredBuffer<uint> Needles : register(t2);
RWStructuredBuffer<uint> Out : register(u3);

uint lowerBound(StructuredBuffer<uint> sorted, uint count, uint needle) {
  uint low = 0;
  while (low < count) {
    uint middle = (low + count) / 2;
    if (sorted[middle] < needle)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

struct Writer {
  RWStructuredBuffer<uint> target;
  uint cursor;
  void put(uint value) { target[cursor++] = value; }
};

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  Writer writer;
  writer.target = Out;
  writer.cursor = 2 * i;
  writer.put(lowerBound(Long, 20, Needles[i]));
  writer.put(lowerBound(Short, 12, Needles[i]));
}

// STORAGE 0: 3 5 7 8 12 13 24 31 35 56 57 61 64 67 71 71 71 97 98 99
// STORAGE 1: 25 35 41 57 61 64 65 65 68 77 78 88
// STORAGE 2: 64 31 89 66 33 71 25 57
// STORAGE 3: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// EXPECT 3: 12 5 7 1 17 12 13 8 8 1 14 9 7 0 10 3
