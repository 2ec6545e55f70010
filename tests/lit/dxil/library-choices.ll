; A library chooses between resources, or between pointers to them, before it has their handles.
; RUN: %opt -passes='gpu-legalize,verify<gpu-dxil>' -S %s | FileCheck %s
target triple = "unknown-ms-dx"

%dx.types.Handle = type { ptr }
%struct.Buffer = type { i32 }

@A = external constant %struct.Buffer
@B = external constant %struct.Buffer
@Many = external constant [4 x %struct.Buffer]

; CHECK-LABEL: define void @values(
; CHECK: br i1 %which
; CHECK-COUNT-2: call i32 @dx.op.bufferUpdateCounter(
define void @values(i1 %which) {
  %a = load %struct.Buffer, ptr @A
  %b = load %struct.Buffer, ptr @B
  %chosen = select i1 %which, %struct.Buffer %a, %struct.Buffer %b
  %handle = call %dx.types.Handle @dx.op.createHandleForLib.struct.Buffer(i32 160, %struct.Buffer %chosen)
  call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %handle, i8 1)
  ret void
}

; CHECK-LABEL: define void @pointers(
; CHECK: [[INDEX:%.*]] = phi i32
; CHECK: getelementptr {{.*}} @Many, i32 0, i32 [[INDEX]], !dx.nonuniform
define void @pointers(i1 %which, i32 %i, i32 %j) {
entry:
  %first = getelementptr [4 x %struct.Buffer], ptr @Many, i32 0, i32 %i
  br i1 %which, label %other, label %join
other:
  %second = getelementptr [4 x %struct.Buffer], ptr @Many, i32 0, i32 %j
  br label %join
join:
  %place = phi ptr [ %first, %entry ], [ %second, %other ]
  %chosen = load %struct.Buffer, ptr %place
  %handle = call %dx.types.Handle @dx.op.createHandleForLib.struct.Buffer(i32 160, %struct.Buffer %chosen)
  call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %handle, i8 1)
  ret void
}

declare %dx.types.Handle @dx.op.createHandleForLib.struct.Buffer(i32, %struct.Buffer) readonly nounwind
declare i32 @dx.op.bufferUpdateCounter(i32, %dx.types.Handle, i8) nounwind

!dx.version = !{!0}
!dx.shaderModel = !{!1}
!0 = !{i32 1, i32 3}
!1 = !{!"lib", i32 6, i32 3}
