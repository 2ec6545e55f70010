; Load of another type; volatile load.
; RUN: %opt -passes='gpu-normalize-handles,verify<gpu-handles>' -S %s | FileCheck %s

; CHECK-LABEL: define
; CHECK: %p = load ptr, ptr %slot
; CHECK: %l = load volatile %dx.types.Handle, ptr %slot
; CHECK-NEXT: call void @use(%dx.types.Handle %l)
%dx.types.Handle = type { ptr }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)
define ptr @f() {
  %slot = alloca %dx.types.Handle
  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  store %dx.types.Handle %h, ptr %slot
  %p = load ptr, ptr %slot
  ret ptr %p
}
define void @g() {
  %slot = alloca %dx.types.Handle
  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  store %dx.types.Handle %h, ptr %slot
  %l = load volatile %dx.types.Handle, ptr %slot
  call void @use(%dx.types.Handle %l)
  ret void
}
