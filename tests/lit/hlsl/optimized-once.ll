; A helper that `@llvm.used` keeps is no sign that the module is still as clang emitted it. The repairs for such
; modules would change what this optimized code computes.
; REQUIRES: llvm22
; RUN: %opt -passes=verify -S %s -o %t.before
; RUN: %opt -passes=gpu-repair-hlsl -S %s | diff %t.before -
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@llvm.used = appending global [1 x ptr] [ptr @helper], section "llvm.metadata"
@values = hidden addrspace(3) global <2 x i32> undef

define void @helper() alwaysinline {
  ret void
}

define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {
  %given = load <2 x i32>, ptr addrspace(3) @values
  %is.positive = icmp sgt <2 x i32> %given, zeroinitializer
  %mask = sext <2 x i1> %is.positive to <2 x i32>
  store <2 x i32> %mask, ptr addrspace(3) @values
  ret void
}
