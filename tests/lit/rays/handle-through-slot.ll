; Query handle kept in a plain slot.
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'
; RUN: %opt -passes='gpu-ray-regions<cover=lifetime>,verify<gpu-ray-regions><cover=lifetime>' -S %s \
; RUN:   | FileCheck %s --check-prefix=LIFE --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'

; CHECK: call {{.*}}AllocateRayQuery
; CHECK: call {{.*}}RayQueryCheck
; CHECK: call {{.*}}TraceRayInlineHL
; CHECK: call {{.*}}TraceRaySyncProceedHL
; CHECK: call {{.*}}RayQueryRelease

; LIFE: call {{.*}}RayQueryCheck
; LIFE: call {{.*}}AllocateRayQuery
; LIFE: call {{.*}}TraceRayInlineHL
; LIFE: call {{.*}}TraceRaySyncProceedHL
; LIFE: call {{.*}}RayQueryRelease

declare i32 @llvm.genx.GenISA.AllocateRayQuery(i32, i16)
declare i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32)
declare void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32, ptr addrspace(1), i32, i32, float, float, float, float, float, float, float, float, i32)
define void @f(ptr addrspace(1) %bvh) {
  %slot = alloca i32
  %q = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  store i32 %q, ptr %slot
  %l = load i32, ptr %slot
  call void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32 %l, ptr addrspace(1) %bvh, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 0.0, float 0.0, float 1.0, i32 0)
  %p = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %l)
  ret void
}
