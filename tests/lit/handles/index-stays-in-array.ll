; A run-time index into the array of textures does not reach the sampler after it.
; RUN: %opt -passes='gpu-normalize-handles<strict>,verify<gpu-handles>' -S %s | not grep alloca
%dx.types.Handle = type { ptr }
%Set = type { [2 x %dx.types.Handle], %dx.types.Handle }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @use(%dx.types.Handle)
define void @main(i32 %i) {
  %set = alloca %Set
  %a0 = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 0, i1 false)
  %a1 = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 1, i1 false)
  %s = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 3, i32 0, i32 0, i1 false)
  %p0 = getelementptr inbounds %Set, ptr %set, i32 0, i32 0, i32 0
  %p1 = getelementptr inbounds %Set, ptr %set, i32 0, i32 0, i32 1
  %ps = getelementptr inbounds %Set, ptr %set, i32 0, i32 1
  store %dx.types.Handle %a0, ptr %p0
  store %dx.types.Handle %a1, ptr %p1
  store %dx.types.Handle %s, ptr %ps
  %p = getelementptr inbounds %Set, ptr %set, i32 0, i32 0, i32 %i
  %h = load %dx.types.Handle, ptr %p
  call void @use(%dx.types.Handle %h)
  ret void
}
