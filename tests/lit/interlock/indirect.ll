; Unknown code may access whatever it is handed. A shader in @llvm.used is still without a caller.
; RUN: %opt -passes='gpu-interlock,verify<gpu-interlock>' -S %s | FileCheck %s
%dx.types.Handle = type { ptr }
@llvm.used = appending global [1 x ptr] [ptr @in_struct], section "llvm.metadata"
declare void @takes_struct({ %dx.types.Handle })
declare void @takes_pointer(ptr)
declare void @dx.op.bufferUpdateCounter(i32, %dx.types.Handle)

; CHECK-LABEL: define void @in_struct(
; CHECK-NEXT: @gpu.interlock.begin
define void @in_struct({ %dx.types.Handle } %box) {
  call void @takes_struct({ %dx.types.Handle } %box)
  ret void
}

; CHECK-LABEL: @in_slot(
; CHECK: @gpu.interlock.begin
define void @in_slot() {
  %slot = alloca %dx.types.Handle
  call void @takes_pointer(ptr %slot)
  ret void
}

define internal void @access(%dx.types.Handle %h) {
  call void @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %h)
  ret void
}

; CHECK-LABEL: @callback(
; CHECK-NEXT: @gpu.interlock.begin
define void @callback() {
  call void @takes_pointer(ptr @access)
  ret void
}

; CHECK-LABEL: @endless(
; CHECK:      late:
; CHECK-NEXT: @gpu.interlock.begin
; CHECK-NOT:  call void @gpu.interlock.end
define void @endless(%dx.types.Handle %h) {
entry:
  br label %late
late:
  br label %loop
loop:
  call void @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %h)
  br label %loop
}

!dx.resources = !{!0}
!0 = !{null, !{!{i32 0, null, null, i32 0, i32 0, i32 1, i32 11, i1 0, i1 0, i1 1}}, null, null}
