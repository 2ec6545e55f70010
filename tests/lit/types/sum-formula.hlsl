// The optimizer makes this loop a formula in i33. That is no reason to need 64 bits.
// REQUIRES: llvm22, clang
// RUN: %dxil %s -Fc %t.ll && grep -v '^target\|^!' %t.ll | not grep -wE 'i(33|64)'
// RUN: %hlsl %s -Fo %t.spv && %validate %t.spv && spirv-dis %t.spv | not grep Int64
// RUN: %run-shader %t.spv 0 1 2 3 4 5 100 60000 | grep -x '0 0 1 3 6 10 4950 1799970000'
RWStructuredBuffer<uint> Data : register(u0);

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint count = Data[id.x], sum = 0;
  for (uint k = 0; k < count; ++k)
    sum += k;
  Data[id.x] = sum;
}
