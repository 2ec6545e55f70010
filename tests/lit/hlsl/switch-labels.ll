; The back end loses a label that equals the length of an array in a buffer.
; REQUIRES: llvm22
; RUN: llc -load-pass-plugin %plugin -filetype=obj %s -o - | %validate -
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@name = private constant [2 x i8] c"C\00"
@out = hidden addrspace(3) global i32 undef

define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {
  %buffer = call target("spirv.VulkanBuffer", <{ [7 x <4 x i32>] }>, 2, 0) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %i = call i32 @llvm.spv.thread.id(i32 0)
  switch i32 %i, label %done [ i32 7, label %seven
                               i32 9, label %nine ]
seven:
  store i32 1, ptr addrspace(3) @out
  br label %done
nine:
  store i32 %i, ptr addrspace(3) @out
  br label %done
done:
  ret void
}
