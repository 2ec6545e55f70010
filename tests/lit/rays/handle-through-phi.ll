; Query handle merged by a phi that is not the last phi.
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'
; RUN: %opt -passes='gpu-ray-regions<cover=lifetime>,verify<gpu-ray-regions><cover=lifetime>' -S %s \
; RUN:   | FileCheck %s --check-prefix=LIFE --implicit-check-not='call void @{{.*}}{{RayQuery(Check|Release)}}'

; CHECK: entry:
; CHECK: t:
; CHECK: call {{.*}}AllocateRayQuery
; CHECK: e:
; CHECK: call {{.*}}AllocateRayQuery
; CHECK: j:
; CHECK: call {{.*}}RayQueryCheck
; CHECK: call {{.*}}TraceRayInlineHL
; CHECK: call {{.*}}TraceRaySyncProceedHL
; CHECK: call {{.*}}RayQueryRelease

; LIFE: entry:
; LIFE: t:
; LIFE: call {{.*}}RayQueryCheck
; LIFE: call {{.*}}AllocateRayQuery
; LIFE: e:
; LIFE: call {{.*}}RayQueryCheck
; LIFE: call {{.*}}AllocateRayQuery
; LIFE: j:
; LIFE: call {{.*}}TraceRayInlineHL
; LIFE: call {{.*}}TraceRaySyncProceedHL
; LIFE: call {{.*}}RayQueryRelease

declare i32 @llvm.genx.GenISA.AllocateRayQuery(i32, i16)
declare i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32)
declare void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32, ptr addrspace(1), i32, i32, float, float, float, float, float, float, float, float, i32)
define i32 @f(ptr addrspace(1) %bvh, i1 %c) {
entry:
  br i1 %c, label %t, label %e
t:
  %a = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  br label %j
e:
  %b = call i32 @llvm.genx.GenISA.AllocateRayQuery(i32 0, i16 0)
  br label %j
j:
  %q = phi i32 [ %a, %t ], [ %b, %e ]
  %n = phi i32 [ 1, %t ], [ 2, %e ]
  call void @llvm.genx.GenISA.TraceRayInlineHL.p1(i32 %q, ptr addrspace(1) %bvh, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 0.0, float 0.0, float 1.0, i32 0)
  %p = call i1 @llvm.genx.GenISA.TraceRaySyncProceedHL(i32 %q)
  ret i32 %n
}
