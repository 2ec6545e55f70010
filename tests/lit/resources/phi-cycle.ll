; Phi that feeds itself.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @k: @use operand 0 = %a
; IR: call void @use(ptr addrspace(1) %a)
declare void @use(ptr addrspace(1))
define void @k(ptr addrspace(1) %a, i1 %c) {
entry:
  br label %loop
loop:
  %v = phi ptr addrspace(1) [ %a, %entry ], [ %v, %loop ]
  call void @use(ptr addrspace(1) %v)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
