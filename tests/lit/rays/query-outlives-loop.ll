; Query made in a loop and read after it.
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'
; RUN: %opt -passes='gpu-ray-regions<hoist=inner>,verify<gpu-ray-regions><hoist=inner>' -S %s \
; RUN:   | FileCheck %s --check-prefix=INNER --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'

; CHECK: entry:
; CHECK: call {{.*}}RayQueryCheck
; CHECK: head:
; CHECK: call {{.*}}AllocateRayQuery
; CHECK: call {{.*}}TraceRayInlineHL
; CHECK: call {{.*}}TraceRaySyncProceedHL
; CHECK: exit:
; CHECK: call {{.*}}RayQueryRelease
; CHECK: call {{.*}}TraceRayInlineCommittedStatus

; INNER: entry:
; INNER: call {{.*}}RayQueryCheck
; INNER: head:
; INNER: call {{.*}}AllocateRayQuery
; INNER: call {{.*}}TraceRayInlineHL
; INNER: call {{.*}}TraceRaySyncProceedHL
; INNER: exit:
; INNER: call {{.*}}RayQueryRelease
; INNER: call {{.*}}TraceRayInlineCommittedStatus

declare i32 @llvm.genx.GenISA.AllocateRayQuery(i32, i16)
declare i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32)
declare i32 @llvm.genx.GenISA.TraceRayInlineCommittedStatus(i32)
declare void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32, ptr addrspace(1), i32, i32, float, float, float, float, float, float, float, float, i32)
define void @f(ptr addrspace(1) %bvh, i1 %c) {
entry:
  br label %head
head:
  %q = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  call void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32 %q, ptr addrspace(1) %bvh, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 0.0, float 0.0, float 1.0, i32 0)
  %p = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %q)
  br i1 %c, label %head, label %exit
exit:
  %s = call i32 @llvm.genx.GenISA.TraceRayInlineCommittedStatus(i32 %q)
  ret void
}
