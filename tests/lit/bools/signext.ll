; signext on a bool parameter.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll

; CHECK: call void @ext(i8 signext -1)
declare void @ext(i1 signext)
define void @f() {
  call void @ext(i1 signext true)
  ret void
}
