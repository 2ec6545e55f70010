; Slot that is loaded but never stored.
; RUN: %opt -passes='gpu-normalize-handles,verify<gpu-handles>' -S %s | FileCheck %s

; CHECK-LABEL: define
; CHECK: %slot = alloca i32
; CHECK-NEXT: %v = load i32, ptr %slot
%dx.types.Handle = type { ptr }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)
define i32 @f() {
  %slot = alloca i32
  %v = load i32, ptr %slot
  ret i32 %v
}
