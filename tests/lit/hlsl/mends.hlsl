// REQUIRES: llvm22, clang
// RUN: %hlsl %s -Fo %t.spv && %validate %t.spv && spirv-dis %t.spv | FileCheck %s --implicit-check-not=Linkage --implicit-check-not=gpu.
// RUN: %hlsl -fspv-target-env=vulkan1.2 %s -Fo %t.spv && spirv-val --target-env vulkan1.2 %t.spv
// The text is that of the mended binary.
// RUN: %hlsl %s -Fc %t.txt && grep -q OpArrayLength %t.txt && spirv-as --target-env vulkan1.3 %t.txt -o - | %validate -

// CHECK-DAG: OpCapability StorageImageExtendedFormats
// CHECK-DAG: OpCapability RuntimeDescriptorArray
// CHECK-DAG: OpCapability StorageTexelBufferArrayNonUniformIndexing
// CHECK-DAG: BuiltIn SubgroupSize
// CHECK-DAG: OpDecorate %{{[0-9]+}} NonUniform
// CHECK: OpTypeRuntimeArray %spirv_Image
// CHECK: OpArrayLength
// CHECK: OpControlBarrier %uint_2 %uint_2 %uint_264
RWStructuredBuffer<uint> Data : register(u0);
RWBuffer<uint2> Pairs[] : register(u1);

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint count, stride, sum = WaveGetLaneCount();
  Data.GetDimensions(count, stride);
  for (uint k = 0; k < count; k++)
    sum += Pairs[NonUniformResourceIndex(i)][sum].y;
  GroupMemoryBarrierWithGroupSync();
  Data[i] = sum;
}
