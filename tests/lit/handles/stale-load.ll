; Load before the store, inside a loop.
; RUN: %opt -passes='gpu-normalize-handles,verify<gpu-handles>' -S %s | FileCheck %s

; CHECK-LABEL: define
; CHECK-NOT: alloca
; CHECK: [[OLD:%[^ ]+]] = phi i32 [ undef, %entry ], [ %i, %latch ]
; CHECK: %prev = call {{.*}}(i32 57, i8 1, i32 0, i32 [[OLD]], i1 true)
; CHECK-NEXT: call void @use(%dx.types.Handle %prev)
%dx.types.Handle = type { ptr }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)
define void @f(i32 %n) {
entry:
  %slot = alloca %dx.types.Handle
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 %i, i1 false)
  %first = icmp eq i32 %i, 0
  br i1 %first, label %latch, label %old
old:
  %prev = load %dx.types.Handle, ptr %slot
  call void @use(%dx.types.Handle %prev)
  br label %latch
latch:
  store %dx.types.Handle %h, ptr %slot
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
