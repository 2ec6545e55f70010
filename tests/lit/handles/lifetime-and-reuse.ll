; Slot with lifetime markers, reused for two handles.
; RUN: %opt -passes='gpu-normalize-handles,verify<gpu-handles>' -S %s | FileCheck %s

; CHECK-LABEL: define
; CHECK-NOT: %slot
; CHECK: call void @use(%dx.types.Handle %a)
; CHECK-NOT: %slot
; CHECK: call void @use(%dx.types.Handle %b)
%dx.types.Handle = type { ptr }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)
declare void @llvm.lifetime.start.p0(i64, ptr)
define void @f() {
  %slot = alloca %dx.types.Handle
  call void @llvm.lifetime.start.p0(i64 -1, ptr %slot)
  %a = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  store %dx.types.Handle %a, ptr %slot
  %x = load %dx.types.Handle, ptr %slot
  call void @use(%dx.types.Handle %x)
  %b = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 1, i32 0, i1 false)
  store %dx.types.Handle %b, ptr %slot
  %y = load %dx.types.Handle, ptr %slot
  call void @use(%dx.types.Handle %y)
  ret void
}
