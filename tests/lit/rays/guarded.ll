; Markers with a guard value, as IGC's own pass leaves them, stay. Those that leave a call uncovered do not.
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s | FileCheck %s --implicit-check-not='call void @gpu.'
declare i1 @dx.op.rayQuery_Proceed.i1(i32, i32)
declare void @gpu.rayquery.check(i1)
declare void @gpu.rayquery.release(i1)

; CHECK: call void @gpu.rayquery.check(i1 true)
; CHECK: call void @gpu.rayquery.release(i1 %held)
define void @guarded(i32 %q, i1 %c) {
entry:
  br i1 %c, label %walk, label %done
walk:
  call void @gpu.rayquery.check(i1 true)
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)
  br label %done
done:
  %held = phi i1 [ false, %entry ], [ true, %walk ]
  call void @gpu.rayquery.release(i1 %held)
  ret void
}

; CHECK-LABEL: @partly(
; CHECK-NEXT: call void @gpu.rayquery.check(i1 true)
; CHECK-NEXT: %first
; CHECK-NEXT: %second
; CHECK-NEXT: call void @gpu.rayquery.release(i1 true)
define void @partly(i32 %q) {
  call void @gpu.rayquery.check(i1 true)
  %first = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)
  call void @gpu.rayquery.release(i1 true)
  %second = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)
  ret void
}
