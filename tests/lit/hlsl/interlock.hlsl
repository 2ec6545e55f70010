// Points on one pixel append their digits to a number, which comes out right only in their order.
// REQUIRES: llvm22, clang
// RUN: spirv-as --target-env vulkan1.3 %S/Inputs/points.spvasm -o %t.vertex
// RUN: for level in -Od -O3; do %hlsl -T ps_6_5 $level %s -Fo %t.spv && %validate %t.spv && \
// RUN:   spirv-dis %t.spv | FileCheck %s --implicit-check-not=Coherent --implicit-check-not=Linkage && \
// RUN:   %run-shader %t.spv --vertex %t.vertex --groups 7 9 0 --storage 1 3 | grep -x '912456 5' || exit 1; done
// RUN: not %hlsl -T ps_6_5 -fspv-extension=SPV_KHR_maximal_reconvergence %s -Fo %t.spv 2>&1 | FileCheck %s --check-prefix=FORBIDDEN
// FORBIDDEN: error: gpu-legalize: a rasterizer-ordered resource needs the interlock; allow SPV_EXT_fragment_shader_interlock

// CHECK: OpCapability FragmentShaderPixelInterlockEXT
// CHECK: OpExtension "SPV_EXT_fragment_shader_interlock"
// CHECK: OpExecutionMode %main PixelInterlockOrderedEXT
// CHECK: OpDecorate %{{.*}} Flat
// CHECK: OpDecorate %Layers Coherent
// CHECK: OpBeginInvocationInterlockEXT
// CHECK: OpStore
// CHECK: OpEndInvocationInterlockEXT
RasterizerOrderedStructuredBuffer<uint> Layers : register(u0);
RWStructuredBuffer<uint> Skipped : register(u1);

void append(RasterizerOrderedStructuredBuffer<uint> layers, uint digit) {
  layers[0] = layers[0] * 10 + digit;
  layers[1]++;
}

float4 main(uint number : NUMBER) : SV_Target {
  if (number == 0)
    return 0;
  if (number != Skipped[0])
    append(Layers, number);
  return 1;
}
