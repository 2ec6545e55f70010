; One ROV store before a loop and one inside it.
; RUN: %opt -passes='gpu-interlock,verify<gpu-interlock>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @gpu.interlock'

; CHECK: entry:
; CHECK: first:
; CHECK: call {{.*}}gpu.interlock.begin
; CHECK: call {{.*}}dx.op.bufferStore.i32
; CHECK: head:
; CHECK: call {{.*}}dx.op.bufferStore.i32
; CHECK: call {{.*}}cond
; CHECK: done:
; CHECK: call {{.*}}gpu.interlock.end
; CHECK: tail:

declare i1 @cond()
%dx.types.Handle = type { ptr }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8)
define void @main() {
entry:
  %h = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %rov = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %h, %dx.types.ResourceProperties { i32 12299, i32 0 })
  br label %first
first:
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %rov, i32 0, i32 undef, i32 1, i32 undef, i32 undef, i32 undef, i8 1)
  br label %head
head:
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %rov, i32 0, i32 undef, i32 1, i32 undef, i32 undef, i32 undef, i8 1)
  %c0 = call i1 @cond()
  br i1 %c0, label %head, label %done
done:
  br label %tail
tail:
  ret void
}
