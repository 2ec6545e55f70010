; RUN: %opt -passes='gpu-normalize-handles<strict>,verify<gpu-handles>' -S %s | FileCheck %s --implicit-check-not=alloca
; RUN: not %opt -passes='verify<gpu-handles>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=BEFORE
%dx.types.Handle = type { ptr }
%Bind = type { i32, i32, i32, i8 }
%Properties = type { i32, i32 }
%Buffer = type { float }
@buffers = external constant [4 x %Buffer]

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32, %Buffer)
declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %Bind, i32, i1)
declare %dx.types.Handle @dx.op.createHandleFromHeap(i32, i32, i1, i1)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %Properties)
declare void @use(%dx.types.Handle)

; Lanes may choose differently, so the merged index is non-uniform although neither part is.
; CHECK-LABEL: @heap(
; CHECK-NEXT: %index = select i1 %c, i32 1, i32 2
; CHECK-NEXT: %h = call {{.*}}FromHeap(i32 218, i32 %index, i1 false, i1 true)
; CHECK-NEXT: @use(%dx.types.Handle %h)
; BEFORE: in function heap {{.*}}%h is a select of handles
define void @heap(i1 %c) {
  %a = call %dx.types.Handle @dx.op.createHandleFromHeap(i32 218, i32 1, i1 false, i1 false)
  %b = call %dx.types.Handle @dx.op.createHandleFromHeap(i32 218, i32 2, i1 false, i1 false)
  %h = select i1 %c, %dx.types.Handle %a, %dx.types.Handle %b
  call void @use(%dx.types.Handle %h)
  ret void
}

; CHECK-LABEL: @same_index(
; CHECK-NEXT: %uniform = call {{.*}}(i32 57, i8 1, i32 0, i32 %i, i1 false)
; CHECK-NEXT: @use
; CHECK-NEXT: %flagged = call {{.*}}(i32 57, i8 1, i32 0, i32 %i, i1 true)
define void @same_index(i1 %c, i32 %i) {
  %a = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 %i, i1 false)
  %b = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 %i, i1 false)
  %d = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 %i, i1 true)
  %uniform = select i1 %c, %dx.types.Handle %a, %dx.types.Handle %b
  call void @use(%dx.types.Handle %uniform)
  %flagged = select i1 %c, %dx.types.Handle %a, %dx.types.Handle %d
  call void @use(%dx.types.Handle %flagged)
  ret void
}

; CHECK-LABEL: @annotated(
; CHECK:      %index = phi i32 [ 0, %entry ], [ %i, %loop ]
; CHECK-NEXT: [[RAW:%.*]] = call {{.*}}FromBinding(i32 217, %Bind { i32 0, i32 7, i32 0, i8 1 }, i32 %index, i1 true)
; CHECK-NEXT: %h = call {{.*}}annotateHandle(i32 216, %dx.types.Handle [[RAW]], %Properties { i32 4107, i32 0 })
define void @annotated(i32 %i) {
entry:
  %a = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %Bind { i32 0, i32 7, i32 0, i8 1 }, i32 0, i1 false)
  %aa = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %a, %Properties { i32 4107, i32 0 })
  br label %loop
loop:
  %h = phi %dx.types.Handle [ %aa, %entry ], [ %bb, %loop ]
  call void @use(%dx.types.Handle %h)
  %b = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %Bind { i32 0, i32 7, i32 0, i8 1 }, i32 %i, i1 false)
  %bb = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %b, %Properties { i32 4107, i32 0 })
  br label %loop
}

; CHECK-LABEL: @library(
; CHECK:      %index = select i1 %c, i32 2, i32 %i
; CHECK-NEXT: [[PLACE:%.*]] = getelementptr [4 x %Buffer], ptr @buffers, i32 0, i32 %index, !dx.nonuniform
; CHECK-NEXT: [[BUFFER:%.*]] = load %Buffer, ptr [[PLACE]]
; CHECK-NEXT: %h = call {{.*}}ForLib.Buffer(i32 160, %Buffer [[BUFFER]])
define void @library(i1 %c, i32 %i) {
  %third = load %Buffer, ptr getelementptr ([4 x %Buffer], ptr @buffers, i32 0, i32 2)
  %a = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %Buffer %third)
  %place = getelementptr [4 x %Buffer], ptr @buffers, i32 0, i32 %i
  %any = load %Buffer, ptr %place
  %b = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %Buffer %any)
  %h = select i1 %c, %dx.types.Handle %a, %dx.types.Handle %b
  call void @use(%dx.types.Handle %h)
  ret void
}

; CHECK-LABEL: @array(
; CHECK-NEXT: [[FIRST:%.*]] = icmp eq i32 %i, 0
; CHECK-NEXT: %index = select i1 [[FIRST]], i32 5, i32 9
; CHECK-NEXT: %h = call {{.*}}(i32 57, i8 1, i32 0, i32 %index, i1 true)
define void @array(i32 %i) {
  %slots = alloca [2 x %dx.types.Handle]
  %a = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 5, i1 false)
  %b = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 9, i1 false)
  %second = getelementptr [2 x %dx.types.Handle], ptr %slots, i32 0, i32 1
  store %dx.types.Handle %a, ptr %slots
  store %dx.types.Handle %b, ptr %second
  %any = getelementptr [2 x %dx.types.Handle], ptr %slots, i32 0, i32 %i
  %h = load %dx.types.Handle, ptr %any
  call void @use(%dx.types.Handle %h)
  ret void
}
