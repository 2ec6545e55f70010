; A complex number that two branches make can go through a phi, for OpenCL as for Vulkan.
; RUN: %opt -passes=gpu-legalize %s | llc -O0 -filetype=obj -o %t.spv
; RUN: spirv-val %t.spv
target triple = "spirv64-unknown-unknown"

define spir_kernel void @root(ptr addrspace(1) %out, float %x) {
entry:
  %negative = fcmp olt float %x, 0.0
  br i1 %negative, label %imaginary, label %real
imaginary:
  %up = insertvalue [2 x float] zeroinitializer, float %x, 1
  br label %join
real:
  %along = insertvalue [2 x float] zeroinitializer, float %x, 0
  br label %join
join:
  %z = phi [2 x float] [ %up, %imaginary ], [ %along, %real ]
  store [2 x float] %z, ptr addrspace(1) %out
  ret void
}
