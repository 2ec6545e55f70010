; Barrier under a condition inside the region.
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'
; RUN: %opt -passes='gpu-ray-regions<no-divergent>,verify<gpu-ray-regions><no-divergent>' -S %s \
; RUN:   | FileCheck %s --check-prefix=UNIFORM --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'

; CHECK: entry:
; CHECK: call {{.*}}AllocateRayQuery
; CHECK: call {{.*}}RayQueryCheck
; CHECK: call {{.*}}TraceRayInlineHL
; CHECK: sync:
; CHECK: call {{.*}}RayQueryRelease
; CHECK: call {{.*}}threadgroupbarrier
; CHECK: call {{.*}}RayQueryCheck
; CHECK: go:
; CHECK: call {{.*}}TraceRaySyncProceedHL
; CHECK: call {{.*}}RayQueryRelease

; UNIFORM: entry:
; UNIFORM: call {{.*}}AllocateRayQuery
; UNIFORM: call {{.*}}RayQueryCheck
; UNIFORM: call {{.*}}TraceRayInlineHL
; UNIFORM: sync:
; UNIFORM: call {{.*}}RayQueryRelease
; UNIFORM: call {{.*}}threadgroupbarrier
; UNIFORM: call {{.*}}RayQueryCheck
; UNIFORM: go:
; UNIFORM: call {{.*}}TraceRaySyncProceedHL
; UNIFORM: call {{.*}}RayQueryRelease

declare i32 @llvm.genx.GenISA.AllocateRayQuery(i32, i16)
declare i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32)
declare void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32, ptr addrspace(1), i32, i32, float, float, float, float, float, float, float, float, i32)
declare void @llvm.genx.GenISA.threadgroupbarrier() convergent
define void @f(ptr addrspace(1) %bvh, i1 %c) {
entry:
  %q = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  call void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32 %q, ptr addrspace(1) %bvh, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 0.0, float 0.0, float 1.0, i32 0)
  br i1 %c, label %sync, label %go
sync:
  call void @llvm.genx.GenISA.threadgroupbarrier()
  br label %go
go:
  %p = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %q)
  ret void
}
