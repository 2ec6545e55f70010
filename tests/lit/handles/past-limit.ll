; A slot of over 1,024 handles stays with a remark, and the checker sees it.
; RUN: not %opt -passes='gpu-normalize-handles,verify<gpu-handles>' -pass-remarks-missed=gpu -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='gpu-dispatch-resources,verify<gpu-handles>' -S %s | not grep alloca
; CHECK: remark: {{.*}}too many handles
; CHECK: error: {{.*}}is a stack slot of handles
%dx.types.Handle = type { ptr }

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)

define void @main() {
  %slot = alloca [1025 x %dx.types.Handle]
  %made = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  store %dx.types.Handle %made, ptr %slot
  %loaded = load %dx.types.Handle, ptr %slot
  call void @use(%dx.types.Handle %loaded)
  ret void
}
