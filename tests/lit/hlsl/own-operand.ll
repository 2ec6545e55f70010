; In a dead block an instruction can be its own operand. Each walk back along a chain ends all the same.
; REQUIRES: llvm22
; RUN: timeout 10 %opt -passes='gpu-repair-hlsl<stage=emitted>' -disable-output %s
; RUN: timeout 10 %opt -passes='gpu-prepare-back-end' -disable-output %s
target triple = "spirv1.6-unknown-vulkan1.3-compute"

define void @main(ptr %to, i32 %i) "hlsl.shader"="compute" {
  ret void

dead:
  %shuffled = shufflevector <2 x i32> %shuffled, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %bools = trunc <2 x i32> %shuffled to <2 x i1>
  %inserted = insertelement <2 x i32> %inserted, i32 0, i32 0
  store <2 x i32> %inserted, ptr %to
  %pushed = getelementptr i32, ptr addrspace(13) %pushed, i32 %i
  %word = load i32, ptr addrspace(13) %pushed
  ret void
}
