; Each lane counts up from its number in steps of 3, and keeps 100 times its last count below 11.
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@name = private constant [2 x i8] c"b\00"

define void @main() "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" {
entry:
  %lane = call i32 @llvm.spv.thread.id(i32 0)
  %buffer = call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %own = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %buffer, i32 %lane)
  %start = load i32, ptr addrspace(11) %own
  br label %header
header:
  %count = phi i32 [ %start, %entry ], [ %next, %latch ]
  %result = mul i32 %count, 100
  %next = add i32 %count, 3
  br label %test
test:
  %done = icmp ugt i32 %next, 10
  br i1 %done, label %exit, label %latch
latch:
  br label %header
exit:
  store i32 %result, ptr addrspace(11) %own
  ret void
}
