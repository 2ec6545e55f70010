; A barrier that both arms reach before the loop decides whether to go on.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()
declare void @_Z7barrierj(i32) convergent

define void @barrier_in_latch() {
entry:
  br label %head
head:
  %head.c = call i1 @test()
  br i1 %head.c, label %compare, label %barrier
compare:
  %compare.c = call i1 @test()
  br i1 %compare.c, label %update, label %barrier
update:
  br label %barrier
barrier:
  call void @_Z7barrierj(i32 1)
  %barrier.c = call i1 @test()
  br i1 %barrier.c, label %head, label %after
after:
  %after.c = call i1 @test()
  br i1 %after.c, label %write, label %done
write:
  br label %done
done:
  ret void
}

; CHECK:      structure of @barrier_in_latch:
; CHECK-NEXT:   %entry
; CHECK-NEXT:   loop, merge %after, continue %head.latch
; CHECK-NEXT:     %head
; CHECK-NEXT:     selection, merge %barrier
; CHECK-NEXT:       %head.body (added)
; CHECK-NEXT:       %compare
; CHECK-NEXT:       %update
; CHECK-NEXT:     %barrier
; CHECK-NEXT:     continue
; CHECK-NEXT:       %head.latch (added)
; CHECK-NEXT:   selection, merge %done
; CHECK-NEXT:     %after
; CHECK-NEXT:     %write
; CHECK-NEXT:   %done
