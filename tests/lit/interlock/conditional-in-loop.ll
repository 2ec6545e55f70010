; Conditional ROV store in a loop with two exits.
; RUN: %opt -passes='gpu-interlock,verify<gpu-interlock>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call void @gpu.interlock'

; CHECK: entry:
; CHECK: call {{.*}}gpu.interlock.begin
; CHECK: head:
; CHECK: call {{.*}}cond
; CHECK: body:
; CHECK: call {{.*}}dx.op.bufferStore.i32
; CHECK: call {{.*}}cond
; CHECK: latch:
; CHECK: x1:
; CHECK: x2:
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
  br label %head
head:
  %c0 = call i1 @cond()
  br i1 %c0, label %body, label %x1
body:
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %rov, i32 0, i32 undef, i32 1, i32 undef, i32 undef, i32 undef, i8 1)
  %c1 = call i1 @cond()
  br i1 %c1, label %latch, label %x2
latch:
  br label %head
x1:
  br label %done
x2:
  br label %done
done:
  br label %tail
tail:
  ret void
}
