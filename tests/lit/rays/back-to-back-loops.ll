; Exit block of one Proceed loop is the preheader of the next.
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'

; CHECK: entry:
; CHECK: call {{.*}}AllocateRayQuery
; CHECK: call {{.*}}RayQueryCheck
; CHECK: call {{.*}}TraceRayInlineHL
; CHECK: l1:
; CHECK: call {{.*}}TraceRaySyncProceedHL
; CHECK: mid:
; CHECK: call {{.*}}AllocateRayQuery
; CHECK: call {{.*}}TraceRayInlineHL
; CHECK: l2:
; CHECK: call {{.*}}TraceRaySyncProceedHL
; CHECK: exit:
; CHECK: call {{.*}}RayQueryRelease

declare i32 @llvm.genx.GenISA.AllocateRayQuery(i32, i16)
declare i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32)
declare void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32, ptr addrspace(1), i32, i32, float, float, float, float, float, float, float, float, i32)
define void @f(ptr addrspace(1) %bvh) {
entry:
  %a = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  call void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32 %a, ptr addrspace(1) %bvh, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 0.0, float 0.0, float 1.0, i32 0)
  br label %l1
l1:
  %p = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %a)
  br i1 %p, label %l1, label %mid
mid:
  %b = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  call void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32 %b, ptr addrspace(1) %bvh, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 0.0, float 0.0, float 1.0, i32 0)
  br label %l2
l2:
  %r = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %b)
  br i1 %r, label %l2, label %exit
exit:
  ret void
}
