; Value loaded through a pointer argument.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @k: @use operand 0 = unknown: it is loaded from memory outside the stack
; IR: call void @use(ptr addrspace(1) %v)
declare void @use(ptr addrspace(1))
define void @k(ptr %p) {
  %v = load ptr addrspace(1), ptr %p
  call void @use(ptr addrspace(1) %v)
  ret void
}
