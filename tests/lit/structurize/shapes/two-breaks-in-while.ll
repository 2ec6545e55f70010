; Each break has code of its own, which stays in the loop.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()

define void @two_breaks_in_while() {
entry:
  br label %head
head:
  %head.c = call i1 @test()
  br i1 %head.c, label %test_a, label %done
test_a:
  %test_a.c = call i1 @test()
  br i1 %test_a.c, label %break_a, label %test_b
break_a:
  br label %done
test_b:
  %test_b.c = call i1 @test()
  br i1 %test_b.c, label %break_b, label %latch
break_b:
  br label %done
latch:
  br label %head
done:
  ret void
}

; CHECK:      structure of @two_breaks_in_while:
; CHECK-NEXT:   %entry
; CHECK-NEXT:   loop, merge %done, continue %latch
; CHECK-NEXT:     %head
; CHECK-NEXT:     selection, merge %test_b
; CHECK-NEXT:       %test_a
; CHECK-NEXT:       %break_a
; CHECK-NEXT:     %test_b
; CHECK-NEXT:     %break_b
; CHECK-NEXT:     continue
; CHECK-NEXT:       %latch
; CHECK-NEXT:   %done
