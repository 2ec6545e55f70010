; Rotated Proceed loop, the usual optimised shape.
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'
; RUN: %opt -passes='gpu-ray-regions<no-divergent>,verify<gpu-ray-regions><no-divergent>' -S %s \
; RUN:   | FileCheck %s --check-prefix=UNIFORM --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'

; CHECK: entry:
; CHECK: call {{.*}}AllocateRayQuery
; CHECK: call {{.*}}RayQueryCheck
; CHECK: call {{.*}}TraceRayInlineHL
; CHECK: call {{.*}}TraceRaySyncProceedHL
; CHECK: pre:
; CHECK: loop:
; CHECK: call {{.*}}TraceRaySyncProceedHL
; CHECK: done:
; CHECK: call {{.*}}RayQueryRelease
; CHECK: exit.marker:
; CHECK: call {{.*}}RayQueryRelease
; CHECK: exit:
; CHECK: call {{.*}}TraceRayInlineCommittedStatus

; UNIFORM: entry:
; UNIFORM: call {{.*}}AllocateRayQuery
; UNIFORM: call {{.*}}RayQueryCheck
; UNIFORM: call {{.*}}TraceRayInlineHL
; UNIFORM: call {{.*}}TraceRaySyncProceedHL
; UNIFORM: pre:
; UNIFORM: loop:
; UNIFORM: call {{.*}}TraceRaySyncProceedHL
; UNIFORM: done:
; UNIFORM: exit:
; UNIFORM: call {{.*}}RayQueryRelease
; UNIFORM: call {{.*}}TraceRayInlineCommittedStatus

declare i32 @llvm.genx.GenISA.AllocateRayQuery(i32, i16)
declare i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32)
declare i32 @llvm.genx.GenISA.TraceRayInlineCommittedStatus(i32)
declare void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32, ptr addrspace(1), i32, i32, float, float, float, float, float, float, float, float, i32)
define i32 @f(ptr addrspace(1) %bvh) {
entry:
  %q = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  call void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32 %q, ptr addrspace(1) %bvh, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 0.0, float 0.0, float 1.0, i32 0)
  %p0 = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %q)
  br i1 %p0, label %pre, label %exit
pre:
  br label %loop
loop:
  %p1 = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %q)
  br i1 %p1, label %loop, label %done
done:
  br label %exit
exit:
  %s = call i32 @llvm.genx.GenISA.TraceRayInlineCommittedStatus(i32 %q)
  ret i32 %s
}
