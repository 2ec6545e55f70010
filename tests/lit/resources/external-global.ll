; Global without an initializer.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @k: @use operand 0 = unknown: it is loaded from @smp, which is not a known constant
; IR: call void @use(i32 %v)
@smp = external addrspace(2) constant i32
declare void @use(i32)
define void @k() {
  %v = load i32, ptr addrspace(2) @smp
  call void @use(i32 %v)
  ret void
}
