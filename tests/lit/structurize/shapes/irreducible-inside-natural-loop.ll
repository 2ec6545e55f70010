; A cycle with two entries, inside a loop with one.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()

define void @irreducible_inside_natural_loop() {
entry:
  br label %pre
pre:
  br label %head
head:
  %head.c = call i1 @test()
  br i1 %head.c, label %left, label %right
left:
  %left.c = call i1 @test()
  br i1 %left.c, label %done, label %right
right:
  %right.c = call i1 @test()
  br i1 %right.c, label %left, label %head
done:
  ret void
}

; CHECK:      structure of @irreducible_inside_natural_loop:
; CHECK-NEXT:   %entry
; CHECK-NEXT:   %pre
; CHECK-NEXT:   loop, merge %done, continue %head.latch
; CHECK-NEXT:     %head
; CHECK-NEXT:     loop, merge %head.guard, continue %right.latch
; CHECK-NEXT:       %right.dispatch (added)
; CHECK-NEXT:       selection, merge %left
; CHECK-NEXT:         %right.guard (added)
; CHECK-NEXT:         %right
; CHECK-NEXT:       %left
; CHECK-NEXT:       continue
; CHECK-NEXT:         %right.latch (added)
; CHECK-NEXT:     %head.guard (added)
; CHECK-NEXT:     continue
; CHECK-NEXT:       %head.latch (added)
; CHECK-NEXT:   %done
