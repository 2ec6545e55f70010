; No block post-dominates the diamond, since nothing returns.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i1 @test()

define void @diamond_then_endless_loop() {
entry:
  %entry.c = call i1 @test()
  br i1 %entry.c, label %yes, label %no
yes:
  br label %join
no:
  br label %join
join:
  br label %spin
spin:
  br label %spin
}

; CHECK:      structure of @diamond_then_endless_loop:
; CHECK-NEXT:   selection, merge %join
; CHECK-NEXT:     %entry
; CHECK-NEXT:     %yes
; CHECK-NEXT:     %no
; CHECK-NEXT:   %join
; CHECK-NEXT:   loop, merge %spin.merge, continue %spin
; CHECK-NEXT:     %spin
; CHECK-NEXT:   %spin.merge (added)
