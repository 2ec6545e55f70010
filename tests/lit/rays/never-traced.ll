; A Proceed gets a warning if no path has traced its query.
; RUN: %opt -passes=gpu-ray-regions -disable-output %s 2>&1 | FileCheck %s --implicit-check-not=warning
declare i32 @dx.op.allocateRayQuery(i32, i32)
declare void @dx.op.rayQuery_TraceRayInline(i32, i32)
declare i1 @dx.op.rayQuery_Proceed.i1(i32, i32)
declare void @aim(ptr)

; CHECK: warning: {{.*}} function another_is_traced {{.*}}no path has traced
define void @another_is_traced() {
  %slot = alloca i32
  %aimed = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)
  %fresh = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)
  store i32 %fresh, ptr %slot
  call void @dx.op.rayQuery_TraceRayInline(i32 179, i32 %aimed)
  %query = load i32, ptr %slot
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %query)
  ret void
}

; CHECK: warning: {{.*}} function traced_too_late {{.*}}no path has traced
define void @traced_too_late() {
  br label %again
again:
  %query = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %query)
  call void @dx.op.rayQuery_TraceRayInline(i32 179, i32 %query)
  br i1 %more, label %again, label %done
done:
  ret void
}

define void @traced_on_one_path(i1 %aims) {
  %query = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)
  br i1 %aims, label %aim, label %walk
aim:
  call void @dx.op.rayQuery_TraceRayInline(i32 179, i32 %query)
  br label %walk
walk:
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %query)
  ret void
}

define void @traced_elsewhere(i32 %given) {
  %slot = alloca i32
  %query = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)
  store i32 %query, ptr %slot
  call void @aim(ptr %slot)
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %query)
  %other = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %given)
  ret void
}
