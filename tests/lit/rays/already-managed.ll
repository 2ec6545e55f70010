; Input that already has Check and Release.
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'

; CHECK: call {{.*}}RayQueryCheck
; CHECK: call {{.*}}AllocateRayQuery
; CHECK: call {{.*}}TraceRayInlineHL
; CHECK: call {{.*}}TraceRaySyncProceedHL
; CHECK: call {{.*}}RayQueryRelease

declare i32 @llvm.genx.GenISA.AllocateRayQuery(i32, i16)
declare i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32)
declare void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32, ptr addrspace(1), i32, i32, float, float, float, float, float, float, float, float, i32)
declare void @llvm.genx.GenISA.RayQueryCheck(i1) convergent
declare void @llvm.genx.GenISA.RayQueryRelease(i1) convergent
define void @f(ptr addrspace(1) %bvh) {
  call void @llvm.genx.GenISA.RayQueryCheck(i1 true)
  %q = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  call void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32 %q, ptr addrspace(1) %bvh, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 0.0, float 0.0, float 1.0, i32 0)
  %p = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %q)
  call void @llvm.genx.GenISA.RayQueryRelease(i1 true)
  ret void
}
