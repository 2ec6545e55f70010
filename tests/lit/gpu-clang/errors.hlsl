// Each is one error that names its cause, and leaves no output.
// RUN: fails() { rm -f %t.spv; not %gpu-clang -T ps_6_0 "${@:2}" %s -Fo %t.spv 2> %t.txt && test ! -e %t.spv && \
// RUN:   FileCheck %s --check-prefix=$1 --implicit-check-not='Stack dump' --implicit-check-not=__gpu < %t.txt; }

// RUN: fails FLAG -fspv-flatten-resource-arrays
// FLAG: error: {{.*}}-fspv-flatten-resource-arrays
// RUN: fails STAGE -T gs_6_0
// STAGE: error: {{.*}}gs_6_0: clang compiles only vertex, pixel and compute shaders
// RUN: fails ENTRY -E missing
// ENTRY: error: {{.*}}'missing'
// RUN: for case in SYNTAX RAYS ATTRIBUTE BODY SEMANTIC ATOMIC; do fails $case -D $case || exit 1; done
// RUN: fails EAGER -D EAGER -HV 2018 && %gpu-clang -T ps_6_0 -D EAGER %s -Fo %t.spv
uint undefined(uint n);
#if defined(RAYS)
// RAYS: errors.hlsl:[[@LINE+1]]:{{.*}}error: {{.*}}no ray tracing
RaytracingAccelerationStructure Scene;
#elif defined(ATTRIBUTE)
// ATTRIBUTE: errors.hlsl:[[@LINE+1]]:{{.*}}error: {{.*}}vk::shader_record_ext is not supported
[[vk::shader_record_ext]] cbuffer Record { uint Value; };
#endif

float4 main(nointerpolation uint n : NUMBER, float4 position : SV_Position
#ifdef SEMANTIC
// SEMANTIC: errors.hlsl:[[@LINE+1]]:{{.*}}error: {{.*}}'bare'
  , float bare
#endif
) : SV_Target {
#if defined(SYNTAX)
  // SYNTAX: errors.hlsl:[[@LINE+1]]:{{.*}}error: use of undeclared identifier 'nothing'
  return nothing; } float4 other(float4 position : SV_Position, uint n) {
#elif defined(BODY)
  // BODY: errors.hlsl:[[@LINE+1]]:{{.*}}error: {{.*}}undefined
  n = undefined(n);
#elif defined(EAGER)
  // EAGER: errors.hlsl:[[@LINE+1]]:{{.*}}error: {{.*}}evaluates all operands
  bool isLater = position.x > 1 && n++ > 1;
#elif defined(ATOMIC)
  // ATOMIC: errors.hlsl:[[@LINE+1]]:{{.*}}error: {{.*}}the destination of an atomic
  InterlockedAdd(n, 1);
#endif
  return n;
}
