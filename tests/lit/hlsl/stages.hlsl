// Vertex shaders and libraries.
// REQUIRES: llvm22, clang
// RUN: for level in -Od -O3; do %hlsl -T vs_6_5 -E vertex $level %s -Fo %t.spv && %validate %t.spv || exit 1; done
// RUN: %hlsl -T lib_6_5 -D LIBRARY %s -Fo %t.spv && %validate %t.spv
// RUN: %hlsl -T ps_6_5 -E pixel %s -Fo %t.spv && %validate %t.spv && spirv-dis %t.spv | grep 'LIT Flat'
#ifdef LIBRARY
RWStructuredBuffer<uint> Data : register(u0);
[shader("compute")] [numthreads(1, 1, 1)] void first() { Data[0] = 1; }
[shader("compute")] [numthreads(1, 1, 1)] void second() { Data[1] = 2; }
#else
struct Corner { float4 position : SV_Position; float4 layers[3] : TEXCOORD; };

Corner vertex(float4 position : POSITION) {
  Corner corner;
  corner.position = position;
  for (int i = 0; i < 3; i++)
    corner.layers[i] = position;
  return corner;
}

float4 pixel(bool isLit : LIT) : SV_Target { return isLit; }
#endif
