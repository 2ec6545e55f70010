// An array of structs with bit-fields can be indexed at run time.
// RUN: for level in -Od -O3; do %gpu-clang -T cs_6_0 $level %s -Fo %t.spv && \
// RUN:   test "$(%run-shader %t.spv 1 2 0 0)" = '1 2 9 22' || exit 1; done
struct Packed {
  uint low : 5;
  uint high : 11;
  uint whole;
};
RWStructuredBuffer<uint> Data;

[numthreads(1, 1, 1)]
void main() {
  Packed all[3];
  for (uint i = 0; i < 3; i++) {
    all[i].low = 40 + i;
    all[i].high = 10 * i;
    all[i].whole = i;
  }
  Packed copy = all[Data[1]];
  Data[2] = all[Data[0]].low;
  Data[3] = copy.high + copy.whole;
}
