; Shader model 6.6 handle.
; RUN: %opt -passes='gpu-normalize-handles,verify<gpu-handles>' -S %s | FileCheck %s

; CHECK-LABEL: define
; CHECK-NOT: %slot
; CHECK: call void @use(%dx.types.Handle %a)
%dx.types.Handle = type { ptr }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
define void @f() {
  %slot = alloca %dx.types.Handle
  %h = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %a = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %h, %dx.types.ResourceProperties { i32 4107, i32 0 })
  store %dx.types.Handle %a, ptr %slot
  %l = load %dx.types.Handle, ptr %slot
  call void @use(%dx.types.Handle %l)
  ret void
}
