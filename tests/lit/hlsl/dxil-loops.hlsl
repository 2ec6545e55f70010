// DXIL has no tokens, so a wave operation is in a loop if its block is on that loop's cycle.
// REQUIRES: llvm22, clang
// RUN: depth() { %dxil -D $1 $2 %s -Fc %t.ll 2> %t.messages && not grep -E 'convergence|sideeffect|gpu-added-tokens' %t.ll && \
// RUN:   %opt -passes='instnamer,print<cycles>' -S %t.ll -o %t.named.ll 2> %t.cycles && \
// RUN:   { grep depth= %t.cycles | grep -cwF "$(awk -F: '/^[^ ]+:/ { block = $1 } /call.*reduce.usum/ { print block }' %t.named.ll)" || true; }; }
// RUN: for level in -Od -O1 -O3; do for case in BREAK:1 SCOPED:1 RETURN:1 HELPER:1 NESTED:2 AFTER:0 CONTINUE:1; do \
// RUN:   test "$(depth ${case%%:*} $level)" = ${case#*:} || { echo $case $level; exit 1; }; done; done
// RUN: FileCheck %s < %t.messages
// CHECK: warning: gpu-pin-convergence: this is taken to be inside the loop before it
RWStructuredBuffer<uint> Data : register(u0);

uint sum(uint i) { return WaveActiveSum(i); }

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint bin = Data[i];
#if defined(BREAK)
  while (true)
    if (bin == WaveActiveMin(bin)) { Data[i] = WaveActiveSum(i); break; }
#elif defined(SCOPED)
  for (;;) {
    uint served = WaveActiveMin(bin);
    if (bin != served) continue;
    Data[i] = WaveActiveSum(i);
    break;
  }
#elif defined(RETURN)
  for (uint round = 0; round < Data[9]; round++)
    if (bin == round) { Data[i] = WaveActiveSum(i); return; }
#elif defined(HELPER)
  do {
    if (bin == WaveActiveMin(bin)) { Data[i] = sum(i); break; }
  } while (true);
#elif defined(NESTED)
  for (;;)
    if (bin == WaveActiveMin(bin)) {
      for (;;)
        if (i % 2 == WaveActiveMax(i % 2)) { Data[i] = WaveActiveSum(i); break; }
      break;
    }
#elif defined(AFTER)
  while (bin != WaveActiveMin(bin))
    Data[9]++;
  Data[i] = WaveActiveSum(i);
#elif defined(CONTINUE)
  while (true) {
    if (bin != WaveActiveMin(bin)) continue;
    Data[i] = WaveActiveSum(i);
    break;
  }
#endif
}
