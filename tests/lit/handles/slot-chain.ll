; Handle copied from one slot to another.
; RUN: %opt -passes='gpu-normalize-handles,verify<gpu-handles>' -S %s | FileCheck %s

; CHECK-LABEL: define
; CHECK-NOT: alloca
; CHECK: call void @use(%dx.types.Handle %h)
%dx.types.Handle = type { ptr }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)
define void @f() {
  %a = alloca %dx.types.Handle
  %b = alloca %dx.types.Handle
  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  store %dx.types.Handle %h, ptr %a
  %x = load %dx.types.Handle, ptr %a
  store %dx.types.Handle %x, ptr %b
  %y = load %dx.types.Handle, ptr %b
  call void @use(%dx.types.Handle %y)
  ret void
}
