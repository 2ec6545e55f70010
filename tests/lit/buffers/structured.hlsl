// Offsets in the SPIR-V, which must be valid without scalarBlockLayout.
// REQUIRES: llvm22, clang
// RUN: offsets() { %hlsl -enable-16bit-types -D "FIELDS=$1" -D "${2:-BUFFER}" %s -Fo %t.spv && %validate %t.spv && \
// RUN:   spirv-dis %t.spv | sed -n 's/.* \(Offset\|ArrayStride\) //p' | sort -nu | xargs; }
// RUN: test "$(offsets 'float3 a; float last;')" = '0 4 12 16'
// RUN: test "$(offsets 'float a; double last;')" = '0 4 8 16'
// RUN: test "$(offsets 'uint64_t a; uint last;')" = '0 4 8 16'
// RUN: test "$(offsets 'half a; float4 b; half last;')" = '0 2 4 20 22 24'
// RUN: test "$(offsets 'float3 a[2]; float last;')" = '0 4 12 24 28'
// RUN: test "$(offsets 'uint3 a; uint last;' PUSH)" = '0 4 12'
// RUN: test "$(offsets 'uint a : 3; uint last;')" = '0 4 8'
struct S { FIELDS };
RWStructuredBuffer<float> Out : register(u0);
#ifdef PUSH
[[vk::push_constant]] S pushed;
#else
StructuredBuffer<S> In : register(t1);
#define pushed In[1]
#endif

[numthreads(1, 1, 1)]
void main() { Out[0] = (float)pushed.last; }
