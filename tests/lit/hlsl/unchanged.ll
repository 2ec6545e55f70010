; An answer that finds nothing to do preserves all analyses: at a safe divisor, at an initializer without an undefined
; member, and at an index into the push constants that all lanes share.
; REQUIRES: llvm22
; RUN: keeps() { %opt -passes="function(require<domtree>),$1" -debug-pass-manager -disable-output %s 2>&1 | not grep Invalidating; }
; RUN: keeps 'gpu-repair-hlsl<stage=inlined>'
; RUN: keeps gpu-prepare-back-end
target datalayout = "e-p:32:32"
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@table = internal addrspace(10) constant { i32, float } { i32 1, float 2.0 }
@pushed = external addrspace(13) global [4 x i32]

define i32 @main() "hlsl.shader"="compute" {
  %group = call i32 @llvm.spv.group.id.i32(i32 0)
  %third = udiv i32 %group, 3
  %place = getelementptr [4 x i32], ptr addrspace(13) @pushed, i32 0, i32 %third
  %word = load i32, ptr addrspace(13) %place
  ret i32 %word
}
