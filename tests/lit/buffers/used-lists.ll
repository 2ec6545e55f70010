; A constant buffer's handle leaves the lists that keep globals alive. The other entries stay.
; REQUIRES: llvm22
; RUN: %opt -passes=gpu-pack-buffers -S %s | FileCheck %s --implicit-check-not=@Frame.cb
; RUN: sed 's/llvm.compiler.used/llvm.used/' %s | %opt -passes=gpu-pack-buffers -S | FileCheck %s --implicit-check-not=@Frame.cb
; CHECK: @llvm.{{.*}}used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@Frame.cb = internal global target("spirv.VulkanBuffer", <{ float }>, 2, 0) poison
@scale = external hidden addrspace(12) global float
@kept = internal global i32 0
@llvm.compiler.used = appending global [2 x ptr] [ptr @Frame.cb, ptr @kept], section "llvm.metadata"

define void @main() "hlsl.shader"="compute" {
  ret void
}

!hlsl.cbs = !{!0}
!0 = !{ptr @Frame.cb, ptr addrspace(12) @scale}
