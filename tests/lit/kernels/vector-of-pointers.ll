; A struct of pointers that SROA copies as a vector becomes its lanes: SPIR-V has no vector of pointers.
; RUN: %opt -passes=gpu-legalize %s | llc -O0 -filetype=obj -o %t.spv
; RUN: spirv-val %t.spv
target triple = "spirv64-unknown-unknown"

define spir_kernel void @hand_over(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %state = load <2 x ptr addrspace(1)>, ptr addrspace(1) %from, align 8
  store <2 x ptr addrspace(1)> %state, ptr addrspace(1) %to, align 8
  ret void
}
