; Phi of two loads of one slot.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @k: @use operand 0 = %a
; IR: call void @use(ptr addrspace(1) %a)
declare void @use(ptr addrspace(1))
define void @k(ptr addrspace(1) %a, i1 %c) {
entry:
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %a, ptr %slot
  br i1 %c, label %t, label %e
t:
  %x = load ptr addrspace(1), ptr %slot
  br label %j
e:
  %y = load ptr addrspace(1), ptr %slot
  br label %j
j:
  %v = phi ptr addrspace(1) [ %x, %t ], [ %y, %e ]
  call void @use(ptr addrspace(1) %v)
  ret void
}
