; Arithmetic with a constant.
; RUN: %opt -passes='print<gpu-resources><callee=use>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use>,verify<gpu-resources><callee=use>' -S %s \
; RUN:   | FileCheck %s --check-prefix=IR

; CHECK: @k: @use operand 0 = i32 21
; IR: call void @use(i32 21)
declare void @use(i32)
define void @k() {
  %slot = alloca i32
  store i32 16, ptr %slot
  %l = load i32, ptr %slot
  %v = or i32 %l, 5
  call void @use(i32 %v)
  ret void
}
