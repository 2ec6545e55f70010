; One block would be the merge of the inner loop and the continue target of the outer one.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()

define void @inner_merge_is_outer_continue() {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %inner.c = call i1 @test()
  br i1 %inner.c, label %inner, label %latch
latch:
  %latch.c = call i1 @test()
  br i1 %latch.c, label %outer, label %done
done:
  ret void
}

; CHECK:      structure of @inner_merge_is_outer_continue:
; CHECK-NEXT:   %entry
; CHECK-NEXT:   loop, merge %done, continue %latch
; CHECK-NEXT:     %outer
; CHECK-NEXT:     loop, merge %inner.merge, continue %inner
; CHECK-NEXT:       %inner
; CHECK-NEXT:     %inner.merge (added)
; CHECK-NEXT:     continue
; CHECK-NEXT:       %latch
; CHECK-NEXT:   %done
