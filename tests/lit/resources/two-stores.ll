; Two different stores on two paths.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @k: @use operand 0 = one of %a, %b
; IR: call void @use(ptr addrspace(1) %v)
declare void @use(ptr addrspace(1))
define void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) {
entry:
  %slot = alloca ptr addrspace(1)
  br i1 %c, label %t, label %e
t:
  store ptr addrspace(1) %a, ptr %slot
  br label %j
e:
  store ptr addrspace(1) %b, ptr %slot
  br label %j
j:
  %v = load ptr addrspace(1), ptr %slot
  call void @use(ptr addrspace(1) %v)
  ret void
}
