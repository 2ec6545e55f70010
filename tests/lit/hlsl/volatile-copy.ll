; A struct of a read-only buffer is read where it lies, unless its copy is volatile.
; REQUIRES: llvm22
; RUN: %opt -passes='gpu-repair-hlsl<stage=optimized>' -S %s | grep 'call void @llvm.memcpy'
; RUN: sed 's/i1 true/i1 false/' %s | %opt -passes='gpu-repair-hlsl<stage=optimized>' -S | not grep 'call void @llvm.memcpy'
target triple = "spirv1.6-unknown-vulkan1.3-compute"

%Pair = type { i32, i32 }

define i32 @main(target("spirv.VulkanBuffer", [0 x %Pair], 12, 0) %pairs) "hlsl.shader"="compute" {
  %slot = alloca %Pair
  %pair = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x %Pair], 12, 0) %pairs, i32 0)
  call void @llvm.memcpy.p0.p11.i32(ptr %slot, ptr addrspace(11) %pair, i32 8, i1 true)
  %first = load i32, ptr %slot
  ret i32 %first
}
