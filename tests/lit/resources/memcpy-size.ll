; Memcpy that does not cover the loaded bytes.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @k: @use operand 0 = %b
; IR: call void @use(ptr addrspace(1) %b)
declare void @use(ptr addrspace(1))
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @k(ptr %src, ptr addrspace(1) %b) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %b, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %src, i64 0, i1 false)
  %v = load ptr addrspace(1), ptr %slot
  call void @use(ptr addrspace(1) %v)
  ret void
}
