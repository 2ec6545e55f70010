; Two loops in a row; the second breaks twice to a block the entry also reaches.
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
  br i1 %c1, label %b2, label %b1
b2:
  call void @mark(i32 2)
  %c2 = call i1 @cond()
  br i1 %c2, label %b3, label %b4
b3:
  call void @mark(i32 3)
  %c3 = call i1 @cond()
  br i1 %c3, label %b4, label %b5
b4:
  call void @mark(i32 4)
  br label %b6
b5:
  call void @mark(i32 5)
  %c4 = call i1 @cond()
  br i1 %c4, label %b6, label %b2
b6:
  call void @mark(i32 6)
  ret void
}

; CHECK:      structure of @main:
; CHECK-NEXT:   selection, merge %b4.guard
; CHECK-NEXT:     %entry
; CHECK-NEXT:     loop, merge %b2, continue %b1
; CHECK-NEXT:       %b1
; CHECK-NEXT:     loop, merge %b2.merge, continue %b5
; CHECK-NEXT:       %b2
; CHECK-NEXT:       %b3
; CHECK-NEXT:       continue
; CHECK-NEXT:         %b5
; CHECK-NEXT:     %b2.merge (added)
; CHECK-NEXT:   selection, merge %b6
; CHECK-NEXT:     %b4.guard (added)
; CHECK-NEXT:     %b4
; CHECK-NEXT:   %b6
