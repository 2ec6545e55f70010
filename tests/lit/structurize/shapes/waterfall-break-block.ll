; With no convergent call in it, the only block on the way out of a loop is its merge.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()

define void @waterfall_break_block() {
entry:
  br label %head
head:
  %head.c = call i1 @test()
  br i1 %head.c, label %wave_use, label %latch
wave_use:
  br label %done
latch:
  br label %head
done:
  ret void
}

; CHECK:      structure of @waterfall_break_block:
; CHECK-NEXT:   %entry
; CHECK-NEXT:   loop, merge %wave_use, continue %latch
; CHECK-NEXT:     %head
; CHECK-NEXT:     continue
; CHECK-NEXT:       %latch
; CHECK-NEXT:   %wave_use
; CHECK-NEXT:   %done
