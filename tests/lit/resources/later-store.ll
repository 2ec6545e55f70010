; Store that comes after the load.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @k: @use operand 0 = %a
; IR: call void @use(ptr addrspace(1) %a)
declare void @use(ptr addrspace(1))
define void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %a, ptr %slot
  %v = load ptr addrspace(1), ptr %slot
  call void @use(ptr addrspace(1) %v)
  store ptr addrspace(1) %b, ptr %slot
  ret void
}
