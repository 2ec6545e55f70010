; A lane that traps in a helper does not go on in its caller.
; REQUIRES: llvm22
; RUN: %opt -passes=gpu-legalize %s | llc -O0 -filetype=obj -o %t.spv && %validate %t.spv
; RUN: %run-shader %t.spv 0 1 2 3 4 5 6 7 | grep -x '100 101 102 103 104 5 6 7'
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@name = private constant [5 x i8] c"Data\00"

define internal void @require_small(i32 %n) {
entry:
  %bad = icmp ugt i32 %n, 4
  br i1 %bad, label %fail, label %fine
fail:
  call void @llvm.trap()
  unreachable
fine:
  ret void
}

define void @main() "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" {
entry:
  %lane = call i32 @llvm.spv.thread.id.i32(i32 0)
  %data = call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %cell = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %data, i32 %lane)
  %v = load i32, ptr addrspace(11) %cell
  call void @require_small(i32 %v)
  %result = add i32 %v, 100
  store i32 %result, ptr addrspace(11) %cell
  ret void
}
