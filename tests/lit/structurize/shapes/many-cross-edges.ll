; Loops and switches whose edges cross in many ways.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()
declare i32 @pick()

define void @many_cross_edges() {
b0:
  br label %b1
b1:
  %b1.c = call i1 @test()
  br i1 %b1.c, label %b2, label %b3
b2:
  br label %b5
b3:
  %b3.c = call i1 @test()
  br i1 %b3.c, label %b1, label %b4
b4:
  %b4.n = call i32 @pick()
  switch i32 %b4.n, label %b16 [ i32 0, label %b26 i32 1, label %b22 i32 2, label %b19 ]
b5:
  %b5.n = call i32 @pick()
  switch i32 %b5.n, label %b9 [ i32 0, label %b11 i32 1, label %b10 ]
b6:
  %b6.c = call i1 @test()
  br i1 %b6.c, label %b7, label %b5
b7:
  %b7.c = call i1 @test()
  br i1 %b7.c, label %b13, label %b14
b8:
  %b8.c = call i1 @test()
  br i1 %b8.c, label %b6, label %b12
b9:
  br label %b8
b10:
  br label %b3
b11:
  %b11.c = call i1 @test()
  br i1 %b11.c, label %b14, label %b7
b12:
  br label %b6
b13:
  br label %b3
b14:
  br label %b13
b15:
  ret void
b16:
  %b16.c = call i1 @test()
  br i1 %b16.c, label %b17, label %b18
b17:
  ret void
b18:
  br label %b15
b19:
  %b19.c = call i1 @test()
  br i1 %b19.c, label %b21, label %b20
b20:
  ret void
b21:
  br label %b20
b22:
  %b22.c = call i1 @test()
  br i1 %b22.c, label %b25, label %b24
b23:
  br label %b15
b24:
  br label %b23
b25:
  br label %b23
b26:
  %b26.c = call i1 @test()
  br i1 %b26.c, label %b27, label %b28
b27:
  %b27.c = call i1 @test()
  br i1 %b27.c, label %b15, label %b17
b28:
  br label %b27
}

; CHECK:      structure of @many_cross_edges:
; CHECK-NEXT:   %b0
; CHECK-NEXT:   loop, merge %b4, continue %b3
; CHECK-NEXT:     %b1
; CHECK-NEXT:     %b2
; CHECK-NEXT:     loop, merge %b10.guard, continue %b5.latch
; CHECK-NEXT:       %b5
; CHECK-NEXT:       switch, merge %b7.guard
; CHECK-NEXT:         %b5.body (added)
; CHECK-NEXT:         default
; CHECK-NEXT:           %b9
; CHECK-NEXT:           selection, merge %b6
; CHECK-NEXT:             %b8
; CHECK-NEXT:             %b12
; CHECK-NEXT:           %b6
; CHECK-NEXT:         case
; CHECK-NEXT:           %b11
; CHECK-NEXT:         case
; CHECK-NEXT:           %b10.case (added)
; CHECK-NEXT:       selection, merge %b14.guard
; CHECK-NEXT:         %b7.guard (added)
; CHECK-NEXT:         %b7
; CHECK-NEXT:       selection, merge %b13
; CHECK-NEXT:         %b14.guard (added)
; CHECK-NEXT:         %b14
; CHECK-NEXT:       %b13
; CHECK-NEXT:       continue
; CHECK-NEXT:         %b5.latch (added)
; CHECK-NEXT:     %b10.guard (added)
; CHECK-NEXT:     %b10
; CHECK-NEXT:     continue
; CHECK-NEXT:       %b3
; CHECK-NEXT:   switch, merge %b17.guard
; CHECK-NEXT:     %b4
; CHECK-NEXT:     default
; CHECK-NEXT:       %b16
; CHECK-NEXT:       %b18
; CHECK-NEXT:     case
; CHECK-NEXT:       selection, merge %b27
; CHECK-NEXT:         %b26
; CHECK-NEXT:         %b28
; CHECK-NEXT:       %b27
; CHECK-NEXT:     case
; CHECK-NEXT:       selection, merge %b23
; CHECK-NEXT:         %b22
; CHECK-NEXT:         %b25
; CHECK-NEXT:         %b24
; CHECK-NEXT:       %b23
; CHECK-NEXT:     case
; CHECK-NEXT:       selection, merge %b20
; CHECK-NEXT:         %b19
; CHECK-NEXT:         %b21
; CHECK-NEXT:       %b20
; CHECK-NEXT:   selection, merge %b15
; CHECK-NEXT:     %b17.guard (added)
; CHECK-NEXT:     %b17
; CHECK-NEXT:   %b15
