; Two cases of a switch reach each other.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()
declare i32 @pick()

define void @switch_into_irreducible_cycle() {
entry:
  %entry.n = call i32 @pick()
  switch i32 %entry.n, label %done [ i32 0, label %a i32 1, label %b ]
a:
  %a.c = call i1 @test()
  br i1 %a.c, label %b, label %done
b:
  %b.c = call i1 @test()
  br i1 %b.c, label %a, label %done
done:
  ret void
}

; CHECK:      structure of @switch_into_irreducible_cycle:
; CHECK-NEXT:   switch, merge %b.guard
; CHECK-NEXT:     %entry
; CHECK-NEXT:   selection, merge %done
; CHECK-NEXT:     %b.guard (added)
; CHECK-NEXT:     loop, merge %b.merge, continue %b.latch
; CHECK-NEXT:       %b.dispatch (added)
; CHECK-NEXT:       selection, merge %a
; CHECK-NEXT:         %b.guard1 (added)
; CHECK-NEXT:         %b
; CHECK-NEXT:       %a
; CHECK-NEXT:       continue
; CHECK-NEXT:         %b.latch (added)
; CHECK-NEXT:     %b.merge (added)
; CHECK-NEXT:   %done
