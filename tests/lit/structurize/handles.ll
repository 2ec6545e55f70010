; A handle and a logical pointer that no longer dominate their use are made again, from a carried index.
; REQUIRES: llvm22
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>' -S %s | FileCheck %s --implicit-check-not='phi ptr' \
; RUN:   --implicit-check-not='phi target'
target triple = "spirv1.6-unknown-vulkan1.3-compute"

declare void @wave() convergent

; CHECK:      [[INDEX:%[^ ]+]] = phi i32 {{.*}}[ %index, %body ]
; CHECK:      found:
; CHECK-NEXT:   [[BUFFER:%[^ ]+]] = call {{.*}}handlefrombinding
; CHECK-NEXT:   [[PLACE:%[^ ]+]] = call {{.*}}getpointer{{.*}} [[BUFFER]], i32 [[INDEX]])
; CHECK-NEXT:   call void @wave()
; CHECK-NEXT:   store i32 1, ptr addrspace(11) [[PLACE]]
define void @f(i1 %a, i1 %b) {
entry:
  br label %head
head:
  br i1 %a, label %body, label %other
body:
  %index = call i32 @llvm.spv.thread.id(i32 0)
  %buffer = call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %place = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %buffer, i32 %index)
  br i1 %b, label %found, label %head
found:
  call void @wave()
  store i32 1, ptr addrspace(11) %place
  ret void
other:
  call void @wave()
  ret void
}
