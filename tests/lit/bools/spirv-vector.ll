; SPIR-V has no cast of bools to bits, so vectors are packed with shifts.
; REQUIRES: llvm22
; RUN: for pass in gpu-promote-bools gpu-legalize; do %opt -passes=$pass %s | llc -O0 -filetype=obj | spirv-val - || exit 1; done
target triple = "spirv64-unknown-unknown"

define spir_kernel void @mask(ptr addrspace(1) %out, <8 x i32> %values) {
entry:
  %slot = alloca <8 x i1>
  %negative = icmp slt <8 x i32> %values, zeroinitializer
  store <8 x i1> %negative, ptr %slot
  %again = load <8 x i1>, ptr %slot
  %kept = select <8 x i1> %again, <8 x i32> zeroinitializer, <8 x i32> %values
  store <8 x i32> %kept, ptr addrspace(1) %out
  ret void
}
