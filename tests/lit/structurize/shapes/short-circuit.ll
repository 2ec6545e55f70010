; Blocks shared by two arms (short-circuit shape).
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
  br i1 %c1, label %x, label %y
b:
  call void @mark(i32 2)
  %c2 = call i1 @cond()
  br i1 %c2, label %x, label %y
x:
  call void @mark(i32 3)
  br label %exit
y:
  call void @mark(i32 4)
  br label %exit
exit:
  call void @mark(i32 5)
  ret void
}

; CHECK:      structure of @main:
; CHECK-NEXT:   selection, merge %x.guard
; CHECK-NEXT:     %entry
; CHECK-NEXT:     %a
; CHECK-NEXT:     %b
; CHECK-NEXT:   selection, merge %exit
; CHECK-NEXT:     %x.guard (added)
; CHECK-NEXT:     %x
; CHECK-NEXT:     %y
; CHECK-NEXT:   %exit
