; The entry branches to two blocks of one cycle.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()

define void @branch_to_two_cycle_entries() {
entry:
  %entry.c = call i1 @test()
  br i1 %entry.c, label %b, label %a
a:
  %a.c = call i1 @test()
  br i1 %a.c, label %c, label %done
b:
  br label %a
c:
  %c.c = call i1 @test()
  br i1 %c.c, label %b, label %a
done:
  ret void
}

; CHECK:      structure of @branch_to_two_cycle_entries:
; CHECK-NEXT:   %entry
; CHECK-NEXT:   loop, merge %done, continue %a.latch
; CHECK-NEXT:     %a.dispatch (added)
; CHECK-NEXT:     selection, merge %b.guard
; CHECK-NEXT:       %a.guard (added)
; CHECK-NEXT:       loop, merge %a.merge, continue %c
; CHECK-NEXT:         %a
; CHECK-NEXT:         continue
; CHECK-NEXT:           %c
; CHECK-NEXT:       %a.merge (added)
; CHECK-NEXT:     %b.guard (added)
; CHECK-NEXT:     %b
; CHECK-NEXT:     continue
; CHECK-NEXT:       %a.latch (added)
; CHECK-NEXT:   %done
