; Byte-offset address (the form LLVM 19 and later prefer).
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @k: @use operand 0 = %b
; IR: call void @use(ptr addrspace(1) %b)
declare void @use(ptr addrspace(1))
define void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %s = alloca { ptr addrspace(1), ptr addrspace(1) }
  store ptr addrspace(1) %a, ptr %s
  %p = getelementptr i8, ptr %s, i64 8
  store ptr addrspace(1) %b, ptr %p
  %v = load ptr addrspace(1), ptr %p
  call void @use(ptr addrspace(1) %v)
  ret void
}
