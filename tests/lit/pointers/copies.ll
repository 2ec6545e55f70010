; RUN: %opt -passes='gpu-lower-pointers,verify<gpu-pointers>' -S %s | FileCheck %s
%Vertex = type <{ <3 x float>, i32 }>

@one = global %Vertex zeroinitializer
@other = global %Vertex zeroinitializer
@many = global [1000 x %Vertex] zeroinitializer
@more = global [1000 x %Vertex] zeroinitializer

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; The four bytes after the vector are padding.
; CHECK-LABEL: @small(
; CHECK: [[V:%.*]] = load <3 x float>
; CHECK: store <3 x float> [[V]]
; CHECK: [[I:%.*]] = load i32
; CHECK: store i32 [[I]]
; CHECK-NEXT: ret
define void @small() {
  call void @llvm.memcpy.p0.p0.i64(ptr @one, ptr @other, i64 20, i1 false)
  ret void
}

; CHECK-LABEL: @large(
; CHECK: icmp ult i32 %copy.index, 1000
; CHECK-COUNT-2: store
; CHECK-NOT: store
define void @large() {
  call void @llvm.memcpy.p0.p0.i64(ptr @many, ptr @more, i64 20000, i1 false)
  ret void
}

; CHECK-LABEL: @as_one_value(
; CHECK: icmp ult i32 %copy.index, 1000
; CHECK-COUNT-2: store
; CHECK-NOT: store
define void @as_one_value() {
  %all = load [1000 x %Vertex], ptr @more
  store [1000 x %Vertex] %all, ptr @many
  ret void
}

; CHECK-LABEL: @run_time_length(
; CHECK: icmp ult i32 %copy.index, %count
; CHECK: store <3 x float> zeroinitializer
; CHECK: store i32 0
; CHECK-NOT: store
define void @run_time_length(i32 %count) {
  %wide = zext i32 %count to i64
  %bytes = mul nsw i64 %wide, 20
  call void @llvm.memset.p0.i64(ptr @many, i8 0, i64 %bytes, i1 false)
  ret void
}
