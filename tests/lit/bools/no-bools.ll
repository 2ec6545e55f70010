; Comparison used only by a branch.
; RUN: %opt -passes='function(require<domtree>),gpu-promote-bools' -debug-pass-manager -S %s 2>&1 | FileCheck %s

; CHECK-NOT: Invalidating
; CHECK: %c = icmp eq i32 %a, 0
; CHECK-NEXT: br i1 %c
define i32 @f(i32 %a) {
entry:
  %c = icmp eq i32 %a, 0
  br i1 %c, label %t, label %e
t:
  ret i32 1
e:
  ret i32 2
}
