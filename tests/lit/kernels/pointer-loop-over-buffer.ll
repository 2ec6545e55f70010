; for (p = data + 2 + id; p != data + 8; p++) sum += *p; works on a buffer, as it does on a variable.
; RUN: llc -load-pass-plugin %plugin -filetype=obj %s -o %t.spv
; RUN: %validate %t.spv
; RUN: %run-shader %t.spv 0 1 2 3 4 5 6 7 | FileCheck %s
; CHECK: 27 25 2 3 4 5 6 7
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@name = private constant [5 x i8] c"data\00"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="2,1,1" {
entry:
  %id = call i32 @llvm.spv.thread.id.i32(i32 0)
  %data = call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %start = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %data, i32 0)
  %skip = add i32 %id, 2
  %first = getelementptr inbounds i32, ptr addrspace(11) %start, i32 %skip
  %end = getelementptr inbounds i32, ptr addrspace(11) %start, i32 8
  br label %loop
loop:
  %p = phi ptr addrspace(11) [ %first, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %word = load i32, ptr addrspace(11) %p
  %more = add i32 %sum, %word
  %next = getelementptr inbounds i32, ptr addrspace(11) %p, i32 1
  %is_last = icmp eq ptr addrspace(11) %next, %end
  br i1 %is_last, label %done, label %loop
done:
  %own = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %data, i32 %id)
  store i32 %more, ptr addrspace(11) %own
  ret void
}
