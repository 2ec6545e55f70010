; The smallest irreducible loop with bodies.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()

define void @two_entry_loop() {
entry:
  %entry.c = call i1 @test()
  br i1 %entry.c, label %a, label %b
a:
  %a.c = call i1 @test()
  br i1 %a.c, label %done, label %a_body
a_body:
  br label %b
b:
  %b.c = call i1 @test()
  br i1 %b.c, label %done, label %b_body
b_body:
  br label %a
done:
  ret void
}

; CHECK:      structure of @two_entry_loop:
; CHECK-NEXT:   %entry
; CHECK-NEXT:   loop, merge %done, continue %b.latch
; CHECK-NEXT:     %b.dispatch (added)
; CHECK-NEXT:     selection, merge %a
; CHECK-NEXT:       %b.guard (added)
; CHECK-NEXT:       %b
; CHECK-NEXT:       %b_body
; CHECK-NEXT:     %a
; CHECK-NEXT:     %a_body
; CHECK-NEXT:     continue
; CHECK-NEXT:       %b.latch (added)
; CHECK-NEXT:   %done
