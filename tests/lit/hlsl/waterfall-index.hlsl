// Each lane reads its own table, although the access may leave the round that made its index uniform.
// REQUIRES: llvm22, clang
// RUN: %hlsl %s -Fo %t.spv && %validate %t.spv && spirv-dis %t.spv | grep 'OpDecorate .* NonUniform'
// RUN: test "$(%run-shader %t.spv 1 0 1 0 --storage 1 10 --storage 1 11 | sed -n 1p)" = '11 10 11 10'
// RUN: %hlsl -D UNIFORM %s -Fo %t.spv && spirv-dis %t.spv | not grep 'OpDecorate .* NonUniform'
RWStructuredBuffer<uint> Data : register(u0);
StructuredBuffer<uint> Tables[2] : register(t1);

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint mine = Data[i];
#ifdef UNIFORM
  Data[i] = Tables[WaveActiveMin(mine)][0];
#else
  for (;;)
    if (WaveActiveMin(mine) == mine) {
      Data[i] = Tables[mine][0];
      break;
    }
#endif
}
