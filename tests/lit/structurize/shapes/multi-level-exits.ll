; Edges that leave several constructs at once.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()
declare i32 @pick()

define void @multi_level_exits() {
b0:
  br label %b1
b1:
  br label %b2
b2:
  %b2.c = call i1 @test()
  br i1 %b2.c, label %b4, label %b3
b3:
  %b3.n = call i32 @pick()
  switch i32 %b3.n, label %b6 [ i32 0, label %b9 i32 1, label %b8 i32 2, label %b7 ]
b4:
  br label %b1
b5:
  ret void
b6:
  br label %b5
b7:
  br label %b6
b8:
  br label %b7
b9:
  ret void
}

; CHECK:      structure of @multi_level_exits:
; CHECK-NEXT:   %b0
; CHECK-NEXT:   loop, merge %b3, continue %b4
; CHECK-NEXT:     %b1
; CHECK-NEXT:     %b2
; CHECK-NEXT:     continue
; CHECK-NEXT:       %b4
; CHECK-NEXT:   switch, merge %b6
; CHECK-NEXT:     %b3
; CHECK-NEXT:     case
; CHECK-NEXT:       %b9
; CHECK-NEXT:     case
; CHECK-NEXT:       %b8
; CHECK-NEXT:     case
; CHECK-NEXT:       %b7
; CHECK-NEXT:   %b6
; CHECK-NEXT:   %b5
