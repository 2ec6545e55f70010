; The rotated Proceed loop in DXIL form.
; RUN: %opt -passes='gpu-ray-regions,verify<gpu-ray-regions>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @{{.*}}rayquery'

; CHECK: entry:
; CHECK: call {{.*}}dx.op.allocateRayQuery
; CHECK: call {{.*}}gpu.rayquery.check
; CHECK: call {{.*}}dx.op.rayQuery_TraceRayInline
; CHECK: call {{.*}}dx.op.rayQuery_Proceed.i1
; CHECK: pre:
; CHECK: loop:
; CHECK: call {{.*}}dx.op.rayQuery_CommitNonOpaqueTriangleHit
; CHECK: call {{.*}}dx.op.rayQuery_Proceed.i1
; CHECK: done:
; CHECK: call {{.*}}gpu.rayquery.release
; CHECK: exit.marker:
; CHECK: call {{.*}}gpu.rayquery.release
; CHECK: exit:
; CHECK: call {{.*}}dx.op.rayQuery_StateScalar.i32

%dx.types.Handle = type { ptr }
declare i32 @dx.op.allocateRayQuery(i32, i32)
declare void @dx.op.rayQuery_TraceRayInline(i32, i32, %dx.types.Handle, i32, i32, float, float, float, float, float, float, float, float)
declare i1 @dx.op.rayQuery_Proceed.i1(i32, i32)
declare void @dx.op.rayQuery_CommitNonOpaqueTriangleHit(i32, i32)
declare i32 @dx.op.rayQuery_StateScalar.i32(i32, i32)
define i32 @f(%dx.types.Handle %scene) {
entry:
  %q = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)
  call void @dx.op.rayQuery_TraceRayInline(i32 179, i32 %q, %dx.types.Handle %scene, i32 0, i32 255, float 0.0, float 0.0, float 0.0, float 0.0, float 1.0, float 0.0, float 0.0, float 8.0)
  %p0 = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)
  br i1 %p0, label %pre, label %exit
pre:
  br label %loop
loop:
  call void @dx.op.rayQuery_CommitNonOpaqueTriangleHit(i32 182, i32 %q)
  %p1 = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %q)
  br i1 %p1, label %loop, label %done
done:
  br label %exit
exit:
  %s = call i32 @dx.op.rayQuery_StateScalar.i32(i32 184, i32 %q)
  ret i32 %s
}
