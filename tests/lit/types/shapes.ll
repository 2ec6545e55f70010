; RUN: %opt -passes='gpu-legalize-types,verify<gpu-types>' -S %s | FileCheck %s

; CHECK: @single = global [2 x float] [float 1.{{0*}}e+00, float 2.{{0*}}e+00]
@single = global [2 x <1 x float>] [<1 x float> <float 1.0>, <1 x float> <float 2.0>]
; CHECK: @nibbles = global [2 x i8] c"\0F\03"
@nibbles = global [2 x i4] [i4 -1, i4 3]

declare <6 x float> @llvm.sqrt.v6f32(<6 x float>)
declare float @llvm.powi.f32.i32(float, i32)
declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)

; CHECK-LABEL: @narrow_switch(
; CHECK: [[LOW:%.*]] = and i32 %x, 3
; CHECK-NEXT: switch i32 [[LOW]], label %other [
; CHECK-NEXT: i32 3, label %three
define i32 @narrow_switch(i32 %x) {
  %low = trunc i32 %x to i2
  switch i2 %low, label %other [ i2 -1, label %three ]
three:
  ret i32 3
other:
  ret i32 0
}

; The optimizer's way to read the lowest bit of a lane.
; CHECK-LABEL: @bit_of_a_lane(
; CHECK-NEXT: [[LANE:%.*]] = extractelement <4 x i32> %words, i32 2
; CHECK-NEXT: [[BIT:%.*]] = trunc i32 [[LANE]] to i1
; CHECK-NEXT: ret i1 [[BIT]]
define i1 @bit_of_a_lane(<4 x i32> %words) {
  %bits = bitcast <4 x i32> %words to <128 x i1>
  %bit = extractelement <128 x i1> %bits, i32 64
  ret i1 %bit
}

; CHECK-LABEL: @matrix(
; CHECK: [[CELL:%.*]] = load float
; CHECK-NEXT: [[ROOT:%.*]] = call nnan float @llvm.sqrt.f32(float [[CELL]])
; CHECK-NEXT: ret float [[ROOT]]
define float @matrix(ptr %cells) {
  %all = load <6 x float>, ptr %cells
  %roots = call nnan <6 x float> @llvm.sqrt.v6f32(<6 x float> %all)
  %root = extractelement <6 x float> %roots, i32 4
  ret float %root
}

; CHECK-LABEL: @cube(
; CHECK-NEXT: [[SQUARE:%.*]] = fmul float %x, %x
; CHECK-NEXT: fmul float %x, [[SQUARE]]
define float @cube(float %x) {
  %cube = call float @llvm.powi.f32.i32(float %x, i32 3)
  ret float %cube
}

; CHECK-LABEL: @casts_that_meet(
; CHECK-NEXT: [[WORD:%.*]] = trunc i64 %x to i32
; CHECK-NEXT: and i32 [[WORD]], 255
define i32 @casts_that_meet(i64 %x) {
  %byte = trunc i64 %x to i8
  %word = zext i8 %byte to i32
  ret i32 %word
}

; CHECK-LABEL: @chosen_pair(
; CHECK: [[SUM:%.*]] = extractvalue { i32, i1 } %pair, 0
; CHECK-NEXT: [[CHOSEN:%.*]] = select i1 %c, i32 [[SUM]], i32 0
; CHECK-NEXT: ret i32 [[CHOSEN]]
define i32 @chosen_pair(i1 %c, i32 %x) {
  %pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 %x)
  %chosen = select i1 %c, { i32, i1 } %pair, { i32, i1 } zeroinitializer
  %sum = extractvalue { i32, i1 } %chosen, 0
  ret i32 %sum
}
