// Each is an error that names the line and a way out. The back end does not run, and there is no output.
// REQUIRES: llvm22, clang
// RUN: refused() { rm -f %t.spv; %hlsl -g -enable-16bit-types -D $1 %s -Fo %t.spv 2> %t.messages; test $? = 1 && test ! -e %t.spv && \
// RUN:   FileCheck %s --check-prefix=$1 --implicit-check-not=error: --implicit-check-not='Stack dump' < %t.messages; }
// RUN: for case in UNBOUND RECURSION UNDEFINED NAMES; do refused $case || exit 1; done
// RUN: %if !llvm23 %{ for case in INVALID SWIZZLE CAST; do refused $case || exit 1; done %}
RWStructuredBuffer<uint> A, B;
#ifdef NAMES
// NAMES: error: {{.*}}refused.hlsl:[[@LINE+1]]:{{.*}}two resources are named 'A'
namespace other { RWStructuredBuffer<uint> A; }
#endif
uint undefined(uint n);
struct Transform { uint2x2 cells; };
RWStructuredBuffer<Transform> Transforms;
struct Padded { uint first; uint2 middle; uint last; };
#ifdef CAST
cbuffer Settings { Padded padded; }
#endif
#ifdef RECURSION
// RECURSION: refused.hlsl:[[@LINE+1]]:{{.*}}error: verify<gpu-vulkan>: it calls itself, and a shader cannot; write a loop
uint fibonacci(uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
#endif

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
#if defined(UNBOUND)
  RWStructuredBuffer<uint> nothing;
  // UNBOUND: refused.hlsl:[[@LINE+1]]:{{.*}}error: verify<gpu-vulkan>: a resource is used that was never bound
  nothing[i] = 1;
#elif defined(RECURSION)
  A[i] = fibonacci(i);
#elif defined(UNDEFINED)
  // UNDEFINED: refused.hlsl:[[@LINE+1]]:{{.*}}error: verify<gpu-vulkan>: {{.*}}undefined
  A[i] = undefined(i);
#elif defined(NAMES)
  A[i] = other::A[i];
#elif defined(INVALID)
  // INVALID: error: gpu-repair-hlsl: clang 22 miscompiles a cast to or from a struct that holds a matrix
  Transforms[i] = (Transform)i;
#elif defined(SWIZZLE)
  uint4x4 cells = i;
  // SWIZZLE: error: gpu-repair-hlsl: clang 22 miscompiles a swizzle of a matrix's row
  A[i] = cells[3].x;
#elif defined(CAST)
  // CAST: error: gpu-repair-hlsl: clang 22 miscompiles a cast of a constant buffer's struct
  A[i] = ((uint4)padded).w;
#endif
}
