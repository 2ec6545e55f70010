; RUN: %opt -passes='gpu-ray-regions<hoist=inner;no-simd32>' -S %s | FileCheck %s --implicit-check-not='call void @gpu.'
; RUN: %opt -passes='gpu-ray-regions<cover=lifetime;barriers=skip;no-divergent>' -S %s \
; RUN:   | FileCheck %s --check-prefix=UNIFORM --implicit-check-not='call void @gpu.'
declare i32 @dx.op.allocateRayQuery(i32, i32)
declare i1 @dx.op.rayQuery_Proceed.i1(i32, i32)
declare void @dx.op.barrier(i32, i32)
declare void @report(i32)

; CHECK-LABEL: @life_in_loop(
; CHECK:      %again = load
; CHECK-NEXT: call void @gpu.rayquery.check(i1 true)
; CHECK:      latch:
; CHECK-NEXT: call void @gpu.rayquery.release(i1 true)
; UNIFORM-LABEL: @life_in_loop(
; UNIFORM:      %slot = alloca
; UNIFORM-NEXT: call void @gpu.rayquery.check(i1 true) [[NOMERGE:#[0-9]+]]
; UNIFORM:      call void @report
; UNIFORM-NEXT: call void @gpu.rayquery.release(i1 true) [[NOMERGE]]
define void @life_in_loop(i1 %c) {
entry:
  %slot = alloca i32
  br label %rays
rays:
  %q = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)
  store i32 %q, ptr %slot
  %again = load i32, ptr %slot
  br label %walk
walk:
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %again)
  br i1 %more, label %walk, label %latch
latch:
  br i1 %c, label %rays, label %done
done:
  %last = load i32, ptr %slot
  call void @report(i32 %last)
  ret void
}

; CHECK-LABEL: @synchronized(
; CHECK:      call void @gpu.rayquery.check
; CHECK:      call void @gpu.rayquery.release
; CHECK-NEXT: @dx.op.barrier
; CHECK-NEXT: call void @gpu.rayquery.check
; CHECK:      call void @gpu.rayquery.release
define void @synchronized(i32 %q) {
  %first = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)
  call void @dx.op.barrier(i32 80, i32 1)
  %second = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)
  ret void
}

; UNIFORM-LABEL: @wide(
; UNIFORM: call void @gpu.rayquery.check
; UNIFORM: call void @gpu.rayquery.release
; UNIFORM: attributes [[NOMERGE]] = { nomerge }
define void @wide(i32 %q) !intel_reqd_sub_group_size !{i32 32} {
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)
  ret void
}

define void @off(i32 %q) "gpu-ray-regions"="off" {
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)
  ret void
}
