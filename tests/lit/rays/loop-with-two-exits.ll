; Query in the body of a loop with two exits.
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'
; RUN: %opt -passes='gpu-ray-regions<hoist=inner>,verify<gpu-ray-regions><hoist=inner>' -S %s \
; RUN:   | FileCheck %s --check-prefix=INNER --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'

; CHECK: entry:
; CHECK: call {{.*}}RayQueryCheck
; CHECK: head:
; CHECK: body:
; CHECK: call {{.*}}AllocateRayQuery
; CHECK: call {{.*}}TraceRayInlineHL
; CHECK: call {{.*}}TraceRaySyncProceedHL
; CHECK: exit:
; CHECK: call {{.*}}RayQueryRelease

; INNER: entry:
; INNER: head:
; INNER: body:
; INNER: call {{.*}}AllocateRayQuery
; INNER: call {{.*}}RayQueryCheck
; INNER: call {{.*}}TraceRayInlineHL
; INNER: call {{.*}}TraceRaySyncProceedHL
; INNER: call {{.*}}RayQueryRelease
; INNER: exit:

declare i32 @llvm.genx.GenISA.AllocateRayQuery(i32, i16)
declare i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32)
declare void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32, ptr addrspace(1), i32, i32, float, float, float, float, float, float, float, float, i32)
define void @f(ptr addrspace(1) %bvh, i1 %c, i1 %d) {
entry:
  br label %head
head:
  br i1 %c, label %body, label %exit
body:
  %q = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  call void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32 %q, ptr addrspace(1) %bvh, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 0.0, float 0.0, float 1.0, i32 0)
  %p = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %q)
  br i1 %d, label %exit, label %head
exit:
  ret void
}
