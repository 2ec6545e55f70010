; Properties of promoted globals and functions.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll

; CHECK: @g = hidden thread_local unnamed_addr global i8 1, section "flags", align 16
; CHECK: define void @f(i8 %b) section "hot"
; CHECK-NEXT: tail call void @sink(i8 %b), !note
@g = hidden thread_local unnamed_addr global i1 true, section "flags", align 16
declare void @sink(i1)
define void @f(i1 %b) section "hot" {
  tail call void @sink(i1 %b), !note !0
  ret void
}
!0 = !{}
