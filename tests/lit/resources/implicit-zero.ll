; Store through an all-zero GEP, load without one.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @k: @use operand 0 = %a
; IR: call void @use(ptr addrspace(1) %a)
declare void @use(ptr addrspace(1))
define void @k(ptr addrspace(1) %a) {
  %s = alloca { ptr addrspace(1), i32 }
  %p = getelementptr { ptr addrspace(1), i32 }, ptr %s, i32 0, i32 0
  store ptr addrspace(1) %a, ptr %p
  %v = load ptr addrspace(1), ptr %s
  call void @use(ptr addrspace(1) %v)
  ret void
}
