; Under form=spv, llc skips the pass that would lower lifetime markers, so they go.
; REQUIRES: llvm22
; RUN: %opt -passes='gpu-structurize<form=spv>,verify<gpu-structure><form=spv>' %s -o %t.bc
; RUN: llc -O0 -start-after=spirv-structurizer -filetype=obj %t.bc -o %t.spv && %validate %t.spv
; RUN: %run-shader %t.spv 0 1 2 3 4 5 6 7 | grep -x '40 1 40 3 40 5 40 7'
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@name = private constant [5 x i8] c"Data\00"

define void @main() "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" {
entry:
  %lane = call i32 @llvm.spv.thread.id.i32(i32 0)
  %data = call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %cell = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %data, i32 %lane)
  %v = load i32, ptr addrspace(11) %cell
  %pair = alloca [2 x i32]
  call void @llvm.lifetime.start.p0(ptr %pair)
  %even = getelementptr [2 x i32], ptr %pair, i32 0, i32 0
  %odd = getelementptr [2 x i32], ptr %pair, i32 0, i32 1
  store i32 40, ptr %even
  store i32 %v, ptr %odd
  %index = and i32 %v, 1
  %chosen = getelementptr [2 x i32], ptr %pair, i32 0, i32 %index
  %result = load i32, ptr %chosen
  call void @llvm.lifetime.end.p0(ptr %pair)
  store i32 %result, ptr addrspace(11) %cell
  ret void
}
