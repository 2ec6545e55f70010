; Each entry point accesses a plain resource, then one that must count as ordered, then a plain one again.
; RUN: %opt -passes='gpu-interlock,verify<gpu-interlock>' -S %s | FileCheck %s --implicit-check-not='call void @gpu.'
%dx.types.Handle = type { ptr }
%Bind = type { i32, i32, i32, i8 }
@rov = external constant %dx.types.Handle

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %Bind, i32, i1)
declare %dx.types.Handle @dx.op.createHandleForLib.dx.types.Handle(i32, %dx.types.Handle)
declare i32 @dx.op.bufferUpdateCounter(i32, %dx.types.Handle, i8)
declare i32 @dx.op.getDimensions(i32, %dx.types.Handle, i32)

; CHECK-LABEL: @by_range(
; CHECK:      %size =
; CHECK-NEXT: call void @gpu.interlock.begin()
; CHECK-NEXT: %ordered =
; CHECK-NEXT: call void @gpu.interlock.end()
define void @by_range() {
  %plain = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %rov = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 1, i32 5, i1 false)
  %before = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %plain, i8 1)
  %size = call i32 @dx.op.getDimensions(i32 72, %dx.types.Handle %rov, i32 0)
  %ordered = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %rov, i8 1)
  %after = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %plain, i8 1)
  ret void
}

define internal i32 @count(%dx.types.Handle %any) {
  %slot = alloca %dx.types.Handle
  store %dx.types.Handle %any, ptr %slot
  %h = load %dx.types.Handle, ptr %slot
  %old = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %h, i8 1)
  ret i32 %old
}

; CHECK-LABEL: @through_a_helper(
; CHECK:      %before =
; CHECK-NEXT: call void @gpu.interlock.begin()
; CHECK-NEXT: %first =
; CHECK-NEXT: %second =
; CHECK-NEXT: call void @gpu.interlock.end()
define void @through_a_helper() {
  %plain = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %Bind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %rov = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %Bind { i32 5, i32 5, i32 2, i8 1 }, i32 5, i1 false)
  %before = call i32 @count(%dx.types.Handle %plain)
  %first = call i32 @count(%dx.types.Handle %rov)
  %second = call i32 @count(%dx.types.Handle %rov)
  %after = call i32 @count(%dx.types.Handle %plain)
  ret void
}

; CHECK-LABEL: @library_and_unknown(
; CHECK:      call void @gpu.interlock.begin()
; CHECK-NEXT: %ordered =
; CHECK-NEXT: %perhaps =
; CHECK-NEXT: call void @gpu.interlock.end()
define void @library_and_unknown(%dx.types.Handle %unknown) {
  %global = load %dx.types.Handle, ptr @rov
  %rov = call %dx.types.Handle @dx.op.createHandleForLib.dx.types.Handle(i32 160, %dx.types.Handle %global)
  %ordered = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %rov, i8 1)
  %perhaps = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %unknown, i8 1)
  ret void
}

; A new block on the way into the loop is later than any that the input has.
; CHECK-LABEL: @two_ways_in(
; CHECK:      loop.marker:
; CHECK-NEXT: call void @gpu.interlock.begin()
; CHECK:      return:
; CHECK-NEXT: %result = phi i32 {{.*}}[ 2, %two ]
; CHECK-NEXT: call void @gpu.interlock.end()
define i32 @two_ways_in(i1 %c, i32 %n, %dx.types.Handle %unknown) {
entry:
  br i1 %c, label %detour, label %loop
detour:
  br label %loop
loop:
  %old = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %unknown, i8 1)
  switch i32 %old, label %loop [ i32 1, label %one i32 2, label %two i32 3, label %never ]
one:
  ret i32 1
two:
  ret i32 2
never:
  unreachable
}

!dx.resources = !{!0}
!0 = !{null, !{!1, !2}, null, null}
!1 = !{i32 0, ptr undef, !"Plain", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!2 = !{i32 1, ptr @rov, !"Ordered", i32 2, i32 5, i32 1, i32 11, i1 false, i1 false, i1 true, null}
