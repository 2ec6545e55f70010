; Loop with two entries.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @cond()
declare void @mark(i32) convergent
define void @main() convergent {
entry:
  call void @mark(i32 0)
  %c0 = call i1 @cond()
  br i1 %c0, label %a, label %b
a:
  call void @mark(i32 1)
  %c1 = call i1 @cond()
  br i1 %c1, label %b, label %exit
b:
  call void @mark(i32 2)
  %c2 = call i1 @cond()
  br i1 %c2, label %a, label %exit
exit:
  call void @mark(i32 3)
  ret void
}

; CHECK:      structure of @main:
; CHECK-NEXT:   %entry
; CHECK-NEXT:   loop, merge %exit, continue %b.latch
; CHECK-NEXT:     %b.dispatch (added)
; CHECK-NEXT:     selection, merge %a
; CHECK-NEXT:       %b.guard (added)
; CHECK-NEXT:       %b
; CHECK-NEXT:     %a
; CHECK-NEXT:     continue
; CHECK-NEXT:       %b.latch (added)
; CHECK-NEXT:   %exit
