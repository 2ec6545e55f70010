; Slot that is not at the head of the entry block.
; RUN: %opt -passes='gpu-normalize-handles,verify<gpu-handles>' -S %s | FileCheck %s

; CHECK-LABEL: define
; CHECK-NOT: %slot
; CHECK: call void @use(%dx.types.Handle %h)
%dx.types.Handle = type { ptr }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)
define void @f() {
  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %slot = alloca %dx.types.Handle
  store %dx.types.Handle %h, ptr %slot
  %l = load %dx.types.Handle, ptr %slot
  call void @use(%dx.types.Handle %l)
  ret void
}
