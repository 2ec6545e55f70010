; A handle that is made in a loop stands in only for this iteration's, and not for the last one's.
; RUN: %opt -passes='gpu-resolve-resources<callee=use>' -S %s | FileCheck %s
%dx.types.Handle = type { ptr }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)
declare i32 @next()

; CHECK: call void @use(%dx.types.Handle %before)
; CHECK: call void @use(%dx.types.Handle %h)
define void @f() {
entry:
  %slot = alloca %dx.types.Handle
  br label %loop
loop:
  %i = call i32 @next()
  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 %i, i1 false)
  %before = load %dx.types.Handle, ptr %slot
  call void @use(%dx.types.Handle %before)
  store %dx.types.Handle %h, ptr %slot
  %after = load %dx.types.Handle, ptr %slot
  call void @use(%dx.types.Handle %after)
  br label %loop
}
