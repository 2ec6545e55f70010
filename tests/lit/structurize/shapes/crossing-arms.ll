; Two arms cross, and one is a loop with two exits.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()

define void @crossing_arms() {
b0:
  %b0.c = call i1 @test()
  br i1 %b0.c, label %b1, label %b2
b1:
  %b1.c = call i1 @test()
  br i1 %b1.c, label %b6, label %b5
b2:
  br label %b3
b3:
  %b3.c = call i1 @test()
  br i1 %b3.c, label %b4, label %b1
b4:
  %b4.c = call i1 @test()
  br i1 %b4.c, label %b3, label %b7
b5:
  %b5.c = call i1 @test()
  br i1 %b5.c, label %b7, label %b8
b6:
  br label %b5
b7:
  ret void
b8:
  br label %b7
}

; CHECK:      structure of @crossing_arms:
; CHECK-NEXT:   selection, merge %b1.guard
; CHECK-NEXT:     %b0
; CHECK-NEXT:     %b2
; CHECK-NEXT:     loop, merge %b3.merge, continue %b4
; CHECK-NEXT:       %b3
; CHECK-NEXT:       continue
; CHECK-NEXT:         %b4
; CHECK-NEXT:     %b3.merge (added)
; CHECK-NEXT:   selection, merge %b7
; CHECK-NEXT:     %b1.guard (added)
; CHECK-NEXT:     selection, merge %b5
; CHECK-NEXT:       %b1
; CHECK-NEXT:       %b6
; CHECK-NEXT:     %b5
; CHECK-NEXT:     %b8
; CHECK-NEXT:   %b7
