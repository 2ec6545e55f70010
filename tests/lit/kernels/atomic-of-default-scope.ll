; A plain atomicrmw, as C11, Rust and libclc write it, is a valid atomic of the device's scope.
; RUN: llc -load-pass-plugin %plugin -filetype=obj %s -o %t.spv
; RUN: %validate %t.spv
; RUN: %run-shader %t.spv 0 1 2 3 4 5 6 7 | FileCheck %s
; CHECK: 40 1 2 3 4 5 6 7
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@name = private constant [5 x i8] c"data\00"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="8,1,1" {
entry:
  %id = call i32 @llvm.spv.thread.id.i32(i32 0)
  %data = call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %count = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %data, i32 0)
  %old = atomicrmw add ptr addrspace(11) %count, i32 5 monotonic
  ret void
}
