; Bool global without an initializer.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll

; CHECK: @flag = external global i8
; CHECK: %v = load i8, ptr @flag
; CHECK-NEXT: ret i8 %v
@flag = external global i1
define i1 @f() {
  %v = load i1, ptr @flag
  ret i1 %v
}
