; A constant table may have undef for its padding. rustc writes each static with padding so: this is [(u8, u16); 2].
; RUN: llc -load-pass-plugin %plugin -filetype=obj %s -o %t.spv
; RUN: %validate %t.spv
; RUN: %run-shader %t.spv 0 1 2 3 4 5 6 7 | FileCheck %s
; CHECK: 5 9 5 9 5 9 5 9
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@name = private constant [5 x i8] c"data\00"
@table = internal constant <{ [1 x i8], [1 x i8], [3 x i8], [1 x i8], [2 x i8] }>
    <{ [1 x i8] c"\05", [1 x i8] undef, [3 x i8] c"\07\00\09", [1 x i8] undef, [2 x i8] c"\0B\00" }>, align 2

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="8,1,1" {
entry:
  %id = call i32 @llvm.spv.thread.id.i32(i32 0)
  %data = call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %row = and i32 %id, 1
  %offset = mul i32 %row, 4
  %at = getelementptr inbounds i8, ptr @table, i32 %offset
  %byte = load i8, ptr %at
  %wide = zext i8 %byte to i32
  %own = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %data, i32 %id)
  store i32 %wide, ptr addrspace(11) %own
  ret void
}
