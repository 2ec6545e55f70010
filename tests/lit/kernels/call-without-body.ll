; A call of a function that has no body is an error, as docs/vulkan.md says.
; RUN: not llc -load-pass-plugin %plugin -filetype=obj %s -o %t.spv 2>&1 | FileCheck %s
; CHECK: it calls 'out_of_bounds', which has no body
target triple = "spirv1.6-unknown-vulkan1.3-compute"

declare void @out_of_bounds(i32)

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="8,1,1" {
  %id = call i32 @llvm.spv.thread.id.i32(i32 0)
  call void @out_of_bounds(i32 %id)
  ret void
}
