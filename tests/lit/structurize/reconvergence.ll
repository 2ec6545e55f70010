; Without a token, a wave operation on the way out of a loop runs after it. DXIL marks none as convergent.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output \
; RUN:   -pass-remarks-analysis=gpu-structurize %s 2>&1 | FileCheck %s --strict-whitespace

declare i32 @dx.op.waveActiveOp.i32(i32, i32, i8, i8)
declare i1 @test()

; CHECK: remark: {{.*}}this convergent call has no token, so it runs after the loop
; CHECK: {{^}}  loop, merge [[MERGE:%[^,]+]],
; CHECK: {{^}}  selection, merge %done
; CHECK-NEXT: {{^}}    [[MERGE]] (added)
; CHECK-NEXT: {{^}}    %sum
define void @f() {
entry:
  br label %head
head:
  %a = call i1 @test()
  br i1 %a, label %sum, label %latch
sum:
  %total = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 1, i8 0, i8 1)
  br label %done
latch:
  %b = call i1 @test()
  br i1 %b, label %head, label %done
done:
  ret void
}
