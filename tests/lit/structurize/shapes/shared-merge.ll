; One loop breaks into a second loop; both end at one block.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @cond()
declare void @mark(i32) convergent
define void @main() convergent {
entry:
  call void @mark(i32 0)
  %c0 = call i1 @cond()
  br i1 %c0, label %b1, label %b4
b1:
  call void @mark(i32 1)
  %c1 = call i1 @cond()
  br i1 %c1, label %b2, label %b4
b2:
  call void @mark(i32 2)
  %c2 = call i1 @cond()
  br i1 %c2, label %b3, label %b5
b3:
  call void @mark(i32 3)
  %c3 = call i1 @cond()
  br i1 %c3, label %b5, label %b1
b4:
  call void @mark(i32 4)
  %c4 = call i1 @cond()
  br i1 %c4, label %b5, label %b4
b5:
  call void @mark(i32 5)
  ret void
}

; CHECK:      structure of @main:
; CHECK-NEXT:   selection, merge %b4.guard
; CHECK-NEXT:     %entry
; CHECK-NEXT:     loop, merge %b1.merge, continue %b3
; CHECK-NEXT:       %b1
; CHECK-NEXT:       %b2
; CHECK-NEXT:       continue
; CHECK-NEXT:         %b3
; CHECK-NEXT:     %b1.merge (added)
; CHECK-NEXT:   selection, merge %b5
; CHECK-NEXT:     %b4.guard (added)
; CHECK-NEXT:     loop, merge %b4.merge, continue %b4
; CHECK-NEXT:       %b4
; CHECK-NEXT:     %b4.merge (added)
; CHECK-NEXT:   %b5
