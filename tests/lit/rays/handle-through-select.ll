; Query handle chosen by select.
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'
; RUN: %opt -passes='gpu-ray-regions<cover=lifetime>,verify<gpu-ray-regions><cover=lifetime>' -S %s \
; RUN:   | FileCheck %s --check-prefix=LIFE --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'

; CHECK: call {{.*}}AllocateRayQuery
; CHECK: call {{.*}}AllocateRayQuery
; CHECK: call {{.*}}RayQueryCheck
; CHECK: call {{.*}}TraceRayInlineHL
; CHECK: call {{.*}}TraceRaySyncProceedHL
; CHECK: call {{.*}}RayQueryRelease

; LIFE: call {{.*}}RayQueryCheck
; LIFE: call {{.*}}AllocateRayQuery
; LIFE: call {{.*}}AllocateRayQuery
; LIFE: call {{.*}}TraceRayInlineHL
; LIFE: call {{.*}}TraceRaySyncProceedHL
; LIFE: call {{.*}}RayQueryRelease

declare i32 @llvm.genx.GenISA.AllocateRayQuery(i32, i16)
declare i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32)
declare void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32, ptr addrspace(1), i32, i32, float, float, float, float, float, float, float, float, i32)
define void @f(ptr addrspace(1) %bvh, i1 %c) {
  %a = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  %b = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  %q = select i1 %c, i32 %a, i32 %b
  call void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32 %q, ptr addrspace(1) %bvh, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 0.0, float 0.0, float 1.0, i32 0)
  %p = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %q)
  ret void
}
