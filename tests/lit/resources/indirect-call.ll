; Slot handed to an indirect call.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @k: @use operand 0 = unknown: its slot is passed to an indirect call
; IR: call void @use(ptr addrspace(1) %v)
declare void @use(ptr addrspace(1))
define void @k(ptr addrspace(1) %a, ptr %fp) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %a, ptr %slot
  call void %fp(ptr %slot)
  %v = load ptr addrspace(1), ptr %slot
  call void @use(ptr addrspace(1) %v)
  ret void
}
