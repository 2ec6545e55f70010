; The result of an invoke is converted on its edge, and debug info follows the promoted values.
; RUN: %opt -enable-debugify -passes='gpu-promote-bools,verify<gpu-bools>' -S %s | FileCheck %s
; RUN: %opt -passes='gpu-promote-bools<linkage=internal>' -S %s | FileCheck %s --check-prefix=KEPT
; KEPT: %v = invoke i1 @test()
; KEPT: [[WIDE:%.*]] = zext i1 %v to i8
; KEPT: phi i8 {{.*}}[ [[WIDE]], %result ]
declare signext i1 @test()
declare i32 @personality(...)

; CHECK: %v = invoke i8 @test()
; CHECK: [[CLEAN:%.*]] = and i8 %v, 1
; CHECK: %r = phi i8 {{.*}}[ [[CLEAN]], %result ]
define i1 @f() personality ptr @personality {
entry:
  %v = invoke i1 @test() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i1 } cleanup
  %flag = extractvalue { ptr, i1 } %caught, 1
  br label %done
done:
  %r = phi i1 [ %v, %entry ], [ %flag, %pad ]
  ret i1 %r
}
