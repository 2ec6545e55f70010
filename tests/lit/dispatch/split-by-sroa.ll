; SROA makes a phi of the pointer inside DXIL's handle.
; RUN: not %opt -passes='sroa,verify<gpu-handles>' -disable-output %s
; RUN: %opt -passes='function(sroa),gpu-dispatch-resources,verify<gpu-handles>' -S %s | FileCheck %s --implicit-check-not=insertvalue
; CHECK: count:
; CHECK: createHandle(i32 57, i8 1, i32 0, i32 %{{.*}}, i1 true)
%dx.types.Handle = type { ptr }

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare i32 @dx.op.bufferUpdateCounter(i32, %dx.types.Handle, i8)

define void @main(i1 %far, i32 %level) {
entry:
  %slot = alloca %dx.types.Handle
  %first = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  store %dx.types.Handle %first, ptr %slot
  br i1 %far, label %other, label %count
other:
  %chosen = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 %level, i1 false)
  store %dx.types.Handle %chosen, ptr %slot
  br label %count
count:
  %buffer = load %dx.types.Handle, ptr %slot
  %old = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %buffer, i8 1)
  ret void
}
