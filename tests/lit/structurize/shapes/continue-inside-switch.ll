; One case continues the loop, and the others meet first.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()
declare i32 @pick()

define void @continue_inside_switch() {
entry:
  br label %head
head:
  %head.c = call i1 @test()
  br i1 %head.c, label %choose, label %done
choose:
  %choose.n = call i32 @pick()
  switch i32 %choose.n, label %other [ i32 0, label %skip i32 1, label %one ]
skip:
  br label %latch
one:
  br label %tail
other:
  br label %tail
tail:
  br label %latch
latch:
  br label %head
done:
  ret void
}

; CHECK:      structure of @continue_inside_switch:
; CHECK-NEXT:   %entry
; CHECK-NEXT:   loop, merge %done, continue %latch
; CHECK-NEXT:     %head
; CHECK-NEXT:     switch, merge %tail
; CHECK-NEXT:       %choose
; CHECK-NEXT:       default
; CHECK-NEXT:         %other
; CHECK-NEXT:       case
; CHECK-NEXT:         %skip
; CHECK-NEXT:       case
; CHECK-NEXT:         %one
; CHECK-NEXT:     %tail
; CHECK-NEXT:     continue
; CHECK-NEXT:       %latch
; CHECK-NEXT:   %done
