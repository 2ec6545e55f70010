; Declarations whose signature the target fixes.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll

; CHECK: declare void @dx.op.discard(i32, i1)
; CHECK: declare i32 @intel_sub_group_ballot(i1)
declare void @dx.op.discard(i32, i1)
declare i32 @intel_sub_group_ballot(i1)
define i32 @f(i32 %x) {
  %c = icmp eq i32 %x, 0
  call void @dx.op.discard(i32 82, i1 %c)
  %m = call i32 @intel_sub_group_ballot(i1 %c)
  ret i32 %m
}
