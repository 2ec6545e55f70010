; A counter of one of two buffers, as `(opaque ? Solid : Glass).IncrementCounter()`.
%dx.types.Handle = type { ptr }

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare i32 @dx.op.bufferUpdateCounter(i32, %dx.types.Handle, i8)

define i32 @enqueue(i1 %opaque) {
entry:
  %solid = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %glass = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 1, i32 1, i1 false)
  %queue = select i1 %opaque, %dx.types.Handle %solid, %dx.types.Handle %glass
  %place = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %queue, i8 1)
  ret i32 %place
}
