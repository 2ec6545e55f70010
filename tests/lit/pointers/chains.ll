; Byte offsets, casts and accesses of another type become access chains.
; RUN: %opt -passes='gpu-lower-pointers,verify<gpu-pointers>' -S %s | FileCheck %s
%Pair = type { i32, [4 x float] }

@pairs = global [8 x %Pair] zeroinitializer
@tile = addrspace(3) global [8 x [16 x i32]] undef
@colors = global [4 x <4 x float>] zeroinitializer
@both = global { [4 x i32], [4 x i32] } zeroinitializer

; CHECK-LABEL: @first_member(
; CHECK-NEXT: [[P:%.*]] = getelementptr inbounds [8 x %Pair], ptr @pairs, i32 0, i32 0, i32 0
; CHECK-NEXT: %value = load i32, ptr [[P]]
define i32 @first_member() {
  %value = load i32, ptr @pairs
  ret i32 %value
}

; CHECK-LABEL: @folded_into_a_constant(
; CHECK-NEXT: [[P:%.*]] = getelementptr inbounds [8 x %Pair], ptr @pairs, i32 0, i32 2, i32 1, i32 1
; CHECK-NEXT: store volatile float 1.{{0*}}e+00, ptr [[P]]
define void @folded_into_a_constant() {
  store volatile float 1.0, ptr getelementptr (i8, ptr @pairs, i64 48)
  ret void
}

; The index loses its extension, so that the shader needs no 64-bit integers.
; CHECK-LABEL: @scaled_bytes(
; CHECK-NEXT: [[P:%.*]] = getelementptr inbounds [8 x %Pair], ptr @pairs, i32 0, i32 %i, i32 1, i32 0
; CHECK-NEXT: [[F:%.*]] = load float, ptr [[P]]
; CHECK-NEXT: %value = bitcast float [[F]] to i32
define i32 @scaled_bytes(i32 %i) {
  %wide = zext i32 %i to i64
  %bytes = mul nsw i64 %wide, 20
  %pair = getelementptr i8, ptr @pairs, i64 %bytes
  %member = getelementptr i8, ptr %pair, i64 4
  %value = load i32, ptr %member
  ret i32 %value
}

; CHECK-LABEL: @bounded_column(
; CHECK: getelementptr inbounds [8 x [16 x i32]], ptr addrspace(3) @tile, i32 0, i32 %y, i32 %column
; CHECK-NOT: addrspacecast
define i32 @bounded_column(i32 %y, i32 %x) {
  %generic = addrspacecast ptr addrspace(3) @tile to ptr
  %column = and i32 %x, 15
  %row = getelementptr [64 x i8], ptr %generic, i32 %y
  %cell = getelementptr i32, ptr %row, i32 %column
  %value = load i32, ptr %cell
  ret i32 %value
}

; `tile[y][x - 1]` is not `tile[y - 1][x + 15]`.
; CHECK-LABEL: @open_column(
; CHECK: [[CELL:%.*]] = add i32 {{.*}}, -1
; CHECK-NEXT: [[ROW:%.*]] = lshr i32 [[CELL]], 4
; CHECK-NEXT: [[COLUMN:%.*]] = and i32 [[CELL]], 15
; CHECK-NEXT: @tile, i32 0, i32 [[ROW]], i32 [[COLUMN]]
define i32 @open_column(i32 %y, i32 %x) {
  %row = getelementptr [64 x i8], ptr addrspace(3) @tile, i32 %y
  %cell = getelementptr i32, ptr addrspace(3) %row, i32 %x
  %left = getelementptr i8, ptr addrspace(3) %cell, i32 -4
  %value = load i32, ptr addrspace(3) %left
  ret i32 %value
}

; CHECK-LABEL: @either_field(
; CHECK: br i1
; CHECK: @both, i32 0, i32 0, i32 %
; CHECK: @both, i32 0, i32 1, i32 %
; CHECK: %value = phi i32
define i32 @either_field(i32 %i) {
  %near = getelementptr i8, ptr @both, i32 12
  %cell = getelementptr i32, ptr %near, i32 %i
  %value = load i32, ptr %cell
  ret i32 %value
}

; A store of one lane must not write its neighbours, which other invocations may own.
; CHECK-LABEL: @one_lane(
; CHECK-NEXT: [[P:%.*]] = getelementptr inbounds [4 x <4 x float>], ptr @colors, i32 0, i32 %i, i32 2
; CHECK-NEXT: store float %value, ptr [[P]]
define void @one_lane(i32 %i, float %value) {
  %color = getelementptr <4 x float>, ptr @colors, i32 %i
  %blue = getelementptr i8, ptr %color, i32 8
  store float %value, ptr %blue
  ret void
}

; CHECK-LABEL: @atomic(
; CHECK: [[P:%.*]] = getelementptr inbounds [8 x [16 x i32]], ptr addrspace(3) @tile, i32 0, i32 %y, i32 3
; CHECK-NEXT: %old = atomicrmw add ptr addrspace(3) [[P]], i32 1 monotonic
define i32 @atomic(i32 %y) {
  %row = getelementptr [64 x i8], ptr addrspace(3) @tile, i32 %y
  %cell = getelementptr i8, ptr addrspace(3) %row, i32 12
  %old = atomicrmw add ptr addrspace(3) %cell, i32 1 monotonic
  ret i32 %old
}

; CHECK-LABEL: @one_object(
; CHECK-NOT: br
; CHECK: select i1 %c, i32
; CHECK: load i32
; CHECK-NEXT: ret
define i32 @one_object(i1 %c, i32 %i, i32 %j) {
  %a = getelementptr %Pair, ptr @pairs, i32 %i
  %b = getelementptr %Pair, ptr @pairs, i32 %j
  %chosen = select i1 %c, ptr %a, ptr %b
  %value = load i32, ptr %chosen
  ret i32 %value
}

; CHECK-LABEL: @two_objects(
; CHECK: br i1
; CHECK: @pairs, i32 0, i32 0, i32 0
; CHECK-NEXT: store i32 7
; CHECK: @both, i32 0, i32 0, i32 0
; CHECK-NEXT: store i32 7
define void @two_objects(i1 %c) {
  %chosen = select i1 %c, ptr @pairs, ptr @both
  store i32 7, ptr %chosen
  ret void
}
